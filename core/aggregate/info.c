#include "core/aggregate/info.h"

#include "core/transform/completeness.h"

#include <stdlib.h>

struct pc_stack_summary {
    uint32_t frames, named_frames, marks;
    struct pc_stack_shape shape;
};

enum { MARK_BITS = 2, MARKS = (1 << MARK_BITS) - 1 };
enum { IS_NAMED = 0x40, IS_KNOWN = 0x80 }; // Beside a frame's marks.

/** All that a summary needs to know of a frame. */
static unsigned traits_of(struct pc_info *s, uint32_t id) {
    if (!PC_VEC_COVER(&s->arena, &s->frame_marks, id))
        return 0;
    if (!s->frame_marks.at[id]) {
        const struct pc_frame *frame = &s->job->profile->frames.at[id];
        s->frame_marks.at[id] = (uint8_t)(IS_KNOWN | (frame->function ? IS_NAMED : 0U) |
                                          pc_completeness_marks(s->job->profile, frame));
    }
    return s->frame_marks.at[id];
}

static void classify_leaves(struct pc_frame_rules *rules, const uint32_t *frames, size_t count,
                            struct pc_leaf *out) {
    struct pc_info *s = PC_OUTER(rules, struct pc_info, rules);
    for (size_t i = 0; i < count; i++) // Of the traits, only the marks are not told by the leaf's kind.
        out[i] = (struct pc_leaf){.kind = pc_stack_ends_leaf_kind(&s->ends, frames[i]) << MARK_BITS |
                                          (traits_of(s, frames[i]) & MARKS)};
}

static uint32_t summarize(struct pc_frame_rules *rules, uint32_t *frames, size_t depth) {
    struct pc_info *s = PC_OUTER(rules, struct pc_info, rules);
    struct pc_stack_summary summary = {.frames = (uint32_t)depth,
                                       .shape = pc_shape_of_frames(&s->ends, frames, depth)};
    for (size_t i = 0; i < depth; i++) {
        const unsigned traits = traits_of(s, frames[i]);
        summary.named_frames += (traits & IS_NAMED) != 0;
        summary.marks |= traits & ~(unsigned)(IS_NAMED | IS_KNOWN);
    }
    const struct pc_stack_shape shape = summary.shape;
    const uint64_t modules = (uint64_t)shape.last_module << 32 | shape.unnamed_module;
    const uint32_t manner = summary.marks << 8 | (uint32_t)shape.end << 1 | shape.has_callers;
    uint32_t kind = pc_map_get(&s->summary_kinds, modules, manner);
    if (!kind)
        pc_map_put(&s->arena, &s->summary_kinds, modules, manner, kind = ++s->kind_count);
    const uint64_t key = (uint64_t)summary.frames << 32 | summary.named_frames;
    uint32_t row = pc_map_get(&s->summary_rows, key, kind);
    if (!row && PC_VEC_PUSH(&s->arena, &s->summaries, summary)) {
        row = (uint32_t)s->summaries.count;
        pc_map_put(&s->arena, &s->summary_rows, key, kind, row);
    }
    return row;
}

/** `row` is from 1. */
static struct pc_stack_summary summary_at(const struct pc_info *s, uint32_t row) {
    return row && row <= s->summaries.count ? s->summaries.at[row - 1] : (struct pc_stack_summary){0};
}

static struct pc_stack_shape shape_at(void *info, uint32_t row) {
    return summary_at(info, row).shape;
}

static uint32_t row_of_kept_stack(struct pc_info *s, uint32_t stack) {
    if (!stack || !PC_VEC_COVER(&s->arena, &s->summary_of_stack, stack))
        return 0;
    if (!s->summary_of_stack.at[stack] &&
        pc_stack_frames(s->job->profile, stack, &s->arena, &s->stack_frames))
        s->summary_of_stack.at[stack] = summarize(&s->rules, s->stack_frames.at, s->stack_frames.count);
    return s->summary_of_stack.at[stack];
}

static void add_to_event(struct pc_info *s, const struct pc_sample *sample, uint64_t tally) {
    struct pc_info_event *event = &s->events.at[sample->event];
    event->samples += sample->flags & PC_SAMPLE_COPY ? (uint64_t)sample->count : tally;
    if (event->overflowed || !__builtin_add_overflow(event->period, sample->period, &event->period))
        return;
    event->overflowed = true;
    event->period = sample->period < 0 ? INT64_MIN : INT64_MAX;
    const struct pc_profile *profile = s->job->profile;
    pc_report_note(s->job->report, PC_NOTE_DEGRADED, "total-too-large", 1,
                   "total (of %s) that is past 2^63 - 1, and is shown as that",
                   pc_profile_cstr(profile, profile->events.at[sample->event].name));
}

static void add_stack(struct pc_info *s, const struct pc_sample *sample, uint64_t tally) {
    const struct pc_stack_summary summary =
        summary_at(s, s->job->plan.keeps_stacks ? row_of_kept_stack(s, sample->stack) : sample->stack);
    s->cut_stacks += pc_marks_are_incomplete(&s->is_android, summary.marks, sample->flags) ? tally : 0;
    s->frames = pc_saturating_add(s->frames, pc_saturating_multiply(tally, summary.frames));
    s->named_frames = pc_saturating_add(s->named_frames, pc_saturating_multiply(tally, summary.named_frames));
}

static void add_share(struct pc_arena *arena, pc_info_shares *shares, struct pc_map *rows, uint64_t key,
                      uint32_t subkey, struct pc_info_share share) {
    uint32_t row = pc_map_get(rows, key, subkey);
    if (row)
        shares->at[row - 1] = (struct pc_info_share){.thread = share.thread,
                                                     .samples = shares->at[row - 1].samples + share.samples};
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
    add_to_event(s, sample, tally);
    add_stack(s, sample, tally);
    const struct pc_thread *thread = &profile->threads.at[sample->thread];
    struct pc_info_share share = {.thread = sample->thread, .samples = tally};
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
        s->stage = (struct pc_stage){
            .sample = count_sample, .change = count_change, .end_input = pc_stage_ignore_end};
        s->rules = (struct pc_frame_rules){.apply = summarize, .classify_leaves = classify_leaves};
        pc_stack_ends_init(&s->ends, job->profile, &s->arena);
    }
    return s;
}

void pc_info_attach(struct pc_info *info, struct pc_feed *feed, struct pc_vitals *vitals) {
    if (info->job->plan.keeps_stacks)
        return;
    feed->rules = &info->rules;
    vitals->shape_of = shape_at;
    vitals->shape_of_user = info;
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
    info->private_matter = pc_list_private_matter(info->job, &info->arena);
    pc_report_sort(info->job->report);
}
