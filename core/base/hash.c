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

static bool is_crowded(uint32_t count, uint32_t mask) {
    return count >= mask - mask / 4;
}

static void *zeroed_slots(struct pc_arena *arena, size_t count, size_t slot_bytes) {
    void *slots = pc_arena_resize(arena, NULL, count, slot_bytes);
    return slots ? memset(slots, 0, count * slot_bytes) : NULL;
}

/** Zeroed slots for a larger table, with its mask. */
static void *more_slots(struct pc_arena *arena, uint32_t *mask, size_t slot_bytes) {
    size_t count =
        *mask >> 30 ? SIZE_MAX : PC_MAX(((size_t)*mask + 1) * (*mask < FEW_SLOTS ? 4 : 2), FIRST_SLOTS);
    *mask = (uint32_t)count - 1;
    return zeroed_slots(arena, count, slot_bytes);
}

static void index_place(struct pc_index *index, struct pc_index_slot slot) {
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].id)
        at = (at + 1) & index->mask;
    index->slots[at] = slot;
}

bool pc_index_add(struct pc_arena *arena, struct pc_index *index, uint64_t hash, uint32_t id) {
    if (is_crowded(index->count, index->mask)) {
        struct pc_index grown = *index;
        grown.slots = more_slots(arena, &grown.mask, sizeof *grown.slots);
        if (!grown.slots)
            return false;
        for (uint32_t i = 0; index->slots && i <= index->mask; i++)
            if (index->slots[i].id)
                index_place(&grown, index->slots[i]);
        pc_arena_free(arena, index->slots);
        *index = grown;
    }
    index_place(index, (struct pc_index_slot){(uint32_t)hash, id});
    index->count++;
    return true;
}

static struct pc_map_slot *map_slot(const struct pc_map *map, uint64_t key, uint32_t subkey) {
    uint32_t at = pc_map_home(map, key, subkey);
    while (map->slots[at].value && (map->slots[at].key != key || map->slots[at].subkey != subkey))
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

bool pc_map_put(struct pc_arena *arena, struct pc_map *map, uint64_t key, uint32_t subkey, uint32_t value) {
    if (value == 0)
        return false;
    if (is_crowded(map->count, map->mask)) {
        struct pc_map grown = *map;
        grown.seed = arena->ctx->seed;
        grown.slots = more_slots(arena, &grown.mask, sizeof *grown.slots);
        if (!grown.slots)
            return false;
        for (uint32_t i = 0; map->slots && i <= map->mask; i++)
            if (map->slots[i].value)
                *map_slot(&grown, map->slots[i].key, map->slots[i].subkey) = map->slots[i];
        pc_arena_free(arena, map->slots);
        *map = grown;
    }
    struct pc_map_slot *slot = map_slot(map, key, subkey);
    map->count += slot->value == 0;
    *slot = (struct pc_map_slot){key, subkey, value};
    return true;
}

void pc_map_clear(struct pc_arena *arena, struct pc_map *map) {
    pc_arena_free(arena, map->slots);
    *map = (struct pc_map){0};
}

void pc_map_keep(struct pc_arena *arena, struct pc_map *map,
                 bool (*is_wanted)(const void *user, uint32_t subkey), const void *user) {
    struct pc_map kept = {.seed = map->seed, .mask = map->mask};
    kept.slots = map->slots ? zeroed_slots(arena, (size_t)map->mask + 1, sizeof *kept.slots) : NULL;
    if (!kept.slots)
        return;
    for (uint32_t i = 0; i <= map->mask; i++) {
        const struct pc_map_slot slot = map->slots[i];
        if (slot.value && is_wanted(user, slot.subkey)) {
            *map_slot(&kept, slot.key, slot.subkey) = slot;
            kept.count++;
        }
    }
    pc_arena_free(arena, map->slots);
    *map = kept;
}
