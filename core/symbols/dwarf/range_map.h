// Says which of many address ranges an address belongs to, even if the ranges overlap.
//
// Inlined calls nest in each other, and linkers leave several descriptions of one piece of code. So the
// ranges are cut once into pieces that do not overlap, and a lookup is a binary search however deep they
// nested:
//
//     ranges   [0 ......... A ......... 9)       B has the higher rank
//                   [3 .. B .. 6)
//     pieces   0: A   3: B   6: A   9: nothing
#pragma once

#include "core/base/sort.h"
#include "core/symbols/binary/byte_range.h"

/** As PC_VEC_PUSH, for a table whose size a binary decides. Returns false, without failing the job, if the
 *  table would outgrow what a binary may take of the budget. */
#define PC_VEC_PUSH_AFFORDABLE(arena, vec, ...) \
    (((vec)->count < (vec)->capacity || \
      pc_symbols_can_afford((arena)->ctx, 2 * ((uint64_t)(vec)->count + 8) * sizeof *(vec)->at)) && \
     PC_VEC_PUSH(arena, vec, __VA_ARGS__))

struct pc_ranked_range {
    uint64_t start, end;
    uint32_t value; // Not 0.
    uint32_t rank;  // Where ranges overlap the highest rank wins, and among equals the first in the list.
};

typedef PC_VEC(struct pc_ranked_range) pc_ranked_ranges;

/** All zero is an empty map. */
struct pc_range_map {
    const struct pc_keyed *pieces; // The address at which each begins, and its value or 0.
    size_t count;
    /** A large map is divided into equal slices of addresses, which spares a search most of its cache misses.
     * For each slice and for the end, this has the last piece that begins at or before it. NULL in a small
     * map. */
    const uint32_t *slices;
    unsigned slice_shift;
};

/** Makes the map in `arena`. Returns false, and an empty map, if there is not enough memory. */
bool pc_range_map_init(struct pc_range_map *map, struct pc_arena *arena, const pc_ranked_ranges *ranges);

/** The last piece that begins at or before `address`, or NULL. */
static inline const struct pc_keyed *pc_range_map_piece(const struct pc_range_map *map, uint64_t address) {
    const struct pc_keyed *piece = map->pieces;
    if (map->count == 0 || address < piece->key)
        return NULL;
    size_t count = map->count;
    if (map->slices) {
        if (address >= piece[count - 1].key)
            return &piece[count - 1];
        const uint32_t *slice = &map->slices[(address - piece->key) >> map->slice_shift];
        piece += slice[0];
        count = slice[1] - slice[0] + 1;
    }
    for (; count > 1; count -= count / 2)
        piece += piece[count / 2].key <= address ? count / 2 : 0;
    return piece;
}

/** The value of the range that wins at `address`, or 0. */
static inline uint32_t pc_range_map_find(const struct pc_range_map *map, uint64_t address) {
    const struct pc_keyed *piece = pc_range_map_piece(map, address);
    return piece ? (uint32_t)piece->value : 0;
}
