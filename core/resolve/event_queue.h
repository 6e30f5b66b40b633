// Carries a reader's events to the resolver in batches, so that the two can run on different threads.
//
// The reading thread copies each event into a ring of batches and takes the fingerprint of each call chain.
// The consumer runs on a second thread if the job has one and the recording is large; else it is called in
// line. The result is the same either way.
#pragma once

#include "core/model/format.h"
#include "core/resolve/raw_stacks.h"

/** An event whose views last as long as its batch. */
struct pc_batched_event {
    struct pc_event event;
    struct pc_fingerprint fingerprint; // Of a sample's callers.
};

/** Runs until the reader ends. `consume` is never called while the reader edits the recording. */
void pc_event_queue_run(struct pc_context *ctx, const struct pc_fingerprint_secret *secret,
                        struct pc_recording_reader *reader,
                        void (*consume)(void *user, const struct pc_batched_event *events, size_t count),
                        void *user);
