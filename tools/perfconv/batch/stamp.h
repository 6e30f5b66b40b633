// A stamp is a hash of all that an output depends on, which tells a later run whether to make it again.
//
// Files go in by their status and not their content, so that a resumed run reads nothing. The status has the
// time of the last change as the system keeps it, which `cp -p` and `touch` cannot set back. A stamp is taken
// before the files are read: one that changes meanwhile then differs at the next run.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"
#include "core/os/file.h"

/** All zero is the stamp of nothing. The order in which things are added does not matter. */
struct pc_cli_stamp {
    uint64_t low, high;
};

void pc_cli_stamp_bytes(struct pc_cli_stamp *stamp, struct pc_bytes bytes);

/** What a walk passes over. */
struct pc_cli_exclusions {
    struct pc_os_status at[8];
    size_t count;
};

/** Adds a file, or all the files under a folder, or that there is no such thing. It follows links. `excluded`
 * may be NULL. */
void pc_cli_stamp_path(struct pc_cli_stamp *stamp, struct pc_arena *arena, const char *path,
                       const struct pc_cli_exclusions *excluded);
/** Adds `path`, and its side folder. */
void pc_cli_stamp_with_symfs(struct pc_cli_stamp *stamp, struct pc_arena *arena, const char *path);
/** Adds the perf maps and jitdumps in a folder, whose name is "" or ends in a slash. */
void pc_cli_stamp_jit_files(struct pc_cli_stamp *stamp, struct pc_arena *arena, const char *folder);
