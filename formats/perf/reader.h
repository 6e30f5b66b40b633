#pragma once

#include "core/model/format.h"

struct pc_recording_reader *pc_perf_open_reader(struct pc_job *job, struct pc_source *source);
