// Writes pprof's protobuf, always gzipped. docs/formats/pprof.md says what goes where.
#pragma once

#include "core/model/format.h"

void pc_pprof_write(struct pc_job *job, struct pc_sink *sink);
/** As `pprof -diff_base` makes it: the base's samples are negative, and labelled as the base's. */
void pc_pprof_write_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink);
