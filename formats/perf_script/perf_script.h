// The text that `perf script` and simpleperf's report_sample.py print. A sample is a header, its frames from
// the leaf to the root, and an empty line:
//
//     player 4100/4107 [002] 812.000250:     250000 cpu-clock:
//                 1f40 fill_buffer+0x20 (/opt/player)
//                 1a00 main+0x31 (/opt/player)
//
// Without a call chain it is one line, with its frame at the end. docs/formats/text.md has the rules.
#pragma once

#include "core/model/format.h"

enum pc_match pc_perf_script_probe(struct pc_bytes head);
void pc_perf_script_read(struct pc_feed *feed, struct pc_source *source);
void pc_perf_script_write(struct pc_job *job, struct pc_sink *sink);
