// Stable sorts by a 64-bit key.
#pragma once

#include "core/base/arena.h"

struct pc_keyed {
    uint64_t key, value;
};

/* Both borrow as much memory again from the arena. */

/** Quick on input that is made of a few ordered runs, as recordings are. */
bool pc_sort_keyed(struct pc_arena *arena, struct pc_keyed *items, size_t count);
/** Quick on keys in no order that differ in few of their bytes, as the addresses of one binary do. */
bool pc_radix_sort_keyed(struct pc_arena *arena, struct pc_keyed *items, size_t count);
