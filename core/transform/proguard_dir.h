// Finds an input's own ProGuard mapping in --proguard-dir, for a fleet with many versions of an app.
//
//     DIR/PACKAGE/VERSION/mapping.txt        or mapping.txt.gz
//
// Each build obfuscates differently, so another version's mapping would give wrong names, and none is tried.
// The package and version come from the input, and are only used if each is the plain name of one folder.
#pragma once

#include "core/model/job.h"

/** Fails the context unless the option names a folder. */
void pc_proguard_dir_check(const struct pc_job *job);
/** The path of the mapping for the input that is being read. NULL, with a warning, if there is none. */
const char *pc_proguard_dir_find(const struct pc_job *job, struct pc_arena *arena);
