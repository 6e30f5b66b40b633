// zstd and xz as they occur inside ELF files: in compressed sections, and in MiniDebugInfo (.gnu_debugdata).
// Both are unpacked from memory in one go. Bad data does not fail the context.
#pragma once

#include "core/base/buffer.h"

/** Whether `packed` gave `size` bytes. */
bool pc_unpack_zstd(struct pc_context *ctx, struct pc_bytes packed, uint8_t *out, size_t size);
/** Empty if the data is bad or too large, and in a build without liblzma. */
struct pc_bytes pc_unpack_xz(struct pc_arena *arena, struct pc_bytes packed);
