// Decides which paths of several recordings name the same source file, or the same module.
//
// Two builds put one file in different folders, so whole paths do not compare. But one program may have two
// files of one name, so base names do not either. Two paths that occur in one recording are surely two files.
// So a path is known by the shortest ending that tells it from the others of its recording:
//
//     recording 1            recording 2           known as
//     /ci/1/net/util.c       /ci/2/net/util.c      net/util.c
//     /ci/1/gfx/util.c       /ci/2/gfx/util.c      gfx/util.c
//     /ci/1/main.c           /ci/2/main.c          main.c
#pragma once

#include "core/base/strings.h"

/** One path as one recording has it. */
struct pc_path_use {
    uint32_t group;     // Only paths of one group are matched with each other.
    uint32_t path;      // In `strings`; not 0.
    uint32_t recording; // Not 0. In a comparison it is 1 for the base, and 2 for the new side.
    uint32_t match;     // The result, never 0: equal within a group for paths that name the same file.
};

/** Sets each use's `match`. Where it stays open which path of the base is which of the new side, a comparison
 *  matches all of those with each other, so that their sum is compared. A merge leaves them apart. */
void pc_match_paths(struct pc_context *ctx, const struct pc_strings *strings, struct pc_path_use *uses,
                    size_t count, bool is_comparison);

#define PC_SEVERAL UINT32_MAX

/** Keeps `value` under the key while all values for it agree, and PC_SEVERAL once two have differed. Returns
 *  what it keeps. */
static inline uint32_t pc_map_agree(struct pc_arena *arena, struct pc_map *map, uint64_t key, uint32_t subkey,
                                    uint32_t value) {
    uint32_t known = pc_map_get(map, key, subkey);
    value = known && known != value ? PC_SEVERAL : value;
    pc_map_put(arena, map, key, subkey, value);
    return value;
}
