// Walks a folder of inputs, such as a day's uploads, and keeps its symbolic links from choosing what we read.
//
// Each file is an input, and so is a folder that perf recorded. A side folder INPUT.symfs is part of its
// input.
//
// An archive from a stranger can hold a link to any file of this machine, whose text or names would then show
// in an output. So a link is followed only if it stays within the folder that it was found in: the folder
// that is being walked, a directory recording, or a side folder.
#pragma once

#include "core/base/arena.h"
#include "core/os/file.h"

/** Whether `path` is a folder that `perf record --threads` or `--kcore` wrote. */
bool pc_is_directory_recording(const char *path);

/** `problem` is NULL, or why the path cannot be read. Returns false to stop. */
typedef bool pc_folder_visitor(void *user, const char *path, const char *problem);

/** Goes through the inputs under `root` in any order, and needs no memory for their number. For a `root` that
 * is an input itself, that is the only one. `skipped` is a folder to stay out of, or NULL. False if `visit`
 * stopped it. */
bool pc_folder_walk(const char *root, const struct pc_os_status *skipped, pc_folder_visitor *visit,
                    void *user);

/** Why the input must not be read, if a link leads out of it or of its side folder; else NULL. */
const char *pc_find_escaping_link(struct pc_arena *arena, const char *input);
