// Turns the sites that the workers have counted into frames of the profile.
//
// The sites of all workers are sorted by mapping and offset. That merges those that several workers have met,
// gives them an order that no thread has a part in, and lets the symbolizer walk through each table of
// symbols from end to end.
#pragma once

#include "core/resolve/worker.h"
#include "core/unwind/call_sites.h"

/** Sets the `frames` and `leaves` of each worker. `call_sites` carries over from one segment to the next. */
void pc_name_sites(struct pc_segment *segment, struct pc_symbolizer *symbolizer,
                   enum pc_call_site *call_sites);
