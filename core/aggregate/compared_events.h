// Which events a diff compares.
//
// Those that the user names, or else the base's main event. If the new side lacks that, a table falls back
// to the best event that both have, and last to the shares of each side's own. A gate does not fall back,
// since page faults that stayed the same say nothing about CPU time.
#pragma once

#include "core/aggregate/runs.h"

/** The weight of one event on each side. */
struct pc_event_sums {
    double of[PC_SIDES];
};

struct pc_event_pair {
    uint32_t of[PC_SIDES];
    bool is_like; // They measure the same.
};

typedef PC_VEC(struct pc_event_pair) pc_event_pair_vec;

/** `sums` has an item for each event. Fails the context if a side has no samples, and for a gate also if a
 *  side lacks an event. With `every`, all other events that both sides have follow; without, the report is
 * told of a fallback. */
void pc_choose_compared_events(struct pc_job *job, const struct pc_event_sums *sums, bool every,
                               struct pc_arena *arena, pc_event_pair_vec *out);
