// The numbers of a diff: each function's weight on both sides, and whether chance explains its change.
//
// It chooses the events (compared_events.h), sums each run by function (run_sums.h), and has the changes
// judged (noise.h). What it gives is described in compared.h.
#pragma once

#include "core/aggregate/compared.h"

enum pc_compared_events {
    PC_COMPARE_CHOSEN, // Those that the user names, or the base's main event. The report is told of what does
                       // not compare as it stands.
    PC_COMPARE_EVERY,  // Those, and after them each other event that both sides have. The report is told
                       // nothing.
};

/** Adds a comparison for each event. Fails the context if a side has no samples, and for a gate also if a
 * side lacks an event. */
void pc_compare(struct pc_job *job, enum pc_compared_events which, struct pc_arena *arena,
                pc_comparison_vec *out);
