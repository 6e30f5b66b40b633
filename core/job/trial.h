// Reads an input through once before the job proper, to learn something that has to be known beforehand.
#pragma once

#include "core/job/pipeline.h"

/** Whether the open input can be read at all. If not, the context says why. The job's report and profile stay
 * as they were, and the input is rewound. */
bool pc_trial_read(struct pc_pipeline *pipeline);

/** Whether --where selects the open input, or some of the recordings in it. It reads no more than it takes to
 * tell, and rewinds the input. False also if the context failed. */
bool pc_trial_is_selected(struct pc_pipeline *pipeline);

/** For a copy, which takes the records as they are and so meets no frame: fills the job's profile with the
 * frames of the open input and their names, but with no stack or sample. The input is rewound. */
void pc_trial_find_names(struct pc_pipeline *pipeline);
