// Pulls a reader's events into batches, and has them consumed: on a second thread if there may be one,
// so that reading, unpacking and finding raw_stacks overlap with resolving.
#pragma once

#include "core/model/format.h"
#include "core/resolve/raw_stacks.h"

/** An event whose views last as long as its batch. */
struct pc_batched_event {
    struct pc_event event;
    struct pc_raw_stack_id raw_id; // Of a sample with a stack and no registers; else its id is 0.
};

/** Runs until the reader ends. `consume` is never called while the reader edits the recording. */
void pc_event_queue_run(struct pc_raw_stacks *raw_stacks, struct pc_recording_reader *reader,
                        void (*consume)(void *user, const struct pc_batched_event *events, size_t count),
                        void *user);
