// Turns a recording's events into the resolved stream: samples with their thread, their event type and a
// stack of named frames.
//
// It counts first, and names afterwards. One sample after another through all the tables would wait for
// memory at each, and could use only one core. So each step does one kind of work, over a whole segment
// (segment.h), and divides it among the threads:
//
//     1. count     Each thread reads a piece of the input, takes its turn with the reader and the follower
//                  (follower.h), and then counts that batch in its own worker (worker.h).
//     2. name      The distinct addresses become frames, a module on each thread (naming.h).
//     3. edit      The frame rules run over the distinct chains, which are then interned (chains.h).
//     4. merge     Equal stacks and equal samples are found, in shards (stacks.h).
//     5. hand on   The samples, or their sums, go down the stream in their order (hand_on.h).
//
// Which worker gets which batch is left to chance, but no id or order in the profile shows it.
#pragma once

#include "core/model/format.h"
#include "core/symbols/symbolizer.h"

/** Reads the recording to its end, and gives the current input its metadata. */
void pc_resolve(struct pc_feed *feed, struct pc_recording_reader *reader, struct pc_symbolizer *symbolizer);
