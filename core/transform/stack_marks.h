// Asks whether any frame of a stack has some property, judging each frame and each chain only once.
#pragma once

#include "core/model/profile.h"

/** Embedded, as a stage is. Ready for use once the first three fields are set and the rest is zero. */
struct pc_stack_marks {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    unsigned (*of_frame)(struct pc_stack_marks *marks, const struct pc_frame *frame); // Up to 7 bits.
    PC_VEC(uint8_t) by_frame;
    PC_VEC(uint8_t) by_chain;
};

/** The bits of all the stack's frames. */
unsigned pc_stack_marks_of(struct pc_stack_marks *marks, uint32_t stack);
