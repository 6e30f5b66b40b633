// perf.data has no room for names, so they go into the folder OUT.symfs: stub ELF files and a kallsyms.
#pragma once

#include "formats/perfdata/write/translation.h"

/** Makes a path one under which perf looks for a file, and which stays inside the folder. */
void pc_perf_adapt_path(struct pc_target_path *target);
/** Writes the folder, and tells the report how to open the recording with it, or that there is no place. */
void pc_perf_write_symfs(struct pc_perfdata_writer *writer);
