// A file, and perhaps a folder beside it, that take their names only when they are whole and on disk.
//
// Where the system allows, the file has no name at all while it is written, so that not even SIGKILL leaves
// it behind. It goes through a staging area (staging_area.h) only for the moment in which it replaces
// another. The steps are apart so that a caller can wait for the disk on another thread, or give up after
// all:
//
//     open, write to `fd`, finish, [sync], publish, destroy
//
// A staging holds no memory of a job's, and so may outlive the job. A function that returns false or NULL has
// set `errno`, or has failed the context.
#pragma once

#include "core/io/staging_folder.h"

struct pc_staging {
    int fd;
    bool is_synced;
    char path[PC_OS_PATH_BYTES];      // The name that the file is to take.
    char temporary[PC_OS_PATH_BYTES]; // Its name in the area; "" while it has none.
    struct pc_staging_area area;
    struct pc_staged_folder folder;
};

/** `path` is no symbolic link. Clears what a killed run left there. */
struct pc_staging *pc_staging_open(struct pc_context *ctx, const char *path);
/** Removes whatever was not published. Takes NULL. */
void pc_staging_destroy(struct pc_staging *staging);

/** After the last write. `permissions` are for what is new; what is replaced keeps its own. */
bool pc_staging_finish(struct pc_staging *staging, struct pc_context *ctx, struct pc_permissions permissions);
/** Waits until all is on disk. */
bool pc_staging_sync(struct pc_staging *staging, struct pc_context *ctx);
/** Syncs many finished stagings with one wait for the disk, where that can be done. It leaves the others. */
void pc_staging_sync_together(struct pc_staging *const *stagings, size_t count);
/** Syncs if that is still to do, and gives the file and its folder their names. Without `replaces`, it fails
 *  with EEXIST if the file's name is taken. */
bool pc_staging_publish(struct pc_staging *staging, struct pc_context *ctx, bool replaces);
