// The kinds of job. Each takes a pipeline that has begun, and leaves any failure in its context.
#pragma once

#include "core/aggregate/collect.h"
#include "core/job/pipeline.h"

/** Converts one input, or merges several. */
void pc_job_convert(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                    struct pc_output *output);
/** Each of the `count` inputs is a run. The first `base_count` are the base's. */
void pc_job_diff(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t base_count,
                 size_t count, struct pc_output *output);
void pc_job_info(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                 struct pc_output *output);
void pc_job_dump(struct pc_pipeline *pipeline, struct pc_input *input, struct pc_output *output);

void pc_job_walk_samples(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                         bool (*visit)(void *user, const struct pc_sample_info *), void *user);
void pc_job_walk_items(struct pc_pipeline *pipeline, struct pc_input *input, pc_item_visitor *visit,
                       void *user);

/* ---- The steps of a conversion ---- */

/** Chooses the format, opens the output, and makes the plan. NULL if the job has failed. */
const struct pc_format *pc_job_begin_conversion(struct pc_pipeline *pipeline, struct pc_output *output);
/** Reads the inputs and writes the output, which is then still to be committed. */
void pc_job_write_inputs(struct pc_pipeline *pipeline, const struct pc_format *target,
                         struct pc_input *const *inputs, size_t count);
/** Reads the inputs into the job's profile, for a `target` that may be NULL. */
void pc_job_collect(struct pc_pipeline *pipeline, const struct pc_format *target,
                    struct pc_input *const *inputs, size_t count);

/* ---- What converting and comparing share ---- */

/** NULL unless the output is a file with a name. */
const char *pc_output_path(const struct pc_output *output);
/** After the last input. It destroys the collector, which may be NULL. */
void pc_job_finish_collecting(struct pc_pipeline *pipeline, struct pc_collector *collector);
