// From a shape to its stack. An address is looked up, and the frame rules run, only for what is new or whose
// address space has changed since.
#pragma once

#include "core/resolve/shapes.h"
#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"

/** What a site or shape came to, and in which generation of the address spaces; 0 for never. */
struct pc_memo {
    uint32_t value, stamp;
};

typedef PC_VEC(struct pc_memo) pc_memos;

/** For the shapes of one pc_shapes. Ready once the first four fields are set and the rest is zero. */
struct pc_stacks {
    struct pc_arena *arena;
    struct pc_threads *threads;
    struct pc_symbolizer *symbolizer;
    struct pc_space *kernel;

    uint32_t era;
    pc_memos of_site, of_shape; // Frames and stacks.
    pc_u32_vec frames;
};

uint32_t pc_stacks_get(struct pc_stacks *stacks, struct pc_process *process, const struct pc_raw_stack *raw,
                       const struct pc_shape *shape);
/** For a shape that will soon be asked for. */
void pc_stacks_prefetch(const struct pc_stacks *stacks, const struct pc_shape *shape);
/** Then, for a stage that reads each sample's frames: steps 1 to 3, each a little later than the one before.
 */
void pc_stacks_prefetch_frames(const struct pc_stacks *stacks, const struct pc_shape *shape, unsigned step);
