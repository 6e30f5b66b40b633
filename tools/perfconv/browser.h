// `perfconv open`: a file for the page, and the user's browser to show it.
//
// The browser reads the file after perfconv has ended, and again on each reload, so the file stays. It lies
// among the temporary files, and only its owner may read it.
#pragma once

#include "core/base/arena.h"

/** Makes the file, empty, and returns its path. NULL with `errno` set. */
const char *pc_cli_create_page(struct pc_arena *arena);

/** Starts the first command of $BROWSER that can be started, or without that variable the system's choice.
 * Says why not, if it returns false. */
bool pc_cli_show_page(struct pc_arena *arena, const char *path);
