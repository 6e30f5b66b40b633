// The public functions that run a job. Each begins a pipeline, hands it to core/job, and ends it.
#include "core/job/jobs.h"
#include "core/api/converter.h"
#include "core/options/check.h"

static bool begin(struct pc_pipeline *pipeline, struct pc_converter *converter) {
    if (!pc_pipeline_begin(pipeline, converter ? &converter->workspace : NULL) || !converter)
        return false;
    struct pc_context *fault = &converter->setter.ctx;
    if (!pc_ok(fault))
        return pc_fail(pipeline->job.ctx, (enum pc_status)atomic_load(&fault->status), "%s", fault->error);
    return pc_options_check(pipeline->job.options, pipeline->job.ctx);
}

enum pc_status pc_converter_convert(struct pc_converter *converter, struct pc_input *const *inputs,
                                    size_t count, struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (begin(&pipeline, converter))
        pc_job_convert(&pipeline, inputs, count, output);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_diff(struct pc_converter *converter, struct pc_input *base,
                                 struct pc_input *changed, struct pc_output *output,
                                 struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (begin(&pipeline, converter))
        pc_job_diff(&pipeline, base, changed, output);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_info(struct pc_converter *converter, struct pc_input *input,
                                 struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (begin(&pipeline, converter))
        pc_job_info(&pipeline, input, output);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_dump(struct pc_converter *converter, struct pc_input *input,
                                 struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (begin(&pipeline, converter))
        pc_job_dump(&pipeline, input, output);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_walk_samples(struct pc_converter *converter, struct pc_input *input,
                                         bool (*visit)(void *user, const struct pc_sample_info *), void *user,
                                         struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (begin(&pipeline, converter))
        pc_job_walk_samples(&pipeline, input, visit, user);
    return pc_pipeline_end(&pipeline, report_out);
}

enum pc_status pc_converter_walk_items(struct pc_converter *converter, struct pc_input *input,
                                       bool (*visit)(void *user, const struct pc_item_info *), void *user,
                                       struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    if (begin(&pipeline, converter))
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
