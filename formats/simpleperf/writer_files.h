// The symbols of a simpleperf recording: FILE2, or FILE for readers from before 2021.
#pragma once

#include "formats/perfdata/write/writer.h"

void pc_simpleperf_spell(struct pc_target_file *spelling);
/** Returns whether the kernel has symbols. */
bool pc_simpleperf_write_files(struct pc_perfdata_writer *writer);
