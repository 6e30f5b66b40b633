// A line table: the file and line of each address in a unit.
//
// The file holds it as a program for a small state machine (DWARF 5, section 6.2), which has to be run from
// its start. So it is run once, and its rows are kept for binary search. A row is left out if it tells
// nothing new about file and line, as those do that only change the column or a flag. That is more than half
// of them.
//
// Rows come in sequences, one for each run of code. A sequence that does not begin in code is that of a
// function which the linker dropped. It is left out whole, since its later rows may have the addresses of
// other code.
#pragma once

#include "core/symbols/dwarf/line_header.h"
#include "core/symbols/dwarf/ranges.h"

struct pc_dwarf_line_row {
    uint32_t offset; // From the start of its sequence.
    uint32_t file, line;
};

struct pc_dwarf_sequence {
    uint64_t start;
    uint32_t first_row;
    uint16_t row_count;
    bool goes_on; // It is a later part of a long sequence.
};

struct pc_dwarf_lines {
    struct pc_arena arena;
    const struct pc_dwarf_unit *unit; // The first that was met of those that have this table.
    bool decoded;
    struct pc_dwarf_line_header header;
    const struct pc_dwarf_line_row *rows;
    const struct pc_dwarf_sequence *sequences;
    struct pc_range_map code; // To 1 + the index of a sequence.
};

/** Reads nothing yet. */
void pc_dwarf_lines_init(struct pc_dwarf_lines *lines, const struct pc_dwarf_unit *unit);
void pc_dwarf_lines_deinit(struct pc_dwarf_lines *lines);

/** Decodes the table, unless that was done. A damaged one keeps the sequences before the damage. This changes
 *  nothing outside `lines`. */
void pc_dwarf_lines_decode(struct pc_dwarf_lines *lines);
/** Adds the code of each sequence. Returns false if memory is short. */
bool pc_dwarf_lines_add_ranges(const struct pc_dwarf_lines *lines, struct pc_dwarf_range_sink *sink);
/** The row for an address, or NULL. */
const struct pc_dwarf_line_row *pc_dwarf_lines_find(const struct pc_dwarf_lines *lines, uint64_t address);
