#include "formats/perf_script/frame_cache.h"

/** The words of an entry, whose id is the index of the first. */
enum { FRAME, INLINED, TEXT_SIZE, TEXT };

/* Only a line's size and start are hashed, which has its address. Lines that agree in those would make a long
 * search, so all but the first few are not kept. */
enum { HASHED_BYTES = 32, MOST_OF_ONE_HASH = 8 };

void pc_frame_cache_init(struct pc_frame_cache *cache, struct pc_arena *arena) {
    *cache = (struct pc_frame_cache){.arena = arena};
}

void pc_frame_cache_expect(const struct pc_frame_cache *cache, const struct pc_line_ahead *lines,
                           size_t count, uint64_t *hashes) {
    const uint64_t seed = cache->arena->ctx->seed;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = pc_hash_bytes(seed + lines[i].text.size, lines[i].text.data,
                                  PC_MIN(lines[i].text.size, HASHED_BYTES));
        pc_index_prefetch(&cache->index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct pc_probe probe = pc_index_probe(&cache->index, hashes[i]);
        const uint32_t id = pc_probe_next(&probe);
        if (id) {
            const uint32_t *entry = cache->words.at + id;
            __builtin_prefetch(entry);
            __builtin_prefetch(entry +
                               PC_MIN(TEXT + lines[i].text.size / sizeof *entry, cache->words.count - id));
        }
    }
}

bool pc_frame_cache_find(const struct pc_frame_cache *cache, struct pc_bytes text, uint64_t hash,
                         struct pc_script_line *out) {
    struct pc_probe probe = pc_index_probe(&cache->index, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));) {
        const uint32_t *entry = cache->words.at + id;
        if (pc_bytes_equal(pc_bytes_of(entry + TEXT, entry[TEXT_SIZE]), text)) {
            *out = (struct pc_script_line){.frame = entry[FRAME], .inlined = entry[INLINED]};
            return true;
        }
    }
    return false;
}

void pc_frame_cache_add(struct pc_frame_cache *cache, struct pc_bytes text, uint64_t hash,
                        struct pc_script_line meaning) {
    struct pc_probe probe = pc_index_probe(&cache->index, hash);
    for (size_t equal = 1; pc_probe_next(&probe); equal++)
        if (equal == MOST_OF_ONE_HASH)
            return;
    size_t id = PC_MAX(cache->words.count, 1);
    size_t end = id + TEXT + text.size / sizeof(uint32_t) + 1;
    if (end > UINT32_MAX / sizeof(uint32_t) || !PC_VEC_RESIZE(cache->arena, &cache->words, end))
        return;
    uint32_t *entry = cache->words.at + id;
    entry[FRAME] = meaning.frame;
    entry[INLINED] = meaning.inlined;
    entry[TEXT_SIZE] = (uint32_t)text.size;
    memcpy(entry + TEXT, text.data, text.size);
    pc_index_add(cache->arena, &cache->index, hash, (uint32_t)id);
}
