// The stage that keeps the samples which every criterion admits.
//
// A translation also writes mappings, forks and switches. Those of a thread or process that is filtered out
// go with its samples, so that a recording which was cut down to one app says nothing of the others.
#include "core/transform/criterion.h"
#include "core/transform/stages.h"

/** Only a process's samples show whether it is kept, since it may be renamed or start a thread later. So its
 *  mappings are held until a sample is kept, and those of any other process are never written. */
struct process {
    bool kept;
    PC_VEC(struct pc_change) maps;
};

struct filter {
    struct pc_transform base;
    struct pc_criterion criteria[PC_MAX_CRITERIA]; // In the order of their subjects.
    uint64_t dropped[PC_MAX_CRITERIA];
    size_t count;
    bool selects_threads;
    PC_VEC(struct process) processes;
    struct pc_map process_of_pid; // From (pid, input) to 1 + index.
};

static struct process *process_of(struct filter *filter, uint32_t thread) {
    const struct pc_profile *profile = filter->base.job->profile;
    uint32_t pid = (uint32_t)profile->threads.at[thread].pid, input = (uint32_t)profile->inputs.count;
    uint32_t id = pc_map_get(&filter->process_of_pid, pid, input);
    if (!id && PC_VEC_PUSH(&filter->base.arena, &filter->processes, (struct process){0})) {
        id = (uint32_t)filter->processes.count;
        pc_map_put(&filter->base.arena, &filter->process_of_pid, pid, input, id);
    }
    return id ? &filter->processes.at[id - 1] : NULL;
}

static void keep_process(struct filter *filter, const struct pc_sample *sample) {
    struct process *process = process_of(filter, sample->thread);
    if (!process || process->kept)
        return;
    process->kept = true;
    for (size_t i = 0; i < process->maps.count; i++) {
        process->maps.at[i].time_ns = sample->time_ns; // The stream stays in order.
        filter->base.next->change(filter->base.next, &process->maps.at[i]);
    }
}

/** All criteria see all samples, so that each knows whether it matches any. */
static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct filter *filter = PC_TRANSFORM(struct filter, stage);
    bool kept = true;
    for (size_t i = 0; i < filter->count; i++) {
        if (!pc_criterion_judge(&filter->criteria[i], sample) && kept) {
            filter->dropped[i] += pc_sample_tally(filter->base.job->profile, sample);
            kept = false;
        }
    }
    if (!kept)
        return;
    if (filter->selects_threads)
        keep_process(filter, sample);
    filter->base.next->sample(filter->base.next, sample, payload);
}

static bool admits_change(struct filter *filter, const struct pc_change *change,
                          enum pc_subject last_subject) {
    struct pc_sample like = {.time_ns = change->time_ns, .thread = change->thread, .cpu = change->cpu};
    for (size_t i = 0; i < filter->count && filter->criteria[i].asked.subject <= last_subject; i++)
        if (!pc_criterion_admits(&filter->criteria[i], &like))
            return false;
    return true;
}

/** Returns whether to hand the mapping on now. Else it is held back or dropped. */
static bool admit_map(struct filter *filter, const struct pc_change *change) {
    if (!change->thread || !filter->selects_threads)
        return true;
    struct process *process =
        admits_change(filter, change, PC_SUBJECT_PID) ? process_of(filter, change->thread) : NULL;
    if (process && !process->kept)
        PC_VEC_PUSH(&filter->base.arena, &process->maps, *change);
    return process && process->kept;
}

static void on_change(struct pc_stage *stage, const struct pc_change *change) {
    struct filter *filter = PC_TRANSFORM(struct filter, stage);
    bool passes = true;
    if (change->kind == PC_CHANGE_MAP)
        passes = admit_map(filter, change);
    else if (change->kind == PC_CHANGE_SWITCH)
        passes = admits_change(filter, change, PC_SUBJECT_TIME_RANGES);
    else if (change->kind != PC_CHANGE_LOST)
        passes = admits_change(filter, change, PC_SUBJECT_THREAD_NAME);
    if (passes)
        filter->base.next->change(filter->base.next, change);
}

static void on_end_input(struct pc_stage *stage) {
    struct filter *filter = PC_TRANSFORM(struct filter, stage);
    const struct pc_job *job = filter->base.job;
    const char *recorded = pc_job_input(job)->metadata.text[PC_META_CLOCK];
    for (size_t i = 0; i < filter->count; i++) {
        pc_criterion_set_window(&filter->criteria[i]);
        const char *wanted = filter->criteria[i].time_ranges.clock;
        if (recorded && wanted && strcmp(recorded, wanted) != 0)
            pc_fail_at(job->ctx, PC_E_USAGE, PC_NO_OFFSET, "its clock is '%s', but that of %s is '%s'",
                       recorded, job->options->filter_file, wanted);
    }
    filter->base.next->end_input(filter->base.next);
}

static void report(struct pc_transform *base) {
    struct filter *filter = (struct filter *)base;
    for (size_t i = 0; i < filter->count; i++) {
        pc_transform_note_filtered(base, filter->dropped[i], filter->criteria[i].asked.option);
        pc_criterion_warn(&filter->criteria[i]);
    }
}

bool pc_filter_requested(const struct pc_options *options) {
    struct pc_selection selections[PC_MAX_CRITERIA];
    return pc_selections_of(options, selections) != 0;
}

struct pc_transform *pc_filter_create(struct pc_job *job) {
    struct filter *filter = pc_transform_create(job, sizeof *filter);
    if (!filter)
        return NULL;
    struct pc_selection selections[PC_MAX_CRITERIA];
    filter->count = pc_selections_of(job->options, selections);
    for (size_t i = 0; i < filter->count; i++)
        pc_criterion_init(&filter->criteria[i], selections[i], job, &filter->base.arena);
    filter->selects_threads = filter->criteria[0].asked.subject <= PC_SUBJECT_THREAD_NAME;
    filter->base.stage =
        (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    filter->base.report = report;
    return &filter->base;
}
