// Finds and reads the source files that a profile names.
//
// The paths come from a stranger's recording, and what is read may end up in a comment on a pull request. So
// a file is read only if all of this holds:
//
//   - It lies under a --source-dir once its links are followed, or `host_files` allows the recorded path.
//   - It is named like source, also once its links are followed. Keys and .git/config are not.
//   - It is a regular file, and of a size that source has.
//
// Under a --source-dir, the longest ending of the recorded path wins: for /ci/app/net/util.c that is
// DIR/ci/app/net/util.c, then DIR/app/net/util.c, and so on down to DIR/util.c.
#pragma once

#include "core/model/job.h"

struct pc_source_file {
    const char *path;    // Where it was found; else NULL.
    const char *problem; // Why not, to follow the recorded path in a sentence.
    PC_VEC(struct pc_bytes) lines;
};

/** Set up as `{.job = job, .arena = arena}`. */
struct pc_source_files {
    struct pc_job *job;
    struct pc_arena *arena;
    PC_VEC(struct pc_source_file *) by_string;
};

/** `recorded` is a string of the profile. Each file is read once. NULL only after a failure. */
const struct pc_source_file *pc_source_file_of(struct pc_source_files *files, uint32_t recorded);
