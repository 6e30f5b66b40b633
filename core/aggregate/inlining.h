// Makes the two sides of a diff agree on whether inlined calls are shown.
//
// A profile made with debug information shows the functions that were inlined. A translated recording, or one
// of a stripped binary, gives their time to the function that they were inlined into. Compared as they are,
// every inlined function would lose what its caller gains. So where only one side has inlined calls in a
// module, they are taken out of its frames.
//
// They stay if the other side has those functions as frames of their own. Folded stacks do, and so does a
// build without optimisation.
#pragma once

#include "core/model/job.h"

/** The first `base_totals` of the profile's totals are the base's. Changes the profile's frames in place. */
void pc_align_inlined_calls(struct pc_job *job, size_t base_totals);
