// Turns raw stacks into stacks of the profile, many at a time.
//
// A stack passes through several tables that are far larger than the CPU's cache, and one stack alone would
// wait for memory at each. So each step is done for a whole group, and starts to load what the next one
// needs:
//
//     1. the leaf's frame (frames.h), and its kind as the frame rules see it
//     2. what the callers came to when they were last seen under such a leaf (chain_cache.h)
//     3. only for callers that are new: their frames, the frame rules, and the profile's chain
//     4. the profile's stack of that leaf and chain
#pragma once

#include "core/resolve/chain_cache.h"
#include "core/resolve/frames.h"

struct pc_stack_request {
    struct pc_process *process;
    struct pc_raw_stack raw;
};

struct pc_stacks {
    struct pc_feed *feed;
    struct pc_arena *arena;
    struct pc_frames frames;
    struct pc_chain_cache chains;
    uint32_t kernel_generation; // In which `chains` was filled.
    pc_u32_vec new_frames;      // Of a group's new chains, one after another.
};

void pc_stacks_init(struct pc_stacks *stacks, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel);

/** Stores the stacks of up to PC_GROUP_ROWS requests. After a failure they mean nothing. */
void pc_stacks_resolve(struct pc_stacks *stacks, const struct pc_stack_request *requests, size_t count,
                       uint32_t *out);
