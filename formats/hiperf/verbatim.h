// What `perfconv dump` and a copy need to know of hiperf's own features. Both take the records as they are;
// formats/perfdata/dump and formats/perfdata/copy do the rest.
#pragma once

#include "core/model/format.h"

void pc_hiperf_walk(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user);
void pc_hiperf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink);
