// Whether a sample's stack reaches the start of its thread.
//
// On Android every thread starts in __libc_init or __start_thread, so a stack without either was cut short.
// simpleperf judges so too (is_complete_stack in its scripts/gecko_profile_generator.py). Elsewhere only the
// unwinder can tell. An input counts as Android's from the first sample that shows one of its libraries.
#pragma once

#include "core/model/stream.h"
#include "core/transform/stack_marks.h"

struct pc_completeness {
    struct pc_stack_marks marks;
    size_t input_count; // Tells when the next input has begun.
    bool is_android;
};

void pc_completeness_init(struct pc_completeness *completeness, const struct pc_profile *profile,
                          struct pc_arena *arena);
bool pc_sample_is_incomplete(struct pc_completeness *completeness, const struct pc_sample *sample);

/* ---- The same in two steps, for a caller that keeps no stacks ---- */

/** Two bits that say what one frame shows. */
unsigned pc_completeness_marks(const struct pc_profile *profile, const struct pc_frame *frame);
/** `marks` is the OR of those of the sample's frames. `is_android` starts as false with each input. */
bool pc_marks_are_incomplete(bool *is_android, unsigned marks, unsigned sample_flags);
