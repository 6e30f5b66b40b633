// INPUT.symfs, the folder of names that lies beside a recording and counts as part of it.
//
// perf.data has no room for names, so a translation writes them into this folder; a user may also make one.
// Two things can go wrong. The recording may have been replaced while the folder stayed, so a folder that
// perfconv wrote is used only for the recording with the same id (symfs_id.h). And the folder may be an
// upload, whose links could point at private files, so no link is followed out of it.
#pragma once

#include "core/model/job.h"

/** The real path of the input's folder; NULL if there is none, or, after a warning, if it must not be used.
 */
const char *pc_input_folder(struct pc_job *job, struct pc_arena *arena, const struct pc_recording *recording,
                            const char *input_path);
/** Whether `path`, which begins with `folder` and has no `..`, exists and stays within it. Warns if a link
 * leads out. */
bool pc_input_folder_confines(struct pc_job *job, const char *folder, const char *path);
