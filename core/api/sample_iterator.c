#include "core/api/sample_iterator.h"

#include "core/job/numbering.h"
#include "core/job/sample_info.h"

#include <stdlib.h>

struct pc_sample_iterator {
    struct pc_context memory;
    struct pc_arena arena;
    struct pc_reading *reading;
    struct pc_numbering numbering;
    const struct pc_frame_info *frames;
    size_t next;

    /* The current sample. The vectors have room for the deepest stack. */
    struct pc_sample_info info;
    pc_u32_vec numbers;
    PC_VEC(const struct pc_frame_info *) pointers;
};

static bool make_room(struct pc_sample_iterator *it) {
    const struct pc_profile *profile = it->reading->profile;
    size_t depth = 0;
    for (size_t i = 0; i < profile->chains.count; i++) {
        size_t calls = 1 + profile->most_inlined;
        for (uint32_t k = 0; k < profile->chains.at[i].depth; k++)
            calls +=
                1 + profile->inlined.at[profile->frames.at[profile->chains.at[i].frames[k]].inlined].depth;
        depth = PC_MAX(depth, calls);
    }
    return PC_VEC_RESERVE(&it->arena, &it->numbers, depth) &&
           PC_VEC_RESERVE(&it->arena, &it->pointers, depth);
}

struct pc_sample_iterator *pc_sample_iterator_create(struct pc_context *ctx, struct pc_reading *reading) {
    struct pc_sample_iterator *it = calloc(1, sizeof *it);
    if (!it) {
        pc_fail(ctx, PC_E_NOMEM, "out of memory");
        return NULL;
    }
    it->arena.ctx = ctx;
    it->reading = pc_reading_retain(reading);
    if (pc_numbering_init(&it->numbering, &it->arena, reading, true))
        it->frames = pc_numbering_frames(&it->numbering);
    if (!it->frames || !make_room(it)) {
        pc_sample_iterator_destroy(it);
        return NULL;
    }
    pc_context_init(&it->memory, NULL);
    pc_arena_move(&it->arena, &it->memory);
    return it;
}

void pc_sample_iterator_destroy(struct pc_sample_iterator *samples) {
    if (!samples)
        return;
    pc_arena_release(&samples->arena);
    pc_reading_destroy(samples->reading);
    free(samples);
}

const struct pc_sample_info *pc_sample_iterator_next(struct pc_sample_iterator *samples) {
    if (!samples || samples->next == samples->reading->samples.count)
        return NULL;
    const struct pc_profile *profile = samples->reading->profile;
    const struct pc_sample *sample = &samples->reading->samples.at[samples->next++];
    pc_numbering_stack(&samples->numbering, sample->stack, &samples->numbers);
    for (size_t i = 0; i < samples->numbers.count; i++)
        samples->pointers.at[i] = &samples->frames[samples->numbers.at[i]];
    samples->info = pc_sample_info_of(profile, sample, samples->pointers.at, samples->numbers.count);
    samples->info.stack_id = samples->numbering.stacks.by_id[sample->stack] - 1;
    samples->info.thread_id = samples->numbering.threads.by_id[sample->thread] - 1;
    return &samples->info;
}
