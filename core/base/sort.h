// A stable sort that is quick on input which is made of a few ordered runs, as recordings are.
#pragma once

#include "core/base/arena.h"

struct pc_keyed {
    uint64_t key, value;
};

/** By `key`. Borrows as much memory again from the arena. */
bool pc_sort_keyed(struct pc_arena *arena, struct pc_keyed *items, size_t count);
