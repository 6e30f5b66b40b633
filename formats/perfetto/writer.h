// The writer of Perfetto traces.
#pragma once

#include "core/model/format.h"

void pc_perfetto_write(struct pc_job *job, struct pc_sink *sink);
