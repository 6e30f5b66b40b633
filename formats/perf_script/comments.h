// Reads metadata from the `# key : value` lines that `--header` prints, in perf (util/header.c) and in
// simpleperf's report_sample.py.
#pragma once

#include "core/model/metadata.h"

/** For the "reference time" of `perf record -k`: what to add to a sample's time, modulo 2^64, for the time
 * since 1970. Any other line gives 0. */
uint64_t pc_script_wall_offset_ns(struct pc_bytes line);
void pc_script_read_comment(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes line);
