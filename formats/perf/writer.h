// Translates the resolved stream into a perf recording.
#pragma once

#include "core/model/format.h"

/** NULL if the context failed. */
struct pc_recording_writer *pc_perf_open_writer(struct pc_job *job, struct pc_sink *sink);
