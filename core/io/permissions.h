// Who may read what we write.
//
// perf makes a recording readable by its owner alone, since it holds stack memory and kernel addresses. So,
// as with gzip, a new file gives no one read access that one of its inputs denies them. A file is created as
// the umask allows, in a place where no one else can open it, and is narrowed before it takes its name.
#pragma once

#include "core/os/file.h"

/** What all the inputs so far allow. All zero leaves it to the umask. */
struct pc_permissions {
    enum { PC_READERS_ANYONE, PC_READERS_GROUP, PC_READERS_OWNER } readers;
    uint32_t group; // For PC_READERS_GROUP.
};

/** Takes in one more file or folder. Pipes and devices say nothing about their content, and are passed over.
 *  `path` is NULL for a file that is known only by its descriptor. */
void pc_permissions_narrow(struct pc_permissions *permissions, const struct pc_os_status *input,
                           const char *path);

/* These two do what the file system allows: some, such as FAT, have no modes. */

/** Narrows an open file or folder. */
void pc_permissions_apply(const struct pc_permissions *permissions, int fd);
/** Gives an open file or folder the mode and group of the one that it replaces. */
void pc_permissions_inherit(const struct pc_os_status *replaced, int fd);
