// The side folder of an output, such as OUT.symfs, from its first file until it takes its name.
//
// No system call renames a file and a folder at once, and a run can be killed between any two. So the old
// folder steps aside first, then the file is renamed, and then the new folder comes in: the file may briefly
// have no folder, but never another run's. While a folder waits in the staging area, it is named after the
// file that it belongs to. Tidying up is then the same after a success, a failure and a kill: the file that
// has the name gets its folder, and of any other folder our files are removed and the user's are moved over.
//
// A function that returns false has set `errno`, or has failed the context.
#pragma once

#include "core/base/bytes.h"
#include "core/io/permissions.h"
#include "core/io/staging_area.h"

/** Set up by pc_staged_folder_init(). */
struct pc_staged_folder {
    struct pc_staging_area area; // Claimed while there is a new folder.
    int manifest_fd;             // Open while files can be added.
    char file[PC_OS_PATH_BYTES];
    char path[PC_OS_PATH_BYTES];   // The name that the folder is to take.
    char staged[PC_OS_PATH_BYTES]; // Where the new folder is now.
};

void pc_staged_folder_init(struct pc_staged_folder *folder);
/** Tidies up, as described above. */
void pc_staged_folder_deinit(struct pc_staged_folder *folder);

/** Whether `path` is a side folder that we made. */
bool pc_is_our_folder(const char *path);
/** Removes what we wrote in such a folder, and then the folder itself unless it holds files of the user's. */
void pc_remove_our_folder(const char *path);

static inline bool pc_staged_folder_is_begun(const struct pc_staged_folder *folder) {
    return folder->area.fd >= 0;
}

/** Starts the folder `file` + `suffix`; with `only_to_replace`, only if one of ours is there. */
bool pc_staged_folder_begin(struct pc_staged_folder *folder, struct pc_context *ctx, const char *file,
                            const char *suffix, bool only_to_replace);
/** `name` is untrusted, and cannot lead out of the folder. */
bool pc_staged_folder_add(struct pc_staged_folder *folder, struct pc_context *ctx, struct pc_bytes name,
                          struct pc_bytes content);
/** After the last file. `file` is the status of the new file, which must not change any more. */
bool pc_staged_folder_finish(struct pc_staged_folder *folder, struct pc_context *ctx,
                             struct pc_permissions permissions, const struct pc_os_status *file);
/** Waits until the finished folder is on disk. */
bool pc_staged_folder_sync(struct pc_staged_folder *folder, struct pc_context *ctx);
/** Just before the new file takes its name. */
bool pc_staged_folder_move_old_aside(struct pc_staged_folder *folder, struct pc_context *ctx);
/** Just after. */
bool pc_staged_folder_take_name(struct pc_staged_folder *folder);
