#include "core/transform/stack_marks.h"

enum { KNOWN = 0x80 }; // Set beside the marks of whatever has been judged.

void pc_stack_marks_init(struct pc_stack_marks *marks, const struct pc_profile *profile,
                         struct pc_arena *arena, pc_marks_of_frame *of_frame) {
    *marks = (struct pc_stack_marks){.profile = profile, .arena = arena, .of_frame = of_frame};
}

static uint8_t frame_marks(struct pc_stack_marks *marks, uint32_t frame) {
    if (!PC_VEC_COVER(marks->arena, &marks->by_frame, frame))
        return 0;
    if (!marks->by_frame.at[frame])
        marks->by_frame.at[frame] =
            (uint8_t)(KNOWN | marks->of_frame(marks, &marks->profile->frames.at[frame]));
    return marks->by_frame.at[frame];
}

unsigned pc_stack_marks_of(struct pc_stack_marks *marks, uint32_t stack) {
    struct pc_stack row = marks->profile->stacks.at[stack];
    if (!stack || !PC_VEC_COVER(marks->arena, &marks->by_chain, row.callers))
        return 0;
    uint8_t *callers = &marks->by_chain.at[row.callers];
    if (!*callers) {
        struct pc_chain chain = marks->profile->chains.at[row.callers];
        for (uint32_t i = 0; i < chain.depth; i++)
            *callers |= frame_marks(marks, chain.frames[i]);
    }
    return (unsigned)(*callers | frame_marks(marks, row.leaf)) & ~(unsigned)KNOWN;
}
