// Seeded hashing, and two hash tables with open addressing.
//
// The seed is random, so a file cannot be built to make its keys collide. Neither table can be iterated, so
// the seed cannot show in any output. All zero is an empty table.
#pragma once

#include "core/base/arena.h"

uint64_t pc_hash_bytes(uint64_t seed, const void *data, size_t size);

/** Mixes a word into a hash or seed. */
static inline uint64_t pc_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ (hash >> 32);
}

/** A hash so wide that it can stand for its data, as long as no size or index rests on that. */
struct pc_fingerprint {
    uint64_t low, high;
};

/** The seed, spread over as many bytes as XXH3 wants. */
struct pc_fingerprint_secret {
    uint64_t words[24];
};

void pc_fingerprint_secret_init(struct pc_fingerprint_secret *secret, uint64_t seed);
struct pc_fingerprint pc_fingerprint_of(const struct pc_fingerprint_secret *secret, const void *data,
                                        size_t size);

/** The fingerprint of the same data and one more word. */
static inline struct pc_fingerprint pc_fingerprint_with(struct pc_fingerprint fingerprint, uint64_t word) {
    return (struct pc_fingerprint){.low = pc_hash_word(fingerprint.low, word),
                                   .high = pc_hash_word(fingerprint.high, word)};
}

/** Finds the rows of a table that the caller keeps. Ids are not 0.
 *
 *      struct pc_probe probe = pc_index_probe(&index, hash);
 *      for (uint32_t id; (id = pc_probe_next(&probe));)
 *          if (equal(row[id], key))
 *              return id;
 *      pc_index_add(arena, &index, hash, new_id);
 */
struct pc_index {
    struct pc_index_slot {
        uint32_t hash, id;
    } * slots;
    uint32_t mask, count;
};

struct pc_probe {
    const struct pc_index *index;
    uint32_t hash, at;
};

static inline struct pc_probe pc_index_probe(const struct pc_index *index, uint64_t hash) {
    return (struct pc_probe){.index = index, .hash = (uint32_t)hash, .at = (uint32_t)hash};
}

/** The next row with that hash, or 0. */
static inline uint32_t pc_probe_next(struct pc_probe *probe) {
    while (probe->index->slots) {
        struct pc_index_slot slot = probe->index->slots[probe->at++ & probe->index->mask];
        if (slot.id == 0 || slot.hash == probe->hash)
            return slot.id;
    }
    return 0;
}

static inline void pc_index_prefetch(const struct pc_index *index, uint64_t hash) {
    if (index->slots)
        __builtin_prefetch(&index->slots[(uint32_t)hash & index->mask]);
}

bool pc_index_add(struct pc_arena *arena, struct pc_index *index, uint64_t hash, uint32_t id);
/** Spares an index that will get `more` rows from growing step by step. */
bool pc_index_reserve(struct pc_arena *arena, struct pc_index *index, size_t more);

/** From a key of 96 bits to a value that is not 0. */
struct pc_map {
    struct pc_map_slot {
        uint64_t key;
        uint32_t subkey, value;
    } * slots;
    uint64_t seed;
    uint32_t mask, count;
};

static inline uint32_t pc_map_home(const struct pc_map *map, uint64_t key, uint32_t subkey) {
    return (uint32_t)pc_hash_word(map->seed + subkey * (map->seed | 1), key) & map->mask;
}

/** 0 if absent. */
static inline uint32_t pc_map_get(const struct pc_map *map, uint64_t key, uint32_t subkey) {
    if (!map->slots)
        return 0;
    for (uint32_t at = pc_map_home(map, key, subkey);; at = (at + 1) & map->mask) {
        const struct pc_map_slot *slot = &map->slots[at];
        if (slot->value == 0 || (slot->key == key && slot->subkey == subkey))
            return slot->value;
    }
}

static inline void pc_map_prefetch(const struct pc_map *map, uint64_t key, uint32_t subkey) {
    if (map->slots)
        __builtin_prefetch(&map->slots[pc_map_home(map, key, subkey)]);
}

/** Adds or replaces. A value of 0, which only a failure gives, is ignored. */
bool pc_map_put(struct pc_arena *arena, struct pc_map *map, uint64_t key, uint32_t subkey, uint32_t value);
/** Empties the map, and frees its memory. */
void pc_map_clear(struct pc_arena *arena, struct pc_map *map);
