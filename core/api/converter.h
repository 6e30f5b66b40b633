// The inside of the public converter handle.
#pragma once

#include "core/job/pipeline.h"
#include "core/options/setter.h"

struct pc_converter {
    struct pc_workspace workspace;
    struct pc_option_setter setter; // Of the workspace's options.
};

/** Begins a pipeline and checks the options. `converter` may be NULL. pc_pipeline_end() ends it either way.
 */
bool pc_converter_begin_job(struct pc_pipeline *pipeline, struct pc_converter *converter);
/** Shows the output all that the job will read. A handle that is NULL is left for the job to tell of. */
bool pc_converter_guard(struct pc_job *job, struct pc_output *output, struct pc_input *const *inputs,
                        size_t count, bool converts);
