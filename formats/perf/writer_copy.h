// Copies a perf recording, and keeps the names of its addresses in the folder OUT.symfs.
#pragma once

#include "core/model/format.h"

void pc_perf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink);
