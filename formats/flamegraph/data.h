// The profile as the page's script reads it (profile.js): the whole call tree, in three script elements.
#pragma once

#include "core/io/sink.h"
#include "core/model/stream.h"

/** For a difference, the first `base_totals` of the profile's totals are the base's. */
void pc_flamegraph_write_data(struct pc_job *job, bool difference, size_t base_totals, struct pc_sink *sink);
