// The text that `perf script` and simpleperf's report_sample.py print.
#pragma once

#include "core/model/format.h"

enum pc_match pc_perf_script_probe(struct pc_bytes head);
void pc_perf_script_read(struct pc_feed *feed, struct pc_source *source);
void pc_perf_script_write(struct pc_job *job, struct pc_sink *sink);
