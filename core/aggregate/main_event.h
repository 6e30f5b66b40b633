// Chooses the event that carries a profile: the one that views open on, and that `diff` compares.
//
// A recording may hold page faults, tracepoints and counters beside the event that says where the time went.
// People want that one first, whatever order the recorder listed them in.
#pragma once

#include "core/model/profile.h"

struct pc_event_usage {
    bool has_samples;
    bool is_in_all_inputs; // Of those that have any samples.
    uint64_t samples;
};

/** `usage` has an item for each of the profile's events. The profile's `main_event`, which a reader may have
 *  set, is preferred. Returns 0 only if the profile has no events. */
uint32_t pc_choose_main_event(const struct pc_profile *profile, const struct pc_event_usage *usage,
                              struct pc_arena *scratch);
/** Whether the event's weights include time that threads spent waiting. */
bool pc_event_includes_waits(const struct pc_profile *profile, uint32_t event);
