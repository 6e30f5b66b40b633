// `diff --fail-above`: decides whether the new side is slower than the base, by what growth.h finds.
//
// A gate that passes because it saw nothing is worse than none. So it refuses to judge a side that has too
// few samples or names.
#pragma once

#include "core/aggregate/compared.h"

/** Sets the report's `gate`, or fails the context if the gate cannot judge. If it only lacks the names of a
 *  damaged input, it does neither, and the job ends as damaged. */
void pc_gate_judge(struct pc_job *job, const pc_comparison_vec *comparisons);
/** The one that grew most, if that is by more than `threshold`; else NULL. */
const struct pc_comparison *pc_failing_event(const pc_comparison_vec *comparisons, double threshold);
