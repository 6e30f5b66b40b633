#include "core/transform/transforms.h"

#include "core/transform/frame_edits.h"
#include "core/transform/frame_rules.h"
#include "core/transform/stages.h"

static bool is_for_viewers(const struct pc_job *job) {
    return job->plan.viewer_defaults;
}

static bool is_merge(const struct pc_job *job) {
    return job->merging;
}

/* The order matters. A wait ends with a sample that a filter may drop; filters and gaps go by whole stacks
 * and real threads; and a root tag names the aggregated thread, even where the labels then go. */
static const struct {
    bool (*requested)(const struct pc_options *options);
    struct pc_transform *(*create)(struct pc_job *job);
    bool (*needed_unasked)(const struct pc_job *job);
} kinds[] = {
    {pc_offcpu_requested, pc_offcpu_create, is_for_viewers},
    {pc_filter_requested, pc_filter_create, NULL},
    {pc_gaps_requested, pc_gaps_create, NULL},
    {pc_aggregate_requested, pc_aggregate_create, NULL},
    {pc_roots_requested, pc_roots_create, NULL},
    {pc_threadless_requested, pc_threadless_create, NULL},
    {pc_events_requested, pc_events_create, is_merge},
};

struct pc_transforms {
    struct pc_arena arena;
    struct pc_frame_rules *rules;
    struct pc_transform *stages[PC_COUNT(kinds)]; // NULL where there is no need.
    struct pc_stage *first;
};

struct pc_transforms *pc_transforms_create(struct pc_job *job, struct pc_stage *last) {
    struct pc_transforms *transforms = pc_arena_create(job->ctx, sizeof *transforms);
    if (!transforms)
        return NULL;
    transforms->first = last;
    for (size_t i = PC_COUNT(kinds); i-- > 0;) {
        if (kinds[i].requested(job->options) || (kinds[i].needed_unasked && kinds[i].needed_unasked(job)))
            transforms->stages[i] = kinds[i].create(job);
        if (transforms->stages[i]) {
            transforms->stages[i]->next = transforms->first;
            transforms->first = &transforms->stages[i]->stage;
        }
    }
    if (is_for_viewers(job) || pc_frame_edits_requested(job->options))
        transforms->rules = pc_frame_rules_create(job, is_for_viewers(job));
    if (pc_ok(job->ctx))
        return transforms;
    pc_transforms_destroy(transforms);
    return NULL;
}

void pc_transforms_destroy(struct pc_transforms *transforms) {
    if (!transforms)
        return;
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (transforms->stages[i])
            pc_arena_destroy(transforms->stages[i]);
    pc_frame_rules_destroy(transforms->rules);
    pc_arena_destroy(transforms);
}

void pc_transforms_attach(struct pc_transforms *transforms, struct pc_feed *feed) {
    feed->next = transforms->first;
    feed->rules = transforms->rules;
}

void pc_transforms_report(struct pc_transforms *transforms) {
    if (transforms->rules)
        pc_frame_rules_report(transforms->rules);
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (transforms->stages[i] && transforms->stages[i]->report)
            transforms->stages[i]->report(transforms->stages[i]);
}

bool pc_transforms_requested(const struct pc_options *options) {
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (kinds[i].requested(options))
            return true;
    return pc_frame_edits_requested(options);
}
