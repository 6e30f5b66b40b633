// The environment variables and the working folder that perfconv goes by.
//
// They belong to the whole process, where another thread may change them at any time. So a converter copies
// them once, when it is made, and nothing else in the library reads them.
#pragma once

#include "core/base/arena.h"

/** Whatever is not set, or is empty, is NULL. */
struct pc_surroundings {
    char *working_folder;
    char *temporary_folder; // TMPDIR, or the system's.
    char *home;
    char *perf_build_id_folder; // PERF_BUILDID_DIR
    char *debuginfod_urls;
};

/** False if memory is short; it still has to be ended. */
bool pc_surroundings_init(struct pc_surroundings *surroundings);
void pc_surroundings_deinit(struct pc_surroundings *surroundings);
