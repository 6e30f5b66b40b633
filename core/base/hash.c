#include "core/base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 16, FEW_SLOTS = 1024 };

uint64_t pc_hash_bytes(uint64_t seed, const void *data, size_t size) {
    // Past this size XXH3 derives a secret from the seed on every call, which costs more than the hash.
    enum { PIECE_BYTES = 240 };
    const uint8_t *at = data;
    for (; size > PIECE_BYTES; at += PIECE_BYTES, size -= PIECE_BYTES)
        seed = XXH3_64bits_withSeed(at, PIECE_BYTES, seed);
    return XXH3_64bits_withSeed(at, size, seed);
}

void pc_fingerprint_secret_init(struct pc_fingerprint_secret *secret, uint64_t seed) {
    for (size_t i = 0; i < PC_COUNT(secret->words); i++)
        secret->words[i] = XXH3_64bits_withSeed(&i, sizeof i, seed);
}

struct pc_fingerprint pc_fingerprint_of(const struct pc_fingerprint_secret *secret, const void *data,
                                        size_t size) {
    const XXH128_hash_t hash = XXH3_128bits_withSecret(data, size, secret->words, sizeof secret->words);
    return (struct pc_fingerprint){.low = hash.low64, .high = hash.high64};
}

static bool is_crowded(uint64_t count, uint64_t mask) {
    return count >= mask - mask / 4;
}

/* A table grows in place, since fresh memory is dear: the block is extended, and each entry is taken out and
 * put back. Entries that had wrapped around to the front can land just past the old end, so the pass goes on
 * up to the first free slot there. */

/** Extends the block with zeroed slots, so that it can take `entries`, and updates the mask. NULL on failure,
 * with the old block intact. */
static void *more_slots(struct pc_arena *arena, void *slots, uint32_t *mask, size_t slot_bytes,
                        uint64_t entries) {
    const size_t old_count = slots ? (size_t)*mask + 1 : 0;
    uint64_t count = PC_MAX((uint64_t)old_count * (*mask < FEW_SLOTS ? 4 : 2), FIRST_SLOTS);
    while (is_crowded(entries, count - 1))
        count *= 2;
    uint8_t *grown = pc_arena_resize(arena, slots, count > INT32_MAX ? SIZE_MAX : (size_t)count, slot_bytes);
    if (grown) {
        memset(grown + old_count * slot_bytes, 0, ((size_t)count - old_count) * slot_bytes);
        *mask = (uint32_t)count - 1;
    }
    return grown;
}

static void index_place(struct pc_index *index, struct pc_index_slot slot) {
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].id)
        at = (at + 1) & index->mask;
    index->slots[at] = slot;
}

static bool grow_index(struct pc_arena *arena, struct pc_index *index, uint64_t entries) {
    const uint32_t old_mask = index->mask;
    struct pc_index_slot *slots = more_slots(arena, index->slots, &index->mask, sizeof *slots, entries);
    if (!slots)
        return false;
    index->slots = slots;
    for (uint32_t i = 0; i <= old_mask || (i <= index->mask && slots[i].id); i++) {
        const struct pc_index_slot slot = slots[i];
        slots[i].id = 0;
        if (slot.id)
            index_place(index, slot);
    }
    return true;
}

bool pc_index_reserve(struct pc_arena *arena, struct pc_index *index, size_t more) {
    const uint64_t entries = (uint64_t)index->count + more;
    return !is_crowded(entries, index->mask) || grow_index(arena, index, entries);
}

bool pc_index_add(struct pc_arena *arena, struct pc_index *index, uint64_t hash, uint32_t id) {
    if (is_crowded(index->count, index->mask) && !grow_index(arena, index, index->count))
        return false;
    index_place(index, (struct pc_index_slot){.hash = (uint32_t)hash, .id = id});
    index->count++;
    return true;
}

static struct pc_map_slot *map_slot(const struct pc_map *map, uint64_t key, uint32_t subkey) {
    uint32_t at = pc_map_home(map, key, subkey);
    while (map->slots[at].value && (map->slots[at].key != key || map->slots[at].subkey != subkey))
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

static void put_back(struct pc_map *map, uint32_t at) {
    const struct pc_map_slot slot = map->slots[at];
    map->slots[at].value = 0;
    if (slot.value)
        *map_slot(map, slot.key, slot.subkey) = slot;
}

static bool grow_map(struct pc_arena *arena, struct pc_map *map) {
    const uint32_t old_mask = map->mask;
    struct pc_map_slot *slots = more_slots(arena, map->slots, &map->mask, sizeof *slots, map->count);
    if (!slots)
        return false;
    map->seed = map->slots ? map->seed : arena->ctx->seed;
    map->slots = slots;
    for (uint32_t i = 0; i <= old_mask || (i <= map->mask && slots[i].value); i++)
        put_back(map, i);
    return true;
}

bool pc_map_put(struct pc_arena *arena, struct pc_map *map, uint64_t key, uint32_t subkey, uint32_t value) {
    if (value == 0 || (is_crowded(map->count, map->mask) && !grow_map(arena, map)))
        return false;
    struct pc_map_slot *slot = map_slot(map, key, subkey);
    map->count += slot->value == 0;
    *slot = (struct pc_map_slot){.key = key, .subkey = subkey, .value = value};
    return true;
}

void pc_map_clear(struct pc_arena *arena, struct pc_map *map) {
    pc_arena_free(arena, map->slots);
    *map = (struct pc_map){0};
}
