// Remembers what each frame line of the text was parsed into.
//
// A large `perf script` output repeats a few thousand distinct frame lines millions of times, and comparing
// a line is far cheaper than parsing it and interning its names. Each entry also remembers the line that came
// after it, since a function mostly has the same caller as last time, so most lines are not even hashed.
#pragma once

#include "core/base/bytes.h"
#include "core/base/hash.h"

/** A parsed frame line. */
struct pc_script_line {
    uint32_t frame;
    bool inlined; // It had the mark "(inlined)".
};

struct pc_frame_cache {
    struct pc_arena *arena;
    pc_u32_vec words; // Each entry with its text right behind it, so that one cache miss brings both.
    struct pc_index index;
    uint32_t last; // The entry that was last found or added.
};

void pc_frame_cache_init(struct pc_frame_cache *cache, struct pc_arena *arena);
bool pc_frame_cache_find(struct pc_frame_cache *cache, struct pc_bytes text, struct pc_script_line *out);
void pc_frame_cache_add(struct pc_frame_cache *cache, struct pc_bytes text, struct pc_script_line meaning);
