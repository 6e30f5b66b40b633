// Reads Linux perf's perf.data: a file, a pipe or a directory.
//
// perf's records apply in time order, which is not the order in the file. So each goes through these steps:
//
//     records.h    in file order, unpacked
//     order.h      sorted by time; perf's own records have none, and go to metadata.h at once
//     deferred.h   joined to its user call chain, if that comes later
//     samples.h    made into events; the kernel's other records go to events.h
#pragma once

#include "core/model/format.h"

struct pc_recording_reader *pc_perf_open_reader(struct pc_job *job, struct pc_source *source);
