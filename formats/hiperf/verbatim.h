// hiperf's part in dumping and copying.
#pragma once

#include "core/model/format.h"

void pc_hiperf_walk(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user);
void pc_hiperf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink);
