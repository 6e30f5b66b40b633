// Follows a recording's events in their order, and does only what depends on that order.
//
// It keeps track of threads and their names, tells the symbolizer of mappings, and lists the changes to
// address spaces. A sample gets its thread and event type, and goes into a batch with its addresses
// untouched.
#pragma once

#include "core/resolve/batch.h"
#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"

struct pc_follower {
    struct pc_arena *arena;
    struct pc_job *job;
    const struct pc_recording *recording;
    struct pc_symbolizer *symbolizer;
    struct pc_segment *segment;
    struct pc_batch *batch; // That samples go into. The caller sets it.

    uint32_t generation; // Of the recording.
    PC_VEC(struct pc_known_attr) attrs;
    struct pc_threads threads;
    const struct pc_process *first_sampled;
    bool has_first_time; // The symbolizer has been told it.
    PC_VEC(struct pc_space_change) space_changes;
    struct pc_buffer counters;
};

void pc_follower_init(struct pc_follower *follower, struct pc_arena *arena,
                      const struct pc_recording *recording, struct pc_symbolizer *symbolizer,
                      struct pc_segment *segment);
/** The segment may end meanwhile, if the symbolizer announces a change. */
void pc_follow(struct pc_follower *follower, const struct pc_event *event);
/** Takes in what the recording says now. The segment is empty. */
void pc_follower_catch_up(struct pc_follower *follower);
