// Address ranges that do not overlap, each with a value: the mappings of a process, as mmap() leaves them.
//
// A new range replaces whatever it overlaps, and an old one keeps the parts that stick out on either side.
// Adding and finding take logarithmic time. A copy takes constant time, which is what a fork needs: both
// trees share their nodes, and each copies only those that it goes on to change.
//
// The tree is a treap. Its priorities come from the job's seed, so no input can make it deep.
#pragma once

#include "core/base/arena.h"

/** The addresses from `start` up to, but not including, `end`. */
struct pc_address_range {
    uint64_t start, end;
    uint32_t value; // 0 in a gap between ranges.
};

/** Holds the nodes of any number of trees. */
struct pc_range_pool {
    struct pc_arena *arena;
    PC_VEC(struct pc_range_node) nodes;
    pc_u32_vec unused; // Roots of subtrees whose nodes can be used again.
    uint32_t last_owner;
};

/** All zero is an empty tree. It may be moved, but is copied only with pc_range_tree_copy(). */
struct pc_range_tree {
    uint32_t root;
    uint32_t owner;           // The tree may change the nodes with this owner in place.
    uint32_t end_gap_visited; // The time of the last visit above the highest range.
};

/** The nodes last as long as the arena. */
void pc_range_pool_init(struct pc_range_pool *pool, struct pc_arena *arena);

/** The range that holds `address`, or else the gap that does. */
struct pc_address_range pc_range_tree_find(const struct pc_range_pool *pool, const struct pc_range_tree *tree,
                                           uint64_t address);
/** Adds a range that is not empty and whose value is not 0, in place of whatever it overlaps. */
void pc_range_tree_put(struct pc_range_pool *pool, struct pc_range_tree *tree, struct pc_address_range range);
/** Gives `tree` the ranges of `original`, in place of its own. */
void pc_range_tree_copy(struct pc_range_pool *pool, struct pc_range_tree *tree,
                        struct pc_range_tree *original);

/* A caller that caches its look-ups needs to know whether a new range outdates any of them. Times come from
 * the caller's own counter, which starts above 0 and never goes back. */

/** As pc_range_tree_find(), and notes the time in that range or gap. */
struct pc_address_range pc_range_tree_visit(struct pc_range_pool *pool, struct pc_range_tree *tree,
                                            uint64_t address, uint32_t time);
/** False only if no address of `range` was visited at `time` or later. Takes logarithmic time. */
bool pc_range_tree_visited_since(const struct pc_range_pool *pool, const struct pc_range_tree *tree,
                                 struct pc_address_range range, uint32_t time);
