// The perf-PID.map in which a JIT compiler lists its code, as "START SIZE NAME" in hex:
//
//     7f1000001100 100 load_config
//     7f1000001000 400 price_basket
//
// The compiler appends a line for each function, and says nothing when it frees one. So where lines overlap,
// as above, the memory was used again, and the last line that covers an address names it.
#pragma once

#include "core/symbols/binary/list_line.h"
#include "core/symbols/binary/table.h"

/** All zero is an empty map. */
struct pc_perf_map {
    struct pc_table functions; // A row's value is its number in the file.
    struct pc_table pieces;    // Ranges that do not overlap. A row's value is the index of its function.
};

/** Lines of any other form are passed over. */
struct pc_list_counts pc_perf_map_read(struct pc_arena *arena, struct pc_line_reader *lines,
                                       struct pc_perf_map *out);
struct pc_symbol_match pc_perf_map_match(const struct pc_perf_map *map, uint64_t address);
