// The patterns of --include, as in a shell: `*` and `?` stay within a name, and `**` crosses folders. A
// pattern has to match the end of a path, so "*.data" goes by a file's own name, and "v42/*" by its folder
// too.
#pragma once

#include "core/base/arena.h"

struct pc_cli_glob;

/** It lives as long as the arena. NULL if the pattern is malformed, or memory is short. */
struct pc_cli_glob *pc_cli_glob_create(struct pc_arena *arena, const char *pattern);
/** For one thread at a time. */
bool pc_cli_glob_matches(struct pc_cli_glob *glob, const char *path);
