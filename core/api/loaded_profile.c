// The public handle that is read once and used many times.
//
// It has two parts: the inputs, held so that they can be read again, and a reading of them for viewers. A job
// takes the reading if that is just what it would have read itself, and else goes back to the inputs. So the
// reading only ever saves time, and where it does not fit in memory the handle does without.
#include "core/api/converter.h"
#include "core/api/sample_iterator.h"
#include "core/job/held_inputs.h"
#include "core/job/jobs.h"
#include "core/job/reading_tables.h"
#include "core/job/retry.h"
#include "core/model/report_copy.h"

#include <stdlib.h>

struct pc_loaded_profile {
    struct pc_held_inputs held;
    struct pc_reading *reading; // May be NULL.
};

/** Stands for the output of a job that has none. */
static const struct pc_output no_output = {.kind = PC_OUTPUT_MEMORY, .name = "memory"};

static bool begin(struct pc_pipeline *pipeline, struct pc_converter *converter,
                  const struct pc_loaded_profile *profile) {
    const bool has_begun = pc_converter_begin_job(pipeline, converter);
    if (has_begun && !profile)
        pc_fail(pipeline->job.ctx, PC_E_USAGE, "there is no profile");
    return has_begun && profile;
}

static bool retry(struct pc_pipeline *pipeline, const struct pc_loaded_profile *profile,
                  const struct pc_output *output) {
    return profile && pc_job_retry(pipeline, profile->held.inputs.at, profile->held.inputs.count, output);
}

/** A reading for the job's options, of which the caller is an owner. NULL if the job has failed. */
static struct pc_reading *reading_for(struct pc_pipeline *p, struct pc_loaded_profile *profile) {
    struct pc_job *job = &p->job;
    struct pc_reading *reading = NULL;
    pc_pipeline_plan(p, (struct pc_needs){0});
    if (pc_reading_suits(profile->reading, p)) {
        reading = pc_reading_retain(profile->reading);
        pc_reading_report(reading, p);
    } else if (pc_held_inputs_begin(&profile->held, job)) {
        reading = pc_reading_create(p, profile->held.inputs.at, profile->held.inputs.count);
    }
    job->report->samples.written = job->report->samples.read - job->report->samples.dropped;
    pc_report_enforce_strict(job->report, job->ctx);
    if (pc_ok(job->ctx))
        return reading;
    pc_reading_destroy(reading);
    return NULL;
}

/* ---- Reading ---- */

static bool ran_out_of_budget(const struct pc_context *ctx) {
    return atomic_load(&ctx->status) == PC_E_LIMIT && atomic_load(&ctx->passed_budget);
}

/** Reads the inputs through as a conversion would, for the report. */
static void read_without_keeping(struct pc_pipeline *p, struct pc_converter *converter,
                                 struct pc_loaded_profile *profile) {
    do {
        if (!pc_converter_begin_job(p, converter) || !pc_held_inputs_begin(&profile->held, &p->job))
            continue;
        pc_pipeline_plan(p, (struct pc_needs){0});
        pc_job_collect(p, NULL, profile->held.inputs.at, profile->held.inputs.count);
    } while (retry(p, profile, &no_output));
}

enum pc_status pc_converter_read(struct pc_converter *converter, struct pc_input *const *inputs, size_t count,
                                 struct pc_loaded_profile **profile_out, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    struct pc_loaded_profile *profile = calloc(1, sizeof *profile);
    const bool has_begun = pc_converter_begin_job(&pipeline, converter);
    if (has_begun && !profile) {
        pc_fail(pipeline.job.ctx, PC_E_NOMEM, "out of memory");
    } else if (has_begun && pc_held_inputs_init(&profile->held, &pipeline, inputs, count)) {
        pc_report_clear(pipeline.job.report); // The held inputs have all of it.
        profile->reading = reading_for(&pipeline, profile);
        if (ran_out_of_budget(pipeline.job.ctx)) {
            pc_pipeline_end(&pipeline, NULL);
            read_without_keeping(&pipeline, converter, profile);
        }
    }
    const enum pc_status status = pc_pipeline_end(&pipeline, report_out);
    *profile_out = status == PC_OK ? profile : NULL;
    if (status != PC_OK)
        pc_loaded_profile_destroy(profile);
    return status;
}

void pc_loaded_profile_destroy(struct pc_loaded_profile *profile) {
    if (!profile)
        return;
    pc_reading_destroy(profile->reading);
    pc_held_inputs_deinit(&profile->held);
    free(profile);
}

/* ---- Writing ---- */

static void write_as(struct pc_pipeline *p, const struct pc_format *target,
                     struct pc_loaded_profile *profile) {
    if (!target->open_writer && pc_reading_suits(profile->reading, p))
        pc_reading_write(profile->reading, p, target->write);
    else if (pc_held_inputs_begin(&profile->held, &p->job))
        pc_job_write_inputs(p, target, profile->held.inputs.at, profile->held.inputs.count);
    pc_pipeline_commit(p);
}

enum pc_status pc_converter_write(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                  struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    do {
        if (!begin(&pipeline, converter, profile) ||
            !pc_converter_guard(&pipeline.job, output, NULL, 0, true) ||
            !pc_held_inputs_guard(&profile->held, output, pipeline.job.ctx))
            continue;
        const struct pc_format *target = pc_job_begin_conversion(&pipeline, output);
        if (target)
            write_as(&pipeline, target, profile);
    } while (retry(&pipeline, profile, output));
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_compare(struct pc_converter *converter, struct pc_loaded_profile *base,
                                    struct pc_loaded_profile *changed, struct pc_output *output,
                                    struct pc_report **report_out) {
    struct pc_loaded_profile *const sides[] = {base, changed};
    struct pc_pipeline pipeline;
    do {
        if (!begin(&pipeline, converter, changed ? base : NULL) ||
            !pc_converter_guard(&pipeline.job, output, NULL, 0, false))
            continue;
        pc_input_vec inputs = {0};
        for (size_t side = 0; side < PC_COUNT(sides); side++) {
            struct pc_held_inputs *held = &sides[side]->held;
            pc_held_inputs_guard(held, output, pipeline.job.ctx);
            pc_held_inputs_begin(held, &pipeline.job);
            for (size_t i = 0; i < held->inputs.count; i++)
                PC_VEC_PUSH(&pipeline.job.profile->arena, &inputs, held->inputs.at[i]);
        }
        if (pc_ok(pipeline.job.ctx))
            pc_job_diff(&pipeline, inputs.at, base->held.inputs.count, inputs.count, output);
    } while (changed && retry(&pipeline, base, output));
    return pc_pipeline_end(&pipeline, report_out);
}

/* ---- Samples and tables ---- */

enum pc_status pc_converter_samples(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                    struct pc_sample_iterator **samples_out, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    *samples_out = NULL;
    do {
        struct pc_reading *reading =
            begin(&pipeline, converter, profile) ? reading_for(&pipeline, profile) : NULL;
        if (reading)
            *samples_out = pc_sample_iterator_create(pipeline.job.ctx, reading);
        pc_reading_destroy(reading);
    } while (retry(&pipeline, profile, &no_output));
    return pc_pipeline_end(&pipeline, report_out);
}

/** The format `top` fills the table with the cells that it would write as CSV. */
static void fill_top(struct pc_pipeline *p, struct pc_loaded_profile *profile, struct pc_data_table *table) {
    const struct pc_options *given = p->job.options;
    struct pc_options options = *given;
    struct pc_output output = no_output;
    options.to = "top";
    options.csv = true;
    options.json = options.markdown = false;
    p->job.options = &options;
    const struct pc_format *target = pc_job_begin_conversion(p, &output);
    if (target) {
        p->sink->table = table;
        write_as(p, target, profile);
    }
    pc_transforms_destroy(p->transforms); // A failure may have left these, and they refer to what ends here.
    pc_sink_close(p->sink);
    p->transforms = NULL;
    p->sink = NULL;
    p->job.options = given;
    free(output.memory);
}

static void fill(struct pc_pipeline *p, struct pc_loaded_profile *profile, const char *name,
                 struct pc_data_table *table) {
    const struct pc_reading_table *kind = pc_reading_table_named(name);
    struct pc_reading *reading = kind ? reading_for(p, profile) : NULL;
    if (reading)
        pc_reading_fill_table(reading, kind, table);
    else if (strcmp(name, "top") == 0)
        fill_top(p, profile, table);
    else if (!kind)
        pc_fail(p->job.ctx, PC_E_USAGE,
                "there is no table '%.64s'; there are samples, stacks, frames, threads, events and top",
                name);
    pc_reading_destroy(reading);
}

enum pc_status pc_converter_table(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                  const char *name, struct pc_data_table **table_out,
                                  struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    *table_out = NULL;
    do {
        struct pc_data_table *table =
            begin(&pipeline, converter, profile) ? pc_data_table_create(pipeline.job.ctx) : NULL;
        if (!table)
            continue;
        fill(&pipeline, profile, name ? name : "", table);
        if (pc_ok(pipeline.job.ctx))
            pc_data_table_finish(*table_out = table);
        else
            pc_data_table_destroy(table);
    } while (retry(&pipeline, profile, &no_output));
    return pc_pipeline_end(&pipeline, report_out);
}
