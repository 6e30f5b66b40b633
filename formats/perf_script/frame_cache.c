#include "formats/perf_script/frame_cache.h"

/** The words of an entry, whose id is the index of the first. SUCCESSOR is the entry that last followed it.
 */
enum { FRAME, INLINED, SUCCESSOR, TEXT_SIZE, TEXT };

void pc_frame_cache_init(struct pc_frame_cache *cache, struct pc_arena *arena) {
    *cache = (struct pc_frame_cache){.arena = arena};
}

static uint64_t hash_of(const struct pc_frame_cache *cache, struct pc_bytes text) {
    return pc_hash_bytes(cache->arena->ctx->seed, text.data, text.size);
}

static bool holds(const struct pc_frame_cache *cache, uint32_t id, struct pc_bytes text) {
    const uint32_t *entry = cache->words.at + id;
    return pc_bytes_equal(pc_bytes_of(entry + TEXT, entry[TEXT_SIZE]), text);
}

static uint32_t look_up(const struct pc_frame_cache *cache, struct pc_bytes text) {
    struct pc_probe probe = pc_index_probe(&cache->index, hash_of(cache, text));
    uint32_t id = pc_probe_next(&probe);
    while (id && !holds(cache, id, text))
        id = pc_probe_next(&probe);
    return id;
}

static void move_to(struct pc_frame_cache *cache, uint32_t id) {
    if (cache->last)
        cache->words.at[cache->last + SUCCESSOR] = id;
    cache->last = id;
    __builtin_prefetch(cache->words.at + cache->words.at[id + SUCCESSOR]);
}

bool pc_frame_cache_find(struct pc_frame_cache *cache, struct pc_bytes text, struct pc_script_line *out) {
    // A function mostly has the caller that it had last time, which saves hashing.
    uint32_t id = cache->last ? cache->words.at[cache->last + SUCCESSOR] : 0;
    if (!id || !holds(cache, id, text))
        id = look_up(cache, text);
    if (!id)
        return false;
    move_to(cache, id);
    *out = (struct pc_script_line){.frame = cache->words.at[id + FRAME],
                                   .inlined = cache->words.at[id + INLINED]};
    return true;
}

void pc_frame_cache_add(struct pc_frame_cache *cache, struct pc_bytes text, struct pc_script_line meaning) {
    size_t id = PC_MAX(cache->words.count, 1);
    size_t end = id + TEXT + text.size / sizeof(uint32_t) + 1;
    if (end > UINT32_MAX / sizeof(uint32_t) || !PC_VEC_RESIZE(cache->arena, &cache->words, end))
        return;
    uint32_t *entry = cache->words.at + id;
    entry[FRAME] = meaning.frame;
    entry[INLINED] = meaning.inlined;
    entry[TEXT_SIZE] = (uint32_t)text.size;
    memcpy(entry + TEXT, text.data, text.size);
    pc_index_add(cache->arena, &cache->index, hash_of(cache, text), (uint32_t)id);
    move_to(cache, (uint32_t)id);
}
