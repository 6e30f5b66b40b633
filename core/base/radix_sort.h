// A stable sort that is quick on keys which differ in few of their bytes, as the addresses of one binary do.
//
// It is inline so that the size of an item is a constant in its loops.
#pragma once

#include "core/base/arena.h"

#include <string.h>

static inline uint64_t pc_radix_key(const uint8_t *item) {
    uint64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

static inline void pc_sort_by_byte(const uint8_t *from, uint8_t *to, size_t count, size_t item_bytes,
                                   unsigned shift) {
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(pc_radix_key(from + i * item_bytes) >> shift & 0xff) + 1]++;
    for (size_t byte = 1; byte < 256; byte++)
        starts[byte] += starts[byte - 1];
    for (size_t i = 0; i < count; i++) {
        const uint8_t *item = from + i * item_bytes;
        memcpy(to + starts[pc_radix_key(item) >> shift & 0xff]++ * item_bytes, item, item_bytes);
    }
}

/** By the uint64_t that each item begins with. Borrows as much memory again from the arena. */
static inline bool pc_radix_sort(struct pc_arena *arena, void *items, size_t count, size_t item_bytes) {
    uint8_t *from = items;
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= pc_radix_key(from + i * item_bytes) ^ pc_radix_key(from);
    if (!varying)
        return true;
    uint8_t *spare = pc_arena_resize(arena, NULL, count, item_bytes), *to = spare;
    if (!spare)
        return false;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (varying >> shift & 0xff) {
            pc_sort_by_byte(from, to, count, item_bytes, shift);
            uint8_t *sorted = to;
            to = from;
            from = sorted;
        }
    }
    if (from == spare)
        memcpy(items, spare, count * item_bytes);
    pc_arena_free(arena, spare);
    return true;
}
