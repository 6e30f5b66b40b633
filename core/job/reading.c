#include "core/job/reading.h"

#include "core/job/jobs.h"
#include "core/job/merge.h"
#include "core/job/selection.h"
#include "core/model/report_copy.h"
#include "core/options/table.h"

enum { SAMPLES_BETWEEN_POLLS = 1 << 16 };

/* ---- Keeping ---- */

static void keep_sample(struct pc_stage *stage, const struct pc_sample *sample,
                        const struct pc_sample_payload *payload) {
    struct pc_reading *reading = PC_OUTER(stage, struct pc_reading, stage);
    reading->has_raw_data |= payload && payload->raw.size;
    PC_VEC_PUSH(&reading->arena, &reading->samples, *sample);
}

static void keep_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_reading *reading = PC_OUTER(stage, struct pc_reading, stage);
    if (change->kind == PC_CHANGE_SWITCH) // A collector has no use for the others.
        PC_VEC_PUSH(&reading->arena, &reading->switches, *change);
}

static void keep_end(struct pc_stage *stage) {
    struct pc_reading *reading = PC_OUTER(stage, struct pc_reading, stage);
    PC_VEC_PUSH(&reading->arena, &reading->input_ends, reading->samples.count);
}

/** Takes the job's profile, and all memory off the job's budget. */
static void detach(struct pc_reading *reading, struct pc_job *job) {
    reading->profile = job->profile;
    job->profile = NULL;
    for (size_t i = 0; i < reading->profile->events.count; i++) // A filter may have taken their samples.
        reading->has_raw_data |= reading->profile->events.at[i].counter.tracepoint_format != NULL;
    pc_context_init(&reading->memory, &job->ctx->limits);
    reading->memory.seed = job->ctx->seed;
    pc_arena_move(&reading->profile->arena, &reading->memory);
    pc_arena_move(&reading->arena, &reading->memory);
}

struct pc_reading *pc_reading_create(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count) {
    struct pc_job *job = &p->job;
    struct pc_reading *reading = pc_arena_create(job->ctx, sizeof *reading);
    if (!reading)
        return NULL;
    atomic_init(&reading->owners, 1);
    reading->stage = (struct pc_stage){.sample = keep_sample, .change = keep_change, .end_input = keep_end};
    reading->options.arena = &reading->arena;
    reading->only_recordings = true;
    pc_options_describe_reading(job->options, &reading->options);
    pc_pipeline_plan(p, (struct pc_needs){0});
    for (size_t next = 0; pc_merge_open_next(p, inputs, count, &next);) {
        reading->only_recordings &= p->format->open_reader != NULL;
        pc_pipeline_read(p, &reading->stage);
        pc_pipeline_close_input(p, false);
    }
    pc_pipeline_end_inputs(p);
    reading->plan = job->plan;
    reading->is_merge = job->merging;
    reading->report = pc_report_create();
    if (!reading->report || !pc_report_add(reading->report, job->report))
        pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
    if (!pc_ok(job->ctx)) {
        pc_reading_destroy(reading);
        return NULL;
    }
    pc_profile_trim(job->profile);
    detach(reading, job);
    return reading;
}

struct pc_reading *pc_reading_retain(struct pc_reading *reading) {
    atomic_fetch_add(&reading->owners, 1);
    return reading;
}

void pc_reading_destroy(struct pc_reading *reading) {
    if (!reading || atomic_fetch_sub(&reading->owners, 1) != 1)
        return;
    pc_profile_destroy(reading->profile);
    pc_report_destroy(reading->report);
    struct pc_context memory; // The reading's own is freed along with it.
    pc_context_init(&memory, NULL);
    pc_arena_move(&reading->arena, &memory);
    pc_arena_destroy(reading);
}

/* ---- Using ---- */

/** Clears what nothing before the collector has asked of the plan. Whatever else differs, and so any field
 *  that the plan may gain, has the inputs read again. */
static struct pc_plan as_readers_see(const struct pc_reading *reading, struct pc_plan plan) {
    plan.one_event = false;
    if (reading->only_recordings) // Some readers of profile formats go by these, but the resolver does not.
        plan.keeps_timeline = plan.keeps_pprof_fields = false;
    if (!reading->has_raw_data)
        plan.shows_tracepoint_fields = false;
    return plan;
}

bool pc_reading_suits(const struct pc_reading *reading, struct pc_pipeline *p) {
    if (!reading || (p->needs.digests && !reading->is_merge))
        return false;
    const struct pc_plan plans[] = {as_readers_see(reading, reading->plan),
                                    as_readers_see(reading, p->job.plan)};
    struct pc_arena scratch = {.ctx = p->job.ctx};
    struct pc_buffer options = {.arena = &scratch};
    pc_options_describe_reading(p->job.options, &options);
    const bool suits = memcmp(&plans[0], &plans[1], sizeof *plans) == 0 &&
                       pc_bytes_equal(pc_buffer_view(&options), pc_buffer_view(&reading->options));
    pc_arena_release(&scratch);
    return suits && pc_ok(p->job.ctx);
}

void pc_reading_report(const struct pc_reading *reading, struct pc_pipeline *p) {
    pc_selection_destroy(p->selection); // It has seen no input, and would say so.
    p->selection = NULL;
    p->job.merging = reading->is_merge;
    if (!pc_report_add(p->job.report, reading->report))
        pc_fail(p->job.ctx, PC_E_NOMEM, "out of memory");
}

static void play(const struct pc_reading *reading, struct pc_context *ctx, struct pc_stage *stage) {
    for (size_t i = 0; i < reading->switches.count; i++)
        stage->change(stage, &reading->switches.at[i]);
    for (size_t input = 0, next = 0; input < reading->input_ends.count; input++) {
        for (; next < reading->input_ends.at[input]; next++) {
            if (next % SAMPLES_BETWEEN_POLLS == 0 && !pc_poll(ctx))
                return;
            stage->sample(stage, &reading->samples.at[next], NULL);
        }
        stage->end_input(stage);
    }
}

void pc_reading_write(const struct pc_reading *reading, struct pc_pipeline *p,
                      void (*write)(struct pc_job *job, struct pc_sink *sink)) {
    struct pc_job *job = &p->job;
    const uint64_t own_seed = job->ctx->seed;
    job->ctx->seed = reading->memory.seed;
    pc_reading_report(reading, p);
    struct pc_profile *copy = pc_profile_copy(job->ctx, reading->profile);
    if (copy) {
        pc_profile_destroy(job->profile);
        job->profile = copy;
    }
    struct pc_collector *collector = copy ? pc_collector_create(job) : NULL;
    if (collector)
        play(reading, job->ctx, pc_collector_stage(collector));
    pc_job_finish_collecting(p, collector);
    if (pc_ok(job->ctx))
        write(job, p->sink);
    job->ctx->seed = own_seed;
}
