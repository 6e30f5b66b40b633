// Asks whether any frame of a stack has some property, such as a name that matches --focus.
//
// The owner gives each frame up to 7 bits, its marks, and a stack's marks are the OR of its frames'. Stacks
// share their frames and their chains of callers, so each of those is judged once and the answer is kept.
#pragma once

#include "core/model/profile.h"

struct pc_stack_marks;

/** Its owner embeds `marks`, and finds itself with PC_OUTER. */
typedef unsigned pc_marks_of_frame(struct pc_stack_marks *marks, const struct pc_frame *frame);

struct pc_stack_marks {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    pc_marks_of_frame *of_frame;
    PC_VEC(uint8_t) by_frame;
    PC_VEC(uint8_t) by_chain;
};

void pc_stack_marks_init(struct pc_stack_marks *marks, const struct pc_profile *profile,
                         struct pc_arena *arena, pc_marks_of_frame *of_frame);
unsigned pc_stack_marks_of(struct pc_stack_marks *marks, uint32_t stack);
