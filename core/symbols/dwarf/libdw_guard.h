// Decides what libdw may be asked for, and charges its memory to the budget. Only for builds with libdw.
#pragma once

#include "core/base/hash.h"
#include "core/symbols/dwarf/libdw_image.h"

#include <elfutils/libdw.h>

struct pc_dwarf_file {
    struct pc_dwarf_image image;
    Elf *elf;
    Dwarf *dwarf;
};

/** Ready for use once `arena` is set and the rest is zero. */
struct pc_dwarf_guard {
    struct pc_arena *arena;
    uint64_t allowance; // In proportion to the files' size, which keeps time linear whatever the budget.
    struct pc_map abbrevs, line_tables; // Verdicts, by unit and by offset.
};

/** Whether libdw may go through the units of a file and read the first entry of each. */
bool pc_dwarf_admit_file(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file);
/** Whether it may read the other entries of one of those units. */
bool pc_dwarf_admit_entries(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file, Dwarf_CU *unit);
/** Whether it may read a unit's lines and files. */
bool pc_dwarf_admit_lines(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file, Dwarf_Die *unit);
