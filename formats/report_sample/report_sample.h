// What `simpleperf report-sample --protobuf` writes, and Android Studio opens.
#pragma once

#include "core/model/format.h"

#define PC_REPORT_SAMPLE_MAGIC "SIMPLEPERF"

void pc_report_sample_read(struct pc_feed *feed, struct pc_source *source);
void pc_report_sample_write(struct pc_job *job, struct pc_sink *sink);
