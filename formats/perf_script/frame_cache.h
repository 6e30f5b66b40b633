// Remembers what each frame line of the text was parsed into.
//
// A large `perf script` output repeats its distinct frame lines millions of times, and hashing a line is
// far cheaper than parsing it and interning its names. They do not fit in the CPU's cache, so the reader says
// which lines are to come, and the waits for memory overlap.
#pragma once

#include "core/base/fingerprint_map.h"
#include "core/io/lines.h"

/** A parsed frame line. */
struct pc_script_line {
    uint32_t frame;
    bool inlined; // It had the mark "(inlined)".
};

struct pc_frame_cache {
    struct pc_fingerprint_secret secret;
    struct pc_fingerprint_map lines; // The frame, above a bit for `inlined`.
};

void pc_frame_cache_init(struct pc_frame_cache *cache, struct pc_arena *arena);
/** Gives the key of each line, which the functions below need, and starts to load their entries. False on
 * failure. */
bool pc_frame_cache_expect(struct pc_frame_cache *cache, const struct pc_line_ahead *lines, size_t count,
                           struct pc_fingerprint *keys);

static inline bool pc_frame_cache_find(const struct pc_frame_cache *cache, struct pc_fingerprint key,
                                       struct pc_script_line *out) {
    const uint32_t value = pc_fingerprint_map_slot(&cache->lines, key)->value;
    *out = (struct pc_script_line){.frame = value >> 1, .inlined = value & 1};
    return value;
}

void pc_frame_cache_add(struct pc_frame_cache *cache, struct pc_fingerprint key,
                        struct pc_script_line meaning);
