// Gives a translation into perf its folder of names (writer_folder.h), and paths under which perf finds them.
#pragma once

#include "formats/perfdata/write/translation.h"

/** Makes a path one under which perf looks for a file, and which stays inside the folder. */
void pc_perf_adapt_path(struct pc_target_path *target);
/** Writes the folder, and tells the report how to open the recording with it, or that there is no place. */
void pc_perf_write_symfs(struct pc_perfdata_writer *writer);
/** In pipe mode: gives the recording the id of an empty folder, so that if it is saved where an earlier
 *  output was, it does not get that one's names. */
void pc_perf_write_lack_of_symfs(struct pc_perfdata_writer *writer);
