// Decides which of a merge's inputs take part. Several inputs make a merge, and so does an archive of
// several.
//
// A recording that was uploaded twice counts once. And with `keep_going`, an input that cannot be read is
// left out whole. Samples cannot be taken out of a merge again, so each input is then first read through on
// trial.
#pragma once

#include "core/job/pipeline.h"

/** Opens the next profile that takes part. `*next` is the first input that has not been entered. The report
 * names those that it passes over. False if there is none left, or if the job has failed. */
bool pc_merge_open_next(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                        size_t *next);
