#include "core/model/surroundings.h"

#include "core/os/system.h"

#include <stdlib.h>

bool pc_surroundings_init(struct pc_surroundings *surroundings) {
    *surroundings = (struct pc_surroundings){.working_folder = pc_os_working_folder()};
    if (!pc_os_copy_variable("TMPDIR", &surroundings->temporary_folder))
        return false;
    if (!surroundings->temporary_folder)
        surroundings->temporary_folder = pc_os_temporary_folder();
    return pc_os_copy_variable("HOME", &surroundings->home) &&
           pc_os_copy_variable("PERF_BUILDID_DIR", &surroundings->perf_build_id_folder) &&
           pc_os_copy_variable("DEBUGINFOD_URLS", &surroundings->debuginfod_urls);
}

void pc_surroundings_deinit(struct pc_surroundings *surroundings) {
    free(surroundings->working_folder);
    free(surroundings->temporary_folder);
    free(surroundings->home);
    free(surroundings->perf_build_id_folder);
    free(surroundings->debuginfod_urls);
}
