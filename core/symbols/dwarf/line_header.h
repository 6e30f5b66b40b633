// The header of a line table (DWARF 5, section 6.2.4): what its instructions mean, and its source files.
#pragma once

#include "core/symbols/dwarf/source_frame.h"
#include "core/symbols/dwarf/unit.h"

struct pc_dwarf_source_file {
    const char *name; // NULL if unknown.
    const char *path; // With its folder in front, once it was asked for.
    uint32_t folder;
    bool is_relative; // The path is.
};

struct pc_dwarf_line_header {
    uint8_t instruction_bytes; // What an advance of the address is multiplied by.
    int8_t line_base;
    uint8_t line_range, opcode_base;
    struct pc_bytes operand_counts; // Of the standard opcodes, from 1 on.
    /** Numbered as in DWARF 5. Before that, folder 0 and file 0 were not written, and are NULL here. */
    PC_VEC(const char *) folders;
    PC_VEC(struct pc_dwarf_source_file) files;
};

/** Reads the header of the unit's table, and leaves `table`, which begins after the initial length, at the
 * first instruction. All that is kept is in `arena`. Returns false if it is damaged or too large. */
bool pc_dwarf_line_header_init(struct pc_dwarf_line_header *header, struct pc_arena *arena,
                               const struct pc_dwarf_unit *unit, struct pc_cursor *table,
                               uint8_t offset_bytes);

/** Sets the frame's `file` and `folder` to those of file number `index`, if there is one. */
void pc_dwarf_set_file(struct pc_dwarf_line_header *header, struct pc_arena *arena,
                       const struct pc_dwarf_unit *unit, uint32_t index, struct pc_source_frame *frame);
