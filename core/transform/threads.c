// Two stages that give samples another thread. --aggregate-threads gives the threads of a pool one between
// them, and --no-thread-labels gives them none.
//
// The switches, forks and exits of a replaced thread are left out, since those of many threads make no sense
// as one thread's.
#include "core/transform/filter_statistics.h"
#include "core/transform/patterns.h"
#include "core/transform/stages.h"

static void pass_with_thread(struct pc_transform *transform, struct pc_sample sample, uint32_t thread,
                             const struct pc_sample_payload *payload) {
    sample.thread = thread;
    transform->next->sample(transform->next, &sample, payload);
}

static bool is_of_one_thread(const struct pc_change *change) {
    return change->kind == PC_CHANGE_SWITCH || change->kind == PC_CHANGE_FORK ||
           change->kind == PC_CHANGE_EXIT;
}

/* ---- --aggregate-threads ---- */

struct aggregate {
    struct pc_transform base;
    struct pc_patterns patterns;
    struct pc_map pools; // From (pattern, `recording` label) to the thread that stands for them.
    struct pc_filter_statistics names;
};

/** A pool has the ids of its first thread that is sampled, and the pattern as its name, as in simpleperf
 *  (ModifyReportToAggregateThreads in its report_utils.cpp). */
static uint32_t pool_of(struct aggregate *aggregate, uint32_t pattern, struct pc_thread thread) {
    struct pc_job *job = aggregate->base.job;
    uint32_t pool = pc_map_get(&aggregate->pools, pattern, thread.recording);
    if (!pool) {
        thread.name =
            pc_profile_string(job->profile, pc_bytes_str(job->options->aggregate_threads[pattern - 1]));
        pool = pc_profile_thread(job->profile, thread);
        pc_map_put(&aggregate->base.arena, &aggregate->pools, pattern, thread.recording, pool);
    }
    return pool;
}

static void aggregate_sample(struct pc_stage *stage, const struct pc_sample *sample,
                             const struct pc_sample_payload *payload) {
    struct aggregate *aggregate = PC_TRANSFORM(struct aggregate, stage);
    struct pc_thread thread = aggregate->base.job->profile->threads.at[sample->thread];
    uint32_t pattern = pc_patterns_find(&aggregate->patterns, thread.name);
    if (!aggregate->pools.count)
        pc_filter_statistics_add(&aggregate->names, &aggregate->base.arena, thread.name, false, 0);
    pass_with_thread(&aggregate->base, *sample,
                     pattern ? pool_of(aggregate, pattern, thread) : sample->thread, payload);
}

static void aggregate_change(struct pc_stage *stage, const struct pc_change *change) {
    struct aggregate *aggregate = PC_TRANSFORM(struct aggregate, stage);
    uint32_t name = aggregate->base.job->profile->threads.at[change->thread].name;
    if (!is_of_one_thread(change) || !pc_patterns_find(&aggregate->patterns, name))
        aggregate->base.next->change(aggregate->base.next, change);
}

static void aggregate_report(struct pc_transform *base) {
    struct aggregate *aggregate = (struct aggregate *)base;
    if (!aggregate->pools.count)
        pc_filter_statistics_warn(&aggregate->names, base->job, &base->arena,
                                  "--aggregate-threads, which must fit a whole name,", "threads",
                                  pc_patterns_reading(&aggregate->patterns));
}

bool pc_aggregate_requested(const struct pc_options *options) {
    return pc_listed(options->aggregate_threads);
}

struct pc_transform *pc_aggregate_create(struct pc_job *job) {
    struct aggregate *aggregate = pc_transform_create(job, sizeof *aggregate);
    if (!aggregate)
        return NULL;
    pc_patterns_init(&aggregate->patterns, job, &aggregate->base.arena, "--aggregate-threads",
                     job->options->aggregate_threads, true);
    aggregate->base.stage.sample = aggregate_sample;
    aggregate->base.stage.change = aggregate_change;
    aggregate->base.report = aggregate_report;
    return &aggregate->base;
}

/* ---- --no-thread-labels ---- */

static void threadless_sample(struct pc_stage *stage, const struct pc_sample *sample,
                              const struct pc_sample_payload *payload) {
    pass_with_thread(PC_TRANSFORM(struct pc_transform, stage), *sample, 0, payload);
}

static void threadless_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_stage *next = PC_TRANSFORM(struct pc_transform, stage)->next;
    if (!is_of_one_thread(change))
        next->change(next, change);
}

static void threadless_end_input(struct pc_stage *stage) {
    struct pc_transform *transform = PC_TRANSFORM(struct pc_transform, stage);
    pc_job_input(transform->job)->has_threads = false;
    transform->next->end_input(transform->next);
}

bool pc_threadless_requested(const struct pc_options *options) {
    return options->no_thread_labels;
}

struct pc_transform *pc_threadless_create(struct pc_job *job) {
    struct pc_transform *transform = pc_transform_create(job, sizeof *transform);
    if (transform)
        transform->stage = (struct pc_stage){
            .sample = threadless_sample, .change = threadless_change, .end_input = threadless_end_input};
    return transform;
}
