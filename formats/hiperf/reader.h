// Reads OpenHarmony hiperf's perf.data.
//
// Only hiperf's samples have a time, so its records apply in file order. The file holds its own symbols
// (features.h), and its stacks may be in a table (stack_table.h). hiperf's tools read mappings, names and
// chains in their own way, and this module follows them.
#pragma once

#include "core/model/format.h"

struct pc_recording_reader *pc_hiperf_open_reader(struct pc_job *job, struct pc_source *source);
