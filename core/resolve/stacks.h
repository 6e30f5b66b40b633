// From a raw_id to its stack. An address is looked up, and the frame rules run, only for what is new or whose
// address space has changed since.
#pragma once

#include "core/resolve/raw_stacks.h"
#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"

/** What a address_id or raw_id came to, and in which generation of the address spaces; 0 for never. */
struct pc_cache_entry {
    uint32_t value, space_generation;
};

typedef PC_VEC(struct pc_cache_entry) pc_cache;

/** For the raw_stacks of one pc_raw_stacks. Ready once the first four fields are set and the rest is zero. */
struct pc_stacks {
    struct pc_arena *arena;
    struct pc_threads *threads;
    struct pc_symbolizer *symbolizer;
    struct pc_space *kernel;

    uint32_t id_generation;
    pc_cache of_address_id, of_raw_stack; // Frames and stacks.
    pc_u32_vec frames;
};

uint32_t pc_stacks_get(struct pc_stacks *stacks, struct pc_process *process, const struct pc_raw_stack *raw,
                       const struct pc_raw_stack_id *raw_id);
/** For a raw_id that will soon be asked for. */
void pc_stacks_prefetch(const struct pc_stacks *stacks, const struct pc_raw_stack_id *raw_id);
/** Then, for a stage that reads each sample's frames: steps 1 to 3, each a little later than the one before.
 */
void pc_stacks_prefetch_frames(const struct pc_stacks *stacks, const struct pc_raw_stack_id *raw_id,
                               unsigned step);
