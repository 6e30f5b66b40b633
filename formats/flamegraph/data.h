// Writes all that the viewer shows as one line of JSON, which viewer/types.d.ts describes.
//
// It holds the whole call tree and every sample, so the page's figures are exact for any choice of event,
// thread and time. Names and small tables are plain JSON, and the long lists of numbers are packed
// (column.h).
#pragma once

#include "core/io/sink.h"
#include "core/model/job.h"

/** Of a difference if the job has `runs`. */
void pc_flamegraph_write_data(struct pc_job *job, struct pc_sink *sink);
