// Remembers what each raw call chain came to, under its fingerprint (raw_stacks.h).
//
// A slot holds the whole key and the answer, so a look-up costs one access to memory, which can be started
// early. Whenever the table is full, it drops the entries whose address space has changed or ended since. If
// it would still grow past its share of memory, it drops them all, which costs only time.
#pragma once

#include "core/base/hash.h"
#include "core/resolve/address_space.h"

/** What is shown for a chain under any leaf of one kind (see pc_leaf). */
struct pc_shown_chain {
    uint32_t id;   // Of the profile's chain, which goes under each such leaf.
    bool is_stack; // No leaf is to be added, and `id` is the finished stack.
};

struct pc_chain_slot {
    struct pc_fingerprint key;
    uint32_t id;
    uint32_t generation : 31; // Of the process's address space; 0 in a free slot.
    uint32_t is_stack : 1;
};

struct pc_chain_cache {
    struct pc_arena *arena;
    const struct pc_address_spaces *spaces;
    uint64_t most_bytes;
    struct pc_chain_slot *slots;
    size_t mask, count;
};

void pc_chain_cache_init(struct pc_chain_cache *cache, struct pc_arena *arena,
                         const struct pc_address_spaces *spaces, uint64_t most_bytes);
void pc_chain_cache_clear(struct pc_chain_cache *cache);
/** Makes sure that `more` entries, at most a few hundred, can be put. The functions below need that first. */
bool pc_chain_cache_reserve(struct pc_chain_cache *cache, size_t more);

static inline void pc_chain_cache_prefetch(const struct pc_chain_cache *cache, struct pc_fingerprint key) {
    const struct pc_chain_slot *home = &cache->slots[key.low & cache->mask];
    __builtin_prefetch(home);
    __builtin_prefetch(&cache->slots[(key.low + 2) & cache->mask]); // A search often goes on into this line.
}

/** The slot that has this key, or else the free one where it belongs. */
static inline struct pc_chain_slot *pc_chain_cache_slot(const struct pc_chain_cache *cache,
                                                        struct pc_fingerprint key) {
    for (uint64_t at = key.low;; at++) {
        struct pc_chain_slot *slot = &cache->slots[at & cache->mask];
        if (!slot->generation || (slot->key.low == key.low && slot->key.high == key.high))
            return slot;
    }
}

/** The key has to depend on `generation`. */
static inline void pc_chain_cache_put(struct pc_chain_cache *cache, struct pc_fingerprint key,
                                      uint32_t generation, struct pc_shown_chain shown) {
    struct pc_chain_slot *slot = pc_chain_cache_slot(cache, key);
    cache->count += !slot->generation;
    *slot = (struct pc_chain_slot){
        .key = key, .id = shown.id, .generation = generation & INT32_MAX, .is_stack = shown.is_stack};
}
