// Which files of a side folder we wrote.
//
// A side folder such as OUT.symfs is replaced with its recording, but a user may have put files of their own
// into it. So the folder has a manifest, with a line of two hashes for each file that we wrote: one of its
// name and size, and one of its content. Whatever else is in the folder, or has been changed since, is the
// user's.
#pragma once

#include "core/base/buffer.h"
#include "core/base/hash.h"
#include "core/os/file.h"

/** A folder that holds this file is ours. The name is from the folder on, as all names here are. */
#define PC_MANIFEST_NAME "/.made-by-perfconv"

/** What a manifest begins with. */
struct pc_bytes pc_manifest_heading(void);
void pc_manifest_add_line(struct pc_buffer *out, const char *name, struct pc_bytes content);

struct pc_tree_entry {
    const char *path;
    const char *name; // The end of `path`, from the slash after the root on; "" for the root.
    struct pc_os_status status;
    bool is_ours; // Set by pc_manifest_mark().
};
typedef PC_VEC(struct pc_tree_entry) pc_tree_vec;

/** Lists `root` and all that is under it, each folder before its content. It follows no link. False with
 *  `errno` set. */
bool pc_tree_list(struct pc_arena *arena, const char *root, pc_tree_vec *out);
/** Marks the files that the manifest in the tree's root lists. The manifest itself is not among them. */
void pc_manifest_mark(struct pc_arena *arena, pc_tree_vec *tree);
