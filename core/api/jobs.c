// The public functions that run a job. Each begins a pipeline, checks the options and guards the output,
// hands the pipeline to core/job, and ends it.
#include "core/job/jobs.h"
#include "core/api/converter.h"
#include "core/api/registry.h"
#include "core/job/detect.h"
#include "core/job/folders.h"
#include "core/job/retry.h"
#include "core/options/check.h"

#include <stdlib.h>

bool pc_converter_begin_job(struct pc_pipeline *pipeline, struct pc_converter *converter) {
    if (!pc_pipeline_begin(pipeline, converter ? &converter->workspace : NULL) || !converter)
        return false;
    struct pc_context *fault = &converter->setter.ctx;
    if (!pc_ok(fault))
        return pc_fail(pipeline->job.ctx, (enum pc_status)atomic_load(&fault->status), "%s", fault->error);
    return pc_options_check(pipeline->job.options, pipeline->job.ctx);
}

static bool writes_recording(const struct pc_options *options, const struct pc_output *output) {
    struct pc_context ignored; // The job itself tells of a format that cannot be chosen.
    pc_context_init(&ignored, NULL);
    const struct pc_format *target = pc_choose_writer(pc_formats, &ignored, options->to, output->name);
    return !target || target->open_writer;
}

bool pc_converter_guard(struct pc_job *job, struct pc_output *output, struct pc_input *const *inputs,
                        size_t count, bool converts) {
    if (!output)
        return true;
    pc_output_reset(output);
    for (size_t i = 0; i < count; i++)
        if (inputs[i])
            pc_output_guard_input(output, job->ctx, inputs[i]);
    const struct pc_option_info *option = NULL;
    const char *path = NULL;
    for (size_t i = 0; (path = pc_options_path_at(job->options, i, &option)); i++)
        pc_output_guard_file(output, job->ctx, path, option);
    if (output->kind == PC_OUTPUT_PATH && !(converts && writes_recording(job->options, output)))
        pc_output_guard_recording(output, job->ctx);
    return pc_ok(job->ctx);
}

enum pc_status pc_converter_convert(struct pc_converter *converter, struct pc_input *const *inputs,
                                    size_t count, struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    do {
        pc_input_vec files = {0};
        if (pc_converter_begin_job(&pipeline, converter) &&
            pc_expand_folders(&pipeline, inputs, count, pipeline.job.options->keep_going, &files) &&
            pc_converter_guard(&pipeline.job, output, files.at, files.count, true))
            pc_job_convert(&pipeline, files.at, files.count, output);
    } while (pc_job_retry(&pipeline, inputs, count, output));
    return pc_pipeline_end(&pipeline, report_out);
}

static void diff(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t base_count,
                 size_t count, struct pc_output *output) {
    pc_input_vec files = {0};
    pc_expand_folders(pipeline, inputs, base_count, false, &files);
    const size_t base_files = files.count;
    if (pc_expand_folders(pipeline, inputs + base_count, count - base_count, false, &files) &&
        pc_converter_guard(&pipeline->job, output, files.at, files.count, false))
        pc_job_diff(pipeline, files.at, base_files, files.count, output);
}

enum pc_status pc_converter_diff_runs(struct pc_converter *converter, struct pc_input *const *base,
                                      size_t base_count, struct pc_input *const *changed,
                                      size_t changed_count, struct pc_output *output,
                                      struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    const size_t count = base_count + changed_count;
    struct pc_input **inputs = (struct pc_input **)calloc(PC_MAX(count, 1), sizeof *inputs);
    for (size_t i = 0; inputs && i < count; i++)
        inputs[i] = i < base_count ? base[i] : changed[i - base_count];
    do {
        if (!pc_converter_begin_job(&pipeline, converter))
            continue;
        if (!inputs)
            pc_fail(pipeline.job.ctx, PC_E_NOMEM, "out of memory");
        else
            diff(&pipeline, inputs, base_count, count, output);
    } while (inputs && pc_job_retry(&pipeline, inputs, count, output));
    free((void *)inputs);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_diff(struct pc_converter *converter, struct pc_input *base,
                                 struct pc_input *changed, struct pc_output *output,
                                 struct pc_report **report_out) {
    return pc_converter_diff_runs(converter, &base, 1, &changed, 1, output, report_out);
}

enum pc_status pc_converter_info(struct pc_converter *converter, struct pc_input *input,
                                 struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    do {
        pc_input_vec files = {0};
        if (pc_converter_begin_job(&pipeline, converter) &&
            pc_expand_folders(&pipeline, &input, 1, true, &files) &&
            pc_converter_guard(&pipeline.job, output, files.at, files.count, false))
            pc_job_info(&pipeline, files.at, files.count, output);
    } while (pc_job_retry(&pipeline, &input, 1, output));
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_dump(struct pc_converter *converter, struct pc_input *input,
                                 struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (pc_converter_begin_job(&pipeline, converter) &&
        pc_converter_guard(&pipeline.job, output, &input, 1, false))
        pc_job_dump(&pipeline, input, output);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_walk_samples(struct pc_converter *converter, struct pc_input *input,
                                         bool (*visit)(void *user, const struct pc_sample_info *), void *user,
                                         struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    pc_input_vec files = {0};
    if (pc_converter_begin_job(&pipeline, converter) &&
        pc_expand_folders(&pipeline, &input, 1, pipeline.job.options->keep_going, &files))
        pc_job_walk_samples(&pipeline, files.at, files.count, visit, user);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_walk_items(struct pc_converter *converter, struct pc_input *input,
                                       bool (*visit)(void *user, const struct pc_item_info *), void *user,
                                       struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (pc_converter_begin_job(&pipeline, converter))
        pc_job_walk_items(&pipeline, input, visit, user);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_convert(const struct pc_options *options, struct pc_input *input, struct pc_output *output,
                          struct pc_report **report_out) {
    struct pc_converter *converter = pc_converter_create(options);
    enum pc_status status = pc_converter_convert(converter, &input, 1, output, report_out);
    pc_converter_destroy(converter);
    return status;
}
