// The code that an entry covers: one range from DW_AT_low_pc to DW_AT_high_pc, or a list of them in
// .debug_ranges (up to DWARF 4) or .debug_rnglists.
//
// Ranges of code that the linker dropped are left out. They begin at or near address 0, and a long one
// reaches into code that is really there.
#pragma once

#include "core/symbols/dwarf/range_map.h"
#include "core/symbols/dwarf/unit.h"

/** Where ranges are collected, and the value and rank that the next ones get. */
struct pc_dwarf_range_sink {
    struct pc_arena *arena;
    pc_ranked_ranges ranges;
    uint32_t value, rank;
    /** A range has shown that gold's offsets in a dropped section may reach as far as the code. */
    bool has_doubt;
};

/** Returns false if the ranges are damaged or too many. */
bool pc_dwarf_add_ranges(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_unit *unit,
                         const struct pc_dwarf_entry *entry);

/** Adds what .debug_aranges has for the units that state no ranges, with 1 + the unit's index as the
 *  value. In strict DWARF 2, gcc has no other place for the ranges of a unit with several sections. */
void pc_dwarf_add_aranges(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_file *file);
