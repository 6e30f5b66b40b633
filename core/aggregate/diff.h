// `perfconv diff`: what changed between two inputs.
//
// Both are collected into one profile. The first `base_totals` of its totals are the base's, and the rest are
// the new side's. comparison.h works out the numbers, gate.h judges them, and this writes them as a table.
#pragma once

#include "core/io/sink.h"
#include "core/model/stream.h"

/** Comes first, whatever is written. It makes the sides agree on inlined calls, sets the report's
 *  `worst_regression`, and judges the gate if the options have one. */
void pc_diff_judge(struct pc_job *job, size_t base_totals);
/** The functions that gained and lost most, as text or, with `options->json`, as JSON. It compares the
 *  base's main event, or each of `options->events`. */
void pc_diff_write_table(struct pc_job *job, size_t base_totals, struct pc_sink *sink);
