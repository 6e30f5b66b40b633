// Joins the halves of an event on a hybrid CPU.
//
// Where cores are of several kinds, perf opens an event once for each kind: `-e cycles` becomes
// cpu_core/cycles/ and cpu_atom/cycles/ (Documentation/intel-hybrid.txt in its source). Either alone is a
// chance part of the profile, so the two are shown as one.
//
// Text may bring the second half only after samples of the first have been handed on. So the first half's row
// stands for both, and is renamed in place when the second turns up. A half that stays alone keeps its name.
#pragma once

#include "core/model/job.h"

struct pc_hybrid {
    struct pc_job *job;
    struct pc_arena *arena;
    pc_u32_vec shown_as;    // By event, for those that have been looked at.
    struct pc_map first_of; // From (name on all cores, PMU or 0 for any) to the first such half.
    struct pc_map named;    // From the name of an event that is no half to that event.
    struct pc_buffer name;
};

void pc_hybrid_init(struct pc_hybrid *hybrid, struct pc_job *job, struct pc_arena *arena);
/** The event under which those samples are shown. A half that --event names stays apart. */
uint32_t pc_hybrid_event(struct pc_hybrid *hybrid, uint32_t event);
/** Whether the event stands for several halves. */
bool pc_hybrid_is_joined(const struct pc_hybrid *hybrid, uint32_t event);
