// Finds the unwind rule for an address in DWARF call frame information (.eh_frame or .debug_frame).
//
// The information is a table with a row for each address, stored as one small program for each function. A
// binary search finds the function's entry (cfi_entry.h), and running its program gives the row
// (cfi_program.h).
#pragma once

#include "core/unwind/cfi_entry.h"
#include "core/unwind/rule.h"

struct pc_cfi_function {
    uint64_t start;
    uint64_t offset; // Of its FDE.
};

struct pc_cfi {
    struct pc_cfi_section section;
    struct pc_loaded_bytes search_table; // The linker's sorted pairs, which count from `address`.
    bool indexed;                        // Without those we sort the FDEs ourselves, on first use.
    PC_VEC(struct pc_cfi_function) functions;
};

/** The address of the .eh_frame that an .eh_frame_hdr belongs to; 0 if it does not say. */
uint64_t pc_cfi_header_target(const struct pc_cfi_section *header);

/** `header` is the .eh_frame_hdr, and may be empty. The bytes are borrowed. */
void pc_cfi_init(struct pc_cfi *cfi, struct pc_cfi_section section, struct pc_loaded_bytes header);

enum pc_lookup pc_cfi_find(struct pc_arena *arena, struct pc_cfi *cfi, const struct pc_machine *machine,
                           uint64_t address, struct pc_row *out);
