// Translates the resolved stream into a Linux perf recording: a file, or pipe mode if the output is a stream.
//
// perf.data has no room for function names, so they go into a folder beside it (writer_symfs.h). Source files
// named in comments are those of tools/perf/util in Linux.
#pragma once

#include "core/model/format.h"

/** NULL if the context failed. */
struct pc_recording_writer *pc_perf_open_writer(struct pc_job *job, struct pc_sink *sink);
