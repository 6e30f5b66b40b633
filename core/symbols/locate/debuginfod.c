#include "core/symbols/locate/debuginfod.h"

#include "core/io/file.h"

#include <errno.h>
#include <stdlib.h>

#define LIBRARY "libdebuginfod.so.1"

struct client;

struct pc_debuginfod {
    struct pc_arena arena;
    struct pc_job *job;
    struct client *client;
    struct client *(*begin)(void);
    void (*end)(struct client *client);
    /** With a size of 0 the build id is in hex. Returns a descriptor, or -errno. */
    int (*find[PC_DEBUGINFOD_FILE_KINDS])(struct client *client, const char *build_id, int size,
                                          char **path_out);
};

// The library stays loaded, as libcurl below it cannot be unloaded safely.
static bool connect_client(struct pc_debuginfod *debuginfod) {
    void *library = pc_os_load_library(LIBRARY);
    if (library && pc_os_find_function(library, "debuginfod_begin", &debuginfod->begin) &&
        pc_os_find_function(library, "debuginfod_end", &debuginfod->end) &&
        pc_os_find_function(library, "debuginfod_find_debuginfo",
                            &debuginfod->find[PC_DEBUGINFOD_DEBUG_FILE]) &&
        pc_os_find_function(library, "debuginfod_find_executable",
                            &debuginfod->find[PC_DEBUGINFOD_EXECUTABLE]))
        debuginfod->client = debuginfod->begin();
    return debuginfod->client != NULL;
}

struct pc_debuginfod *pc_debuginfod_create(struct pc_job *job) {
    if (!job->surroundings->debuginfod_urls) {
        pc_report_note(job->report, PC_NOTE_WARNING, "debuginfod-unavailable", 0,
                       "--debuginfod needs a server in DEBUGINFOD_URLS.");
        return NULL;
    }
    struct pc_debuginfod *debuginfod = pc_arena_create(job->ctx, sizeof *debuginfod);
    if (!debuginfod)
        return NULL;
    debuginfod->job = job;
    if (connect_client(debuginfod))
        return debuginfod;
    pc_report_note(job->report, PC_NOTE_WARNING, "debuginfod-unavailable", 0,
                   "--debuginfod needs " LIBRARY ", which cannot be loaded.");
    pc_arena_destroy(debuginfod);
    return NULL;
}

void pc_debuginfod_destroy(struct pc_debuginfod *debuginfod) {
    if (debuginfod)
        debuginfod->end(debuginfod->client);
    pc_arena_destroy(debuginfod);
}

const char *pc_debuginfod_fetch(struct pc_debuginfod *debuginfod, struct pc_arena *arena,
                                enum pc_debuginfod_file kind, const char *build_id) {
    // The id goes into a URL and a path.
    if (!debuginfod || !*build_id || build_id[strspn(build_id, "0123456789abcdef")] || !pc_poll(arena->ctx))
        return NULL;
    char *cached = NULL;
    int fd = debuginfod->find[kind](debuginfod->client, build_id, 0, &cached);
    if (fd < 0) {
        if (fd != -ENOENT)
            pc_report_note(debuginfod->job->report, PC_NOTE_WARNING, "debuginfod-failed", 0,
                           "A debuginfod request failed: %s.", PC_ERRNO_TEXT(-fd));
        return NULL;
    }
    pc_os_close(fd);
    const char *path = pc_arena_printf(arena, "%s", cached);
    free(cached);
    return path;
}
