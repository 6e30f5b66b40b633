// Tells from the outermost frames of a stack whether it is whole.
//
// A thread starts in one of a few functions: main, start_thread, __libc_init, runtime.goexit. The kernel
// walks a stack by its frame pointers, and code that was built without them uses that register for data. The
// walk then stops at once, or strays to addresses where there is no code, or skips to the last function that
// had a frame pointer:
//
//     leaf <- parse <- main <- __libc_start_call_main <- 0x1       whole; what lies past the start is ignored
//     leaf                                                         ends early
//     leaf <- 0x2e6f6f66                                           ends early
//     leaf <- __libc_start_main <- _start                          ends early, since main was skipped
//     leaf <- parse                                                open
//
// An open stack may be cut, or be that of a coroutine. One whose outermost function has no name is unknown.
#pragma once

#include "core/model/profile.h"

enum pc_stack_end {
    PC_END_UNKNOWN, // Also for a stack that is all in the kernel.
    PC_END_WHOLE,
    PC_END_EARLY,
    PC_END_OPEN,
    PC_END_TOO_DEEP, // It is not whole, and about as deep as the kernel ever records.
    PC_STACK_ENDS
};

struct pc_stack_shape {
    uint8_t end; // enum pc_stack_end
    bool has_callers;
    uint32_t last_module;    // With PC_END_EARLY, the module in which the walk was lost.
    uint32_t unnamed_module; // The leaf's, if that has no name.
};

struct pc_stack_ends {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    pc_u32_vec by_frame; // As far as frames have been classified.
    pc_u32_vec by_chain; // 0 until it is known.
    PC_VEC(uint8_t) by_function;
};

void pc_stack_ends_init(struct pc_stack_ends *ends, const struct pc_profile *profile, struct pc_arena *arena);
/** Judges each chain of callers only once. It takes up to PC_GROUP_ROWS stacks, so that the waits for memory
 * overlap. */
void pc_shapes_of_stacks(struct pc_stack_ends *ends, const uint32_t *stacks, size_t count,
                         struct pc_stack_shape *out);
/** For a stack that is not interned. Frames run from the leaf. */
struct pc_stack_shape pc_shape_of_frames(struct pc_stack_ends *ends, const uint32_t *frames, size_t depth);
/** All that a stack's shape takes from its leaf. It is below 2^28. */
uint32_t pc_stack_ends_leaf_kind(struct pc_stack_ends *ends, uint32_t frame);
