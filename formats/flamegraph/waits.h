// Tells waiting from running in samples that do not say which they are.
//
// A recording's waits are marked as they are measured, but sums lose that mark, in a pprof and in a diff. It
// can be had back: each running sample is under wall-clock and also under the event that was recorded, while
// a wait is under wall-clock alone. So what a stack and thread have of wall-clock beyond that other event is
// waiting.
#pragma once

#include "core/model/job.h"

struct pc_page_waits {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    bool *is_all_waiting;         // By event.
    uint32_t wall_clock, running; // Events; 0 if there is none.
    struct pc_map with_running;   // The recordings, by side, that have samples of `running`.
    struct pc_map with_marks;     // Likewise, those that mark their waits.
    struct pc_map ids;            // Of `sums`, from 1.
    PC_VEC(struct pc_total) sums; // Of `running`, as far as they have not been matched.
};

/** Returns pc_ok(). */
bool pc_page_waits_init(struct pc_page_waits *waits, const struct pc_profile *profile,
                        struct pc_arena *arena);
/** Is shown every sample first. Does nothing if the profile has no `wall_clock`. */
void pc_page_waits_note(struct pc_page_waits *waits, const struct pc_sample *sample, bool is_base);
/** The part of the sample that is waiting: its `count` and `period`. */
struct pc_total pc_page_waits_take(struct pc_page_waits *waits, const struct pc_sample *sample, bool is_base);
