#include "core/transform/stack_marks.h"

enum { KNOWN = 0x80 };

static uint8_t of_frame(struct pc_stack_marks *marks, uint32_t frame) {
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
            *callers |= of_frame(marks, chain.frames[i]);
    }
    return (unsigned)(*callers | of_frame(marks, row.leaf)) & ~(unsigned)KNOWN;
}
