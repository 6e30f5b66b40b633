// `diff --fail-above`: decides whether the new side is slower than the base.
//
// A program gets slower in three ways: one function does, the many callees of one function each do a little,
// or everything does. So the gate looks at each function alone, at each with its callees, and at the total.
// Growth is measured in percent of the base's total, or with `normalize` in points of share.
//
// A gate that passes because it saw nothing is worse than none. So it refuses to judge a side that has too
// few samples or names, and when it passes it says how small a growth it could have seen.
#pragma once

#include "core/aggregate/comparison.h"

/** The largest growth beyond noise; or 0. */
double pc_worst_regression(const pc_comparison_vec *comparisons);
/** Sets the report's `gate` and `gate_message`, or fails the context if the gate cannot judge. If it
 *  only lacks the names of a damaged input, it sets neither, and the job ends as damaged. */
void pc_gate_judge(struct pc_job *job, const pc_comparison_vec *comparisons, struct pc_arena *scratch);

/** Appends the function's label, and its module if another module has a function of that name. */
void pc_describe_function(const struct pc_profile *profile, const struct pc_identity *function,
                          struct pc_buffer *out);
