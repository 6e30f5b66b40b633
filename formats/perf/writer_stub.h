// Writes a stub: an ELF file that has symbols and a build id, and no code. It is all that perf needs to name
// the addresses of a module.
#pragma once

#include "core/base/buffer.h"
#include "core/synthesize/symbols.h"

/** Appends the file. A symbol's value is its offset less `base`. `build_id` is binary, and may be empty. */
void pc_perf_write_stub(struct pc_buffer *out, const pc_placed_symbol_vec *symbols, uint64_t base,
                        struct pc_bytes build_id);
