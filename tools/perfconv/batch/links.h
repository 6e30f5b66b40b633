// Keeps symbolic links among uploads from choosing what we read.
//
// An archive from a stranger can hold a link to any file of this machine, whose text or names would then show
// in an output. So a link is followed only if it stays within the folder that it was found in: the folder
// that batch was told to walk, a directory recording, or a side folder INPUT.symfs.
#pragma once

#include "core/base/arena.h"

/** Why the input must not be read, if a link leads out of it or of its side folder; else NULL. */
const char *pc_cli_find_escaping_link(struct pc_arena *arena, const char *input);
