// Reads Android simpleperf's perf.data.
//
// simpleperf merges the CPUs' buffers while it records, and its tools apply the records in file order, so
// nothing is sorted here. The file holds its own symbols (features.h). This module follows simpleperf's
// ThreadTree where that reads a record differently from the kernel's meaning.
#pragma once

#include "core/model/format.h"

struct pc_recording_reader *pc_simpleperf_open_reader(struct pc_job *job, struct pc_source *source);
