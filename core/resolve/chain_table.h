// Numbers raw call chains by their fingerprints.
//
// A million samples hold far fewer distinct chains, and resolving one costs a look-up for each frame. So a
// chain is known by a 128-bit hash under the job's random seed, and its bytes are neither stored nor
// compared. Ten million chains collide with odds of 1 in 10^25. Even then a sample would only get another
// sound chain of its own input: no size or index rests on a fingerprint.
//
// A slot holds the whole key and the answer, so a look-up costs one access to memory, which can be started
// early.
#pragma once

#include "core/base/hash.h"

#include <string.h>

/** In words of 32 bits, so that it has no padding. */
struct pc_chain_slot {
    uint32_t key[4];
    uint32_t id; // 0 in a free slot.
};

/** Set up as `{.arena = arena}`. */
struct pc_chain_table {
    struct pc_arena *arena;
    struct pc_chain_slot *slots;
    size_t mask;
    uint32_t count;
};

/** Makes sure that `more` chains, at most a few hundred, can be added. The functions below need that first.
 */
bool pc_chain_table_reserve(struct pc_chain_table *table, size_t more);

static inline void pc_chain_table_prefetch(const struct pc_chain_table *table, struct pc_fingerprint key) {
    __builtin_prefetch(&table->slots[key.low & table->mask]);
    __builtin_prefetch(
        &table->slots[(key.low + 2) & table->mask].id); // A search often goes on into this line.
}

/** The slot that has this key, or else the free one where it belongs. */
static inline struct pc_chain_slot *pc_chain_table_slot(const struct pc_chain_table *table,
                                                        struct pc_fingerprint key) {
    for (uint64_t at = key.low;; at++) {
        struct pc_chain_slot *slot = &table->slots[at & table->mask];
        if (!slot->id || memcmp(slot->key, &key, sizeof key) == 0)
            return slot;
    }
}

/** The chain's number, from 1. A new one gets the next, which `count` then is. */
static inline uint32_t pc_chain_table_number(struct pc_chain_table *table, struct pc_fingerprint key) {
    struct pc_chain_slot *slot = pc_chain_table_slot(table, key);
    if (!slot->id) {
        memcpy(slot->key, &key, sizeof key);
        slot->id = ++table->count;
    }
    return slot->id;
}
