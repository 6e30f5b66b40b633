// What changed between two inputs that were collected into one profile: the first `base_totals` of its
// totals are the base's, and the rest the changed one's. Functions are matched by name.
#pragma once

#include "core/io/sink.h"
#include "core/model/stream.h"

/** The functions that gained and lost most, as text or, with `options->json`, as JSON. It compares the
 *  profile's main event, or each of `options->events`. */
void pc_diff_write_table(struct pc_job *job, size_t base_totals, struct pc_sink *sink);
/** Sets the report's `worst_regression`, over the same events. */
void pc_diff_judge(struct pc_job *job, size_t base_totals);
