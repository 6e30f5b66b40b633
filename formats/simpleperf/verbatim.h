// What `perfconv dump` and a copy need to know of simpleperf's own features. Both take the records as they
// are; formats/perfdata/dump and formats/perfdata/copy do the rest.
#pragma once

#include "core/model/format.h"

void pc_simpleperf_walk(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user);
void pc_simpleperf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink);
