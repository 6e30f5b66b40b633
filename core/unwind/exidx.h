// Finds the unwind rule for an address in the exception tables of 32-bit Arm (EHABI), which Arm binaries have
// in place of .eh_frame.
//
// A sorted index gives each function a few bytes of opcodes, such as "pop r4 to r7 and lr". They are
// translated into the same kind of row that DWARF's tables give.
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
