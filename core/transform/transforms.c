#include "core/transform/transforms.h"

#include "core/transform/frame_edits.h"
#include "core/transform/frame_rules.h"
#include "core/transform/stages.h"
#include "core/transform/vitals.h"

static bool weighs_waits(const struct pc_job *job) {
    return job->plan.weighs_waits;
}

static bool renames_events(const struct pc_job *job) {
    return job->merging || job->plan.viewer_defaults;
}

static bool always(const struct pc_job *job) {
    (void)job;
    return true;
}

/* The order matters. Waits are measured first, since the sample that ends one may be dropped by a filter.
 * Filters and gaps need the whole stack and the real thread. A root tag names the aggregated thread, and is
 * added before --no-thread-labels takes the thread away. Redaction comes last, so that nothing can add to
 * what it leaves. */
static const struct {
    bool (*requested)(const struct pc_options *options);
    struct pc_transform *(*create)(struct pc_job *job);
    bool (*needed_unasked)(const struct pc_job *job);
    bool only_selects; // It changes no sample, or only its event's name.
    bool takes_sums;   // When it is requested. Unasked, they all do; see pc_feed_takes_sums().
} kinds[] = {
    {.requested = pc_offcpu_requested, .create = pc_offcpu_create, .needed_unasked = weighs_waits},
    {.requested = pc_time_window_requested, .create = pc_time_window_create, .only_selects = true},
    {.requested = pc_filter_requested, .create = pc_filter_create, .only_selects = true},
    {.requested = pc_gaps_requested, .create = pc_gaps_create},
    {.requested = pc_aggregate_requested, .create = pc_aggregate_create, .takes_sums = true},
    {.requested = pc_roots_requested, .create = pc_roots_create},
    {.requested = pc_threadless_requested, .create = pc_threadless_create, .takes_sums = true},
    {.requested = pc_events_requested,
     .create = pc_events_create,
     .needed_unasked = renames_events,
     .only_selects = true},
    {.create = pc_vitals_create, .needed_unasked = always, .only_selects = true},
    {.requested = pc_redact_requested, .create = pc_redact_create},
};

struct pc_transforms {
    struct pc_arena arena;
    struct pc_frame_rules *rules;
    struct pc_transform *stages[PC_COUNT(kinds)]; // NULL where there is no need.
    struct pc_stage *first;
    struct pc_vitals *vitals;
    struct pc_stage *last;
    bool takes_sums;
};

static bool is_requested(size_t kind, const struct pc_options *options) {
    return kinds[kind].requested && kinds[kind].requested(options);
}

static struct pc_transforms *create(struct pc_job *job, struct pc_stage *last, bool only_selects) {
    struct pc_transforms *transforms = pc_arena_create(job->ctx, sizeof *transforms);
    if (!transforms)
        return NULL;
    transforms->first = last;
    transforms->last = last;
    transforms->takes_sums = last->takes_sums;
    for (size_t i = PC_COUNT(kinds); i-- > 0;) {
        if (only_selects && !kinds[i].only_selects)
            continue;
        if (is_requested(i, job->options) || (kinds[i].needed_unasked && kinds[i].needed_unasked(job)))
            transforms->stages[i] = kinds[i].create(job);
        transforms->takes_sums &= kinds[i].takes_sums || !is_requested(i, job->options);
        if (kinds[i].create == pc_vitals_create)
            transforms->vitals = (struct pc_vitals *)transforms->stages[i];
        if (transforms->stages[i]) {
            transforms->stages[i]->next = transforms->first;
            transforms->first = &transforms->stages[i]->stage;
        }
    }
    if (!only_selects && (job->plan.viewer_defaults || pc_frame_edits_requested(job->options)))
        transforms->rules = pc_frame_rules_create(job, job->plan.viewer_defaults);
    if (pc_ok(job->ctx))
        return transforms;
    pc_transforms_destroy(transforms);
    return NULL;
}

struct pc_transforms *pc_transforms_create(struct pc_job *job, struct pc_stage *last) {
    return create(job, last, false);
}

struct pc_transforms *pc_transforms_create_filters(struct pc_job *job, struct pc_stage *last) {
    return create(job, last, true);
}

struct pc_vitals *pc_transforms_vitals(struct pc_transforms *transforms) {
    return transforms ? transforms->vitals : NULL;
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
    feed->last = transforms->last;
    feed->takes_sums = transforms->takes_sums;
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
        if (is_requested(i, options))
            return true;
    return pc_frame_edits_requested(options);
}
