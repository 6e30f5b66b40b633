#include "core/model/surroundings.h"

#include "core/os/system.h"

#include <stdlib.h>
#include <string.h>

static bool copy_variable(const char *name, const char *otherwise, char **out) {
    const char *value = getenv(name);
    value = value && *value ? value : otherwise;
    *out = value ? strdup(value) : NULL;
    return *out || !value;
}

bool pc_surroundings_init(struct pc_surroundings *surroundings) {
    *surroundings = (struct pc_surroundings){.working_folder = pc_os_working_folder()};
    return copy_variable("TMPDIR", "/tmp", &surroundings->temporary_folder) &&
           copy_variable("HOME", NULL, &surroundings->home) &&
           copy_variable("PERF_BUILDID_DIR", NULL, &surroundings->perf_build_id_folder) &&
           copy_variable("DEBUGINFOD_URLS", NULL, &surroundings->debuginfod_urls);
}

void pc_surroundings_deinit(struct pc_surroundings *surroundings) {
    free(surroundings->working_folder);
    free(surroundings->temporary_folder);
    free(surroundings->home);
    free(surroundings->perf_build_id_folder);
    free(surroundings->debuginfod_urls);
}
