// Where the binaries and the lists of symbols of one input may be.
//
// Each place is a root: a folder that stands for the root folder of the recorded machine. A recording may
// come from a stranger, and it chooses the paths that are tried. So this machine's own files are a root only
// with the option `host_files`, no path leads out of a root by `..`, and no link leads out of the folder that
// came with the input. The file system is first asked when a name is needed.
#pragma once

#include "core/symbols/locate/loans.h"

enum pc_root_kind {
    PC_ROOT_INPUT,        // INPUT.symfs, which counts as part of the recording.
    PC_ROOT_SYMFS,        // --symfs: a copy of the recorded machine's files.
    PC_ROOT_SYMDIR,       // A --symdir, which may serve many machines.
    PC_ROOT_BINARY_CACHE, // simpleperf's ./binary_cache, which may be of another recording.
    PC_ROOT_HOST,         // This machine's own files.
};

/** The paths of the parts that it lacks are NULL. */
struct pc_root {
    enum pc_root_kind kind;
    const char *path;
    bool is_file;            // An archive or a single binary, in which only the index finds anything.
    const char *debug_files; // usr/lib/debug
    const char *perf_cache;  // .debug/.build-id
    const char *build_ids;   // .build-id
    bool is_indexed;         // All of it is searched, by build id.
    bool index_tried;
    struct pc_symdir_user *index; // Use pc_root_find().
};

struct pc_search_paths {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_loans *loans;
    const struct pc_recording *recording; // May be NULL.
    const char *input_path;               // May be NULL.

    bool listed;
    PC_VEC(struct pc_root) roots; // In the order of their kinds.
};

void pc_search_paths_init(struct pc_search_paths *paths, struct pc_loans *loans,
                          const struct pc_recording *recording, const char *input_path);

/** The roots, numbered from 0; NULL past the last. */
struct pc_root *pc_search_paths_root(struct pc_search_paths *paths, size_t index);
/** A path that the caller gave, which may be relative to the converter's working folder. */
const char *pc_search_paths_absolute(struct pc_search_paths *paths, const char *path);
/** A file that a JIT compiler wrote at `path`: under a trusted root, or with `host_files` beside the input.
 */
bool pc_search_paths_side_file(struct pc_search_paths *paths, struct pc_bytes path,
                               struct pc_byte_range *out);

static inline bool pc_root_is_users(const struct pc_root *root) {
    return root->kind == PC_ROOT_SYMFS || root->kind == PC_ROOT_SYMDIR;
}

/** Whether the root's files can be believed without a build id. */
bool pc_root_is_trusted(const struct pc_search_paths *paths, const struct pc_root *root);
/** As pc_byte_range_of_file(), for a path that begins with the root's. */
bool pc_root_open(struct pc_search_paths *paths, const struct pc_root *root, const char *path,
                  struct pc_byte_range *out);
bool pc_root_has_folder(struct pc_search_paths *paths, const struct pc_root *root, const char *path);
/** As pc_symdir_find(); false for a root that is not indexed. */
bool pc_root_find(struct pc_search_paths *paths, struct pc_root *root, struct pc_arena *arena,
                  struct pc_symdir_query query, struct pc_byte_range *out);

/** "`folder`/xx/rest`ending`" for the build id xxrest. It cannot lead above `folder`. */
const char *pc_build_id_path(struct pc_arena *arena, const char *folder, const char *build_id,
                             const char *ending);
