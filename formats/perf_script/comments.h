// The `# key : value` lines that `--header` prints, in perf and in simpleperf's report_sample.py.
#pragma once

#include "core/model/facts.h"

void pc_script_read_comment(struct pc_arena *arena, struct pc_facts *facts, struct pc_bytes line);
