// Expands * and ? in the names of inputs, as a POSIX shell would. On Windows no shell does.
//
// Only inputs are expanded, so `--focus ".*"` stays as it is. As everywhere on Windows, case does not count.
#pragma once

#include "core/io/file.h"

/** Appends the paths that `word` matches, sorted; or else `word` itself, as it always does on other systems.
 */
void pc_cli_expand_wildcards(struct pc_arena *arena, const char *word, pc_name_vec *out);
