// Turns a recording's events into the resolved stream: samples with their thread, their event type and a
// stack of named frames.
//
// Two threads share the work where there may be two. The reading thread pulls events from the reader
// (event_queue.h) and gives each distinct call chain an id (raw_stacks.h). The resolving thread follows the
// threads and mappings (threads.h, address_space.h), unwinds stack dumps (dumps.h), and looks up only those
// chains that it has not met since their process's mappings last changed (stacks.h).
#pragma once

#include "core/model/format.h"
#include "core/symbols/symbolizer.h"

/** Reads the recording to its end, and gives the current input its metadata. */
void pc_resolve(struct pc_feed *feed, struct pc_recording_reader *reader, struct pc_symbolizer *symbolizer);
