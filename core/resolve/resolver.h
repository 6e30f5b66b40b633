// Turns a recording's events into the resolved stream: samples with their thread, their event type and a
// stack of named frames.
//
// Two threads share the work where there may be two. The reading thread pulls events from the reader
// (event_queue.h) and takes each call chain's fingerprint (raw_stacks.h). The resolving thread follows the
// threads and mappings (threads.h, address_space.h), and unwinds stack dumps (dumps.h). It lets samples wait
// until it has a group of them, or until something is about to change, and then resolves their stacks
// together (stacks.h). They go down the stream in their order.
#pragma once

#include "core/model/format.h"
#include "core/symbols/symbolizer.h"

/** Reads the recording to its end, and gives the current input its metadata. */
void pc_resolve(struct pc_feed *feed, struct pc_recording_reader *reader, struct pc_symbolizer *symbolizer);
