#include "core/transform/transforms.h"

#include "core/transform/frame_edits.h"
#include "core/transform/frame_rules.h"
#include "core/transform/stages.h"

static bool weighs_waits(const struct pc_job *job) {
    return job->plan.weighs_waits;
}

static bool renames_events(const struct pc_job *job) {
    return job->merging || job->plan.viewer_defaults;
}

/* The order matters. Waits are measured first, since the sample that ends one may be dropped by a filter.
 * Filters and gaps need the whole stack and the real thread. A root tag names the aggregated thread, and is
 * added before --no-thread-labels takes the thread away. */
static const struct {
    bool (*requested)(const struct pc_options *options);
    struct pc_transform *(*create)(struct pc_job *job);
    bool (*needed_unasked)(const struct pc_job *job);
} kinds[] = {
    {.requested = pc_offcpu_requested, .create = pc_offcpu_create, .needed_unasked = weighs_waits},
    {.requested = pc_filter_requested, .create = pc_filter_create},
    {.requested = pc_gaps_requested, .create = pc_gaps_create},
    {.requested = pc_aggregate_requested, .create = pc_aggregate_create},
    {.requested = pc_roots_requested, .create = pc_roots_create},
    {.requested = pc_threadless_requested, .create = pc_threadless_create},
    {.requested = pc_events_requested, .create = pc_events_create, .needed_unasked = renames_events},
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
    if (job->plan.viewer_defaults || pc_frame_edits_requested(job->options))
        transforms->rules = pc_frame_rules_create(job, job->plan.viewer_defaults);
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
