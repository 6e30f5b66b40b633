// Reads metadata from the `# key : value` lines that `--header` prints, in perf (util/header.c) and in
// simpleperf's report_sample.py.
#pragma once

#include "core/model/metadata.h"

void pc_script_read_comment(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes line);
