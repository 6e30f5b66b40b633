#include "formats/perf_script/frame_cache.h"

void pc_frame_cache_init(struct pc_frame_cache *cache, struct pc_arena *arena) {
    cache->lines = (struct pc_fingerprint_map){.arena = arena};
    pc_fingerprint_secret_init(&cache->secret, arena->ctx->seed);
}

bool pc_frame_cache_expect(struct pc_frame_cache *cache, const struct pc_line_ahead *lines, size_t count,
                           struct pc_fingerprint *keys) {
    if (!pc_fingerprint_map_reserve(&cache->lines, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        keys[i] = pc_fingerprint_of(&cache->secret, lines[i].text.data, lines[i].text.size);
        pc_fingerprint_map_prefetch(&cache->lines, keys[i]);
    }
    return true;
}

void pc_frame_cache_add(struct pc_frame_cache *cache, struct pc_fingerprint key,
                        struct pc_script_line meaning) {
    if (meaning.frame && meaning.frame <= INT32_MAX)
        pc_fingerprint_map_add(&cache->lines, key, meaning.frame << 1 | meaning.inlined);
}
