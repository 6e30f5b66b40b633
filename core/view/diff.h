// `perfconv diff`: what changed between two sides, whose runs have been collected into one profile.
//
// core/aggregate works out the numbers (comparison.h) and the verdict (gate.h). This puts them into the
// report, and diff_table.h writes them as a table.
#pragma once

#include "core/aggregate/compared.h"

/** Comes first, whatever is written. It makes the sides agree on inlined calls, compares them into `out`,
 * sets the report's `worst_regression`, and judges the gate if the options have one. */
void pc_diff_judge(struct pc_job *job, struct pc_arena *arena, pc_comparison_vec *out);
