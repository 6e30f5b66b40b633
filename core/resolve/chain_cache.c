#include "core/resolve/chain_cache.h"

#include <string.h>

enum { FEWEST_SLOTS = 1 << 10 };

void pc_chain_cache_init(struct pc_chain_cache *cache, struct pc_arena *arena,
                         const struct pc_address_spaces *spaces, uint64_t most_bytes) {
    *cache = (struct pc_chain_cache){.arena = arena, .spaces = spaces, .most_bytes = most_bytes};
}

void pc_chain_cache_clear(struct pc_chain_cache *cache) {
    pc_arena_free(cache->arena, cache->slots);
    pc_chain_cache_init(cache, cache->arena, cache->spaces, cache->most_bytes);
}

/** Moves the entries that can still be found to the front, and returns their number. */
static size_t gather_current(struct pc_chain_cache *cache) {
    size_t kept = 0;
    for (size_t i = 0; cache->slots && i <= cache->mask; i++) {
        const struct pc_chain_slot slot = cache->slots[i];
        cache->slots[kept] = slot;
        kept += pc_generation_is_current(cache->spaces, slot.generation);
    }
    return kept;
}

bool pc_chain_cache_reserve(struct pc_chain_cache *cache, size_t more) {
    if (cache->slots && cache->count + more <= (cache->mask + 1) / 4 * 3)
        return true;
    size_t kept = gather_current(cache), slot_count = FEWEST_SLOTS;
    while (slot_count / 2 < kept + more)
        slot_count *= 2;
    if (slot_count > FEWEST_SLOTS && (uint64_t)slot_count * sizeof *cache->slots > cache->most_bytes) {
        kept = 0;
        slot_count /= 2;
    }
    struct pc_chain_slot *old = cache->slots;
    cache->slots = pc_arena_resize(cache->arena, NULL, slot_count, sizeof *old);
    if (cache->slots) {
        memset(cache->slots, 0, slot_count * sizeof *old);
        cache->mask = slot_count - 1;
        cache->count = kept;
        for (size_t i = 0; i < kept; i++)
            *pc_chain_cache_slot(cache, old[i].key) = old[i];
    }
    pc_arena_free(cache->arena, old);
    return cache->slots != NULL;
}
