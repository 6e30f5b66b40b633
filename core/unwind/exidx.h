// The exception tables of 32-bit Arm (EHABI): from an address to its row.
#pragma once

#include "core/unwind/cfi_entry.h"
#include "core/unwind/rule.h"

struct pc_exidx {
    struct pc_loaded_bytes index; // .ARM.exidx
    struct pc_loaded_bytes table; // Holds .ARM.extab, and may be larger.
    bool big_endian;
};

/** The row describes the function's body; the tables know nothing of prologues and epilogues. */
enum pc_lookup pc_exidx_find(const struct pc_exidx *exidx, uint64_t address, struct pc_row *out);
