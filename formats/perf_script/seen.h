// The frame lines that were parsed before. Nearly all are among them, and comparing is far cheaper than
// parsing.
#pragma once

#include "core/base/bytes.h"
#include "core/base/hash.h"

struct pc_script_line {
    uint32_t frame;
    bool inlined;
};

/** Ready for use once `arena` is set and the rest is zero. */
struct pc_script_seen {
    struct pc_arena *arena;
    pc_u32_vec words; // Each entry with its text right behind it, so that one cache miss brings both.
    struct pc_index index;
    uint32_t last; // The entry that was last found or added.
};

bool pc_script_seen_find(struct pc_script_seen *seen, struct pc_bytes text, struct pc_script_line *out);
void pc_script_seen_add(struct pc_script_seen *seen, struct pc_bytes text, struct pc_script_line meaning);
