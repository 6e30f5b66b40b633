// Judges whether a recording can be trusted, and says how to record it better (docs/health.md).
//
// A finding that is raised too readily teaches people to ignore them all. So each is judged on the event that
// carries the profile, and needs a share of it that would change what a person concludes.
#pragma once

#include "core/transform/vitals.h"

/** When the job's current input has been read and its reader closed. `vitals` is NULL for a plain copy. */
void pc_find_in_input(struct pc_job *job, struct pc_vitals *vitals);
/** After the last input. Also weighs the modules without names. */
void pc_find_in_job(struct pc_job *job, struct pc_vitals *vitals);
