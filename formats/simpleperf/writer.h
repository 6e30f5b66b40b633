// Translates the resolved stream into a simpleperf recording, which stores its function names in itself.
//
// Source files named in comments are those of system/extras/simpleperf in Android.
#pragma once

#include "core/model/format.h"

/** NULL if the context failed. */
struct pc_recording_writer *pc_simpleperf_open_writer(struct pc_job *job, struct pc_sink *sink);
