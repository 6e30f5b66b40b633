// Bounds on the memory that libdw takes for the tables it decodes. It accepts no allocator, and units that
// share tables or names can make it take the square of a file's size, so it is asked only for what was
// counted first. The sizes are those of elfutils 0.188 on a 64-bit machine, rounded up.
#pragma once

#include "core/symbols/dwarf/libdw_image.h"

/** The cost of a table that is malformed, or that no compiler writes. */
#define PC_DWARF_UNBOUNDED UINT64_MAX

enum { PC_DWARF_UNIT_BYTES = 1536, PC_DWARF_ROW_BYTES = 64 };

/** For one unit's abbreviations, which libdw decodes up to the code that it wants; all of them for 0. */
uint64_t pc_dwarf_abbrev_cost(const struct pc_dwarf_image *image, uint64_t offset, uint64_t code);

struct pc_line_cost {
    uint64_t names;    // For the table of files.
    uint64_t decoding; // For the rows, of which PC_DWARF_ROW_BYTES each stay afterwards.
};

/** For the line table at `offset`, of a unit that was compiled in `folder`, which may be NULL. */
struct pc_line_cost pc_dwarf_line_cost(const struct pc_dwarf_image *image, uint64_t offset,
                                       const char *folder);
