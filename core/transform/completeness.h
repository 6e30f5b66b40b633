// Whether a sample's stack reaches the start of its thread.
#pragma once

#include "core/model/stream.h"
#include "core/transform/stack_marks.h"

struct pc_completeness {
    struct pc_stack_marks marks;
    size_t android_input; // The number of the last input that showed Android's libraries, from 1.
};

void pc_completeness_init(struct pc_completeness *completeness, const struct pc_profile *profile,
                          struct pc_arena *arena);
bool pc_sample_is_incomplete(struct pc_completeness *completeness, const struct pc_sample *sample);
