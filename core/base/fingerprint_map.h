// A hash table for long keys that it neither stores nor compares: call chains, and the lines that spell them.
//
// A key is known by a 128-bit hash under the job's random seed. Ten million collide with odds of 1 in 10^25.
// Even then a sample must only get another sound value of its own input: let no size or index rest on a
// fingerprint, and share no map between inputs.
//
// A slot holds the whole key and the answer, so a look-up costs one access to memory, which can be started
// early.
#pragma once

#include "core/base/hash.h"

#include <string.h>

/** In words of 32 bits, so that it has no padding. */
struct pc_fingerprint_slot {
    uint32_t key[4];
    uint32_t value; // 0 in a free slot.
};

/** Set up as `{.arena = arena}`. */
struct pc_fingerprint_map {
    struct pc_arena *arena;
    struct pc_fingerprint_slot *slots;
    size_t mask;
    uint32_t count;
};

/** Makes sure that `more` keys, at most a few hundred, can be added. The functions below need that first.
 */
bool pc_fingerprint_map_reserve(struct pc_fingerprint_map *map, size_t more);

static inline void pc_fingerprint_map_prefetch(const struct pc_fingerprint_map *map,
                                               struct pc_fingerprint key) {
    __builtin_prefetch(&map->slots[key.low & map->mask]);
    __builtin_prefetch(
        &map->slots[(key.low + 2) & map->mask].value); // A search often goes on into this line.
}

/** The slot that has this key, or else the free one where it belongs. */
static inline struct pc_fingerprint_slot *pc_fingerprint_map_slot(const struct pc_fingerprint_map *map,
                                                                  struct pc_fingerprint key) {
    for (uint64_t at = key.low;; at++) {
        struct pc_fingerprint_slot *slot = &map->slots[at & map->mask];
        if (!slot->value || memcmp(slot->key, &key, sizeof key) == 0)
            return slot;
    }
}

/** The key's value. If it has none yet, it gets this one, which is not 0. */
static inline uint32_t pc_fingerprint_map_add(struct pc_fingerprint_map *map, struct pc_fingerprint key,
                                              uint32_t value) {
    struct pc_fingerprint_slot *slot = pc_fingerprint_map_slot(map, key);
    if (!slot->value) {
        memcpy(slot->key, &key, sizeof key);
        slot->value = value;
        map->count++;
    }
    return slot->value;
}
