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

static bool is_crowded(uint32_t count, uint32_t mask) {
    return count >= mask - mask / 4;
}

/** Zeroed slots for a larger table, with its mask. */
static void *more_slots(struct pc_arena *arena, uint32_t *mask, size_t slot_bytes) {
    size_t count =
        *mask >> 30 ? SIZE_MAX : PC_MAX(((size_t)*mask + 1) * (*mask < FEW_SLOTS ? 4 : 2), FIRST_SLOTS);
    void *slots = pc_arena_resize(arena, NULL, count, slot_bytes);
    if (!slots)
        return NULL;
    *mask = (uint32_t)count - 1;
    return memset(slots, 0, count * slot_bytes);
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
