// Pulls a reader's events into batches, and has them consumed: on a second thread if there may be one,
// so that reading and unpacking overlap with resolving.
#pragma once

#include "core/model/format.h"

/** An event whose views last as long as its batch. */
struct pc_batched_event {
    struct pc_event event;
    uint64_t callers_hash; // Of a sample.
};

/** Runs until the reader ends. `consume` is never called while the reader edits the recording. */
void pc_pump(struct pc_context *ctx, struct pc_recording_reader *reader,
             void (*consume)(void *user, const struct pc_batched_event *events, size_t count), void *user);
