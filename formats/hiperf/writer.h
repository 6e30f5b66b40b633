// Translates the resolved stream into a hiperf recording.
#pragma once

#include "core/model/format.h"

/** NULL if the context failed. */
struct pc_recording_writer *pc_hiperf_open_writer(struct pc_job *job, struct pc_sink *sink);
