// Turns a recording's events into the resolved stream.
#pragma once

#include "core/model/format.h"
#include "core/symbols/symbolizer.h"

/** Reads the recording to its end, and gives the current origin its metadata. */
void pc_resolve(struct pc_feed *feed, struct pc_recording_reader *reader, struct pc_symbolizer *symbolizer);
