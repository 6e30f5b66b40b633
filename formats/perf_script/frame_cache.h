// Remembers what each frame line of the text was parsed into.
//
// A large `perf script` output repeats its distinct frame lines millions of times, and comparing a line is
// far cheaper than parsing it and interning its names. They do not fit in the CPU's cache, so the reader says
// which lines are to come, and the waits for memory overlap.
#pragma once

#include "core/base/hash.h"
#include "core/io/lines.h"

/** A parsed frame line. */
struct pc_script_line {
    uint32_t frame;
    bool inlined; // It had the mark "(inlined)".
};

struct pc_frame_cache {
    struct pc_arena *arena;
    pc_u32_vec words; // Each entry with its text right behind it.
    struct pc_index index;
};

void pc_frame_cache_init(struct pc_frame_cache *cache, struct pc_arena *arena);
/** Gives the hash of each line, which the functions below need, and starts to load their entries. */
void pc_frame_cache_expect(const struct pc_frame_cache *cache, const struct pc_line_ahead *lines,
                           size_t count, uint64_t *hashes);
bool pc_frame_cache_find(const struct pc_frame_cache *cache, struct pc_bytes text, uint64_t hash,
                         struct pc_script_line *out);
void pc_frame_cache_add(struct pc_frame_cache *cache, struct pc_bytes text, uint64_t hash,
                        struct pc_script_line meaning);
