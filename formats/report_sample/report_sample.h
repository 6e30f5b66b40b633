// The trace that `simpleperf report-sample --protobuf` writes (cmd_report_sample.cpp), and that Android
// Studio, Perfetto and the Firefox Profiler open. It holds single samples whose frames already have names. It
// has no mappings or build ids, and only one name for each thread.
#pragma once

#include "core/model/format.h"

#define PC_REPORT_SAMPLE_MAGIC "SIMPLEPERF"

void pc_report_sample_read(struct pc_feed *feed, struct pc_source *source);
void pc_report_sample_write(struct pc_job *job, struct pc_sink *sink);
