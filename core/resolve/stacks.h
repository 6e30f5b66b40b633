// Finds the distinct stacks among a segment's samples, and sums the samples that are equal.
//
// One table of all stacks would be far larger than the CPU's cache. So the samples are dealt into shards by a
// hash of their stack. Each shard is merged by itself, on any thread, with a table that does fit.
#pragma once

#include "core/resolve/segment.h"

enum { PC_SHARD_BITS = 6, PC_MOST_SHARDS = 1 << PC_SHARD_BITS };

struct pc_distinct_stack {
    struct pc_stack shown; // As in pc_logged_sample.
    uint32_t id;           // In the profile; 0 until it is needed.
};

struct pc_stack_shard {
    struct pc_arena arena;
    PC_VEC(struct pc_distinct_stack) stacks;
};

/** A `merged` sample's stack is an index in a shard, above that of the shard. */
struct pc_distinct_stacks {
    struct pc_stack_shard shards[PC_MOST_SHARDS];
};

/** Leaves the log's samples `merged`. */
void pc_distinct_stacks_init(struct pc_distinct_stacks *stacks, struct pc_segment *segment);
void pc_distinct_stacks_deinit(struct pc_distinct_stacks *stacks);

static inline struct pc_distinct_stack *pc_distinct_stack_of(const struct pc_distinct_stacks *stacks,
                                                             const struct pc_logged_sample *sample) {
    return &stacks->shards[sample->merged.stack % PC_MOST_SHARDS]
                .stacks.at[sample->merged.stack >> PC_SHARD_BITS];
}
