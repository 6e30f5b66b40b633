// Writes the profile into the page, for profile.js to read: the whole call tree, in three script elements.
//
// The samples and the tree are long lists of numbers, which are packed into text that is safe in HTML. Names
// and the other small tables are JSON.
#pragma once

#include "core/io/sink.h"
#include "core/model/stream.h"

/** For a difference, the first `base_totals` of the profile's totals are the base's. */
void pc_flamegraph_write_data(struct pc_job *job, bool difference, size_t base_totals, struct pc_sink *sink);
