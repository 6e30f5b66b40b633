#include "core/aggregate/info.h"

#include <stdlib.h>

struct pc_info_stack_depth {
    uint32_t frames, named_frames;
};

static uint32_t shape_of(struct pc_frame_rules *rules, uint32_t *frames, size_t depth, unsigned flags) {
    (void)flags;
    struct pc_info *s = PC_OUTER(rules, struct pc_info, rules);
    struct pc_info_stack_depth shape = {(uint32_t)depth, 0};
    for (size_t i = 0; i < depth; i++)
        shape.named_frames += s->job->profile->frames.at[frames[i]].function != 0;
    uint32_t row = pc_map_get(&s->shape_rows, shape.frames, shape.named_frames);
    if (!row && PC_VEC_PUSH(&s->arena, &s->shapes, shape)) {
        row = (uint32_t)s->shapes.count;
        pc_map_put(&s->arena, &s->shape_rows, shape.frames, shape.named_frames, row);
    }
    return row;
}

static void add_share(struct pc_arena *arena, pc_info_shares *shares, struct pc_map *rows, uint64_t key,
                      uint32_t subkey, struct pc_info_share share) {
    uint32_t row = pc_map_get(rows, key, subkey);
    if (row)
        shares->at[row - 1] =
            (struct pc_info_share){share.thread, shares->at[row - 1].samples + share.samples};
    else if (PC_VEC_PUSH(arena, shares, share))
        pc_map_put(arena, rows, key, subkey, (uint32_t)shares->count);
}

static void count_sample(struct pc_stage *stage, const struct pc_sample *sample,
                         const struct pc_sample_payload *payload) {
    (void)payload;
    struct pc_info *s = PC_OUTER(stage, struct pc_info, stage);
    const struct pc_profile *profile = s->job->profile;
    uint64_t tally = pc_sample_tally(profile, sample);
    if (!PC_VEC_COVER(&s->arena, &s->events, sample->event))
        return;
    s->job->report->samples.written += tally;
    s->events.at[sample->event].samples += tally;
    s->events.at[sample->event].period = pc_wrapping_add(s->events.at[sample->event].period, sample->period);
    s->cut_stacks += sample->flags & PC_SAMPLE_INCOMPLETE ? tally : 0;
    if (sample->stack && sample->stack <= s->shapes.count) {
        s->frames += tally * s->shapes.at[sample->stack - 1].frames;
        s->named_frames += tally * s->shapes.at[sample->stack - 1].named_frames;
    }
    const struct pc_thread *thread = &profile->threads.at[sample->thread];
    struct pc_info_share share = {sample->thread, tally};
    if (thread->tid != PC_NO_ID || thread->name)
        add_share(&s->arena, &s->threads, &s->thread_rows,
                  (uint64_t)(uint32_t)thread->pid << 32 | (uint32_t)thread->tid,
                  thread->tid == PC_NO_ID ? thread->name : 0, share);
    if (thread->pid != PC_NO_ID)
        add_share(&s->arena, &s->processes, &s->process_rows, (uint32_t)thread->pid, 0, share);
}

static void count_change(struct pc_stage *stage, const struct pc_change *change) {
    PC_OUTER(stage, struct pc_info, stage)->switches += change->kind == PC_CHANGE_SWITCH;
}

struct pc_info *pc_info_create(struct pc_job *job) {
    struct pc_info *s = pc_arena_create(job->ctx, sizeof *s);
    if (s) {
        s->job = job;
        s->stage = (struct pc_stage){count_sample, count_change, pc_stage_ignore_end};
        s->rules.apply = shape_of;
    }
    return s;
}

static int busiest_first(const void *left, const void *right) {
    const struct pc_info_share *a = left, *b = right;
    if (a->samples != b->samples)
        return a->samples > b->samples ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

void pc_info_finish(struct pc_info *info) {
    if (info->threads.count)
        qsort(info->threads.at, info->threads.count, sizeof *info->threads.at, busiest_first);
    if (info->processes.count)
        qsort(info->processes.at, info->processes.count, sizeof *info->processes.at, busiest_first);
    pc_report_sort(info->job->report);
}
