// The stage for --remove-gaps, which drops short runs of incomplete stacks.
//
// A few cut stacks among whole ones tear a stack chart apart. So a thread's run of them is held back. If a
// whole stack ends the run, it was a gap and is dropped. If it grows longer than a gap, it is handed on. The
// rule is that of ReportSample in simpleperf's cmd_report_sample.cpp.
#include "core/transform/completeness.h"
#include "core/transform/stages.h"

struct run {
    pc_held_vec held;
    uint32_t length; // Of `held`, without the copies under wall-clock.
    bool too_long;
};

struct gaps {
    struct pc_transform base;
    struct pc_completeness completeness;
    PC_VEC(struct run) runs;
    struct pc_map run_of_thread; // 1 + index.
    uint64_t dropped;
};

static struct run *run_of(struct gaps *gaps, uint32_t thread) {
    uint64_t key = pc_thread_key(gaps->base.job->profile, thread);
    uint32_t id = pc_map_get(&gaps->run_of_thread, key, 0);
    if (!id && PC_VEC_PUSH(&gaps->base.arena, &gaps->runs, (struct run){0})) {
        id = (uint32_t)gaps->runs.count;
        pc_map_put(&gaps->base.arena, &gaps->run_of_thread, key, 0, id);
    }
    return id ? &gaps->runs.at[id - 1] : NULL;
}

static void end_run(struct gaps *gaps, struct run *run) {
    for (size_t i = 0; i < run->held.count; i++)
        gaps->dropped += pc_transform_discard(&gaps->base, run->held.at[i]);
    run->held.count = run->length = 0;
    run->too_long = false;
}

static void keep_run(struct gaps *gaps, struct run *run) {
    for (size_t i = 0; i < run->held.count; i++)
        pc_transform_release(&gaps->base, run->held.at[i]);
    run->held.count = run->length = 0;
    run->too_long = true;
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct gaps *gaps = PC_TRANSFORM(struct gaps, stage);
    struct run *run = run_of(gaps, sample->thread);
    if (!run)
        return;
    bool holds = false;
    if (sample->flags & PC_SAMPLE_COPY) // It goes the way of the sample that it repeats.
        holds = run->length != 0;
    else if (!pc_sample_is_incomplete(&gaps->completeness, sample) || !sample->time_ns)
        end_run(gaps, run); // Samples without a time are in no order, and so have no gaps.
    else if (run->too_long || run->length == gaps->base.job->options->remove_gaps)
        keep_run(gaps, run);
    else
        holds = ++run->length != 0;
    if (holds) {
        PC_VEC_PUSH(&gaps->base.arena, &run->held, pc_transform_hold(&gaps->base, sample, payload));
        return;
    }
    gaps->base.next->sample(gaps->base.next, sample, payload);
}

static void on_end_input(struct pc_stage *stage) {
    struct gaps *gaps = PC_TRANSFORM(struct gaps, stage);
    for (size_t i = 0; i < gaps->runs.count; i++)
        end_run(gaps, &gaps->runs.at[i]);
    gaps->base.next->end_input(gaps->base.next);
}

static void report(struct pc_transform *base) {
    pc_transform_note_filtered(base, ((struct gaps *)base)->dropped, "--remove-gaps");
}

bool pc_gaps_requested(const struct pc_options *options) {
    return options->remove_gaps != 0;
}

struct pc_transform *pc_gaps_create(struct pc_job *job) {
    struct gaps *gaps = pc_transform_create(job, sizeof *gaps);
    if (!gaps)
        return NULL;
    pc_completeness_init(&gaps->completeness, job->profile, &gaps->base.arena);
    gaps->base.stage.sample = on_sample;
    gaps->base.stage.end_input = on_end_input;
    gaps->base.report = report;
    return &gaps->base;
}
