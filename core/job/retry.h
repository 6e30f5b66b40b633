// Gives up lines, and then names, before a job is given up for lack of memory.
//
// Symbols are read while the samples are, before anyone knows how much memory the profile will need. So a job
// that runs out of memory is run again with less, as long as there is something to give up:
//
//     1. with an empty cache, if earlier jobs may have left more in the binaries than this one needs;
//     2. without lines and inlined calls;
//     3. without any file of symbols.
//
//     do {
//         if (pc_pipeline_begin(&pipeline, workspace))
//             pc_job_convert(&pipeline, inputs, count, output);
//     } while (pc_job_retry(&pipeline, inputs, count, output));
//     return pc_pipeline_end(&pipeline, report_out);
#pragma once

#include "core/job/pipeline.h"

/** If the job is to be run again, ends the pipeline and returns true. That takes inputs that can be read
 * twice, and an output that nobody has seen any of. */
bool pc_job_retry(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                  const struct pc_output *output);
