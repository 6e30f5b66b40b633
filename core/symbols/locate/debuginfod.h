// Fetches binaries and debug files by build id from the servers in $DEBUGINFOD_URLS.
//
// elfutils' client library does the work, and keeps the files in its own cache. It is loaded only when the
// user asks for --debuginfod, since it brings some thirty other libraries with it.
#pragma once

#include "core/model/job.h"

struct pc_debuginfod;

/** NULL, after a warning, if the library or the servers' addresses are missing. */
struct pc_debuginfod *pc_debuginfod_create(struct pc_job *job);
void pc_debuginfod_destroy(struct pc_debuginfod *debuginfod);

enum pc_debuginfod_file { PC_DEBUGINFOD_DEBUG_FILE, PC_DEBUGINFOD_EXECUTABLE, PC_DEBUGINFOD_FILE_KINDS };

/** The file's path in the client's cache, or NULL. */
const char *pc_debuginfod_fetch(struct pc_debuginfod *debuginfod, struct pc_arena *arena,
                                enum pc_debuginfod_file kind, const char *build_id);
