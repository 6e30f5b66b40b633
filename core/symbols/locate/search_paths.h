// Where one input's binaries and lists of symbols may be. The file system is first asked when a name is.
#pragma once

#include "core/model/stream.h"
#include "core/symbols/locate/debuginfod.h"

enum pc_tree_kind {
    PC_TREE_INPUT, // INPUT.symfs, which counts as part of the recording.
    PC_TREE_USER,  // --symfs or a --symdir.
    PC_TREE_CACHE, // simpleperf's ./binary_cache, which may be of another recording.
    PC_TREE_HOST,  // This machine's own files.
};

/** A folder that stands for the root of the recorded machine. The paths of parts that it lacks are NULL. */
struct pc_tree {
    enum pc_tree_kind kind;
    const char *root;
    const char *debug_files; // usr/lib/debug
    const char *perf_cache;  // .debug/.build-id
    const char *build_ids;   // .build-id
    bool searched;           // All of it, by build id.
};

/** The binaries that were found for one debug file. */
struct pc_copies {
    struct pc_elf *latest;
    unsigned count;
};

/** Ready for use once the first four fields are set and the rest is zero. */
struct pc_search_paths {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_metadata *metadata; // May be NULL.
    const char *input_path;             // May be NULL.

    bool listed, debuginfod_tried;
    PC_VEC(struct pc_tree) trees; // In the order of their kinds.
    struct pc_debuginfod *debuginfod;
    PC_VEC(struct pc_copies) copies;
    struct pc_map copies_by_debug_file;
};

void pc_search_paths_deinit(struct pc_search_paths *search_paths);

/** The trees, numbered from 0; NULL past the last. */
const struct pc_tree *pc_search_paths_tree(struct pc_search_paths *search_paths, size_t index);
/** Whether a tree's files can be believed without a build id. */
bool pc_search_paths_trust(const struct pc_search_paths *search_paths, const struct pc_tree *tree);
/** Whether a file was written after the input was, and so is not what was recorded. */
bool pc_search_paths_is_newer_than_input(const struct pc_search_paths *search_paths, uint64_t modified_ns);
/** A file that a JIT compiler wrote at `path`: in a tree that is trusted, or beside the input. Or NULL. */
const char *pc_search_paths_side_file(struct pc_search_paths *search_paths, struct pc_bytes path);
/** NULL unless it was asked for and works. */
struct pc_debuginfod *pc_search_paths_debuginfod(struct pc_search_paths *search_paths);

/** "`folder`/xx/rest`ending`" for the build id xxrest. It cannot lead above `folder`. */
const char *pc_build_id_path(struct pc_arena *arena, const char *folder, const char *build_id,
                             const char *ending);
/** Reads a file, of unknown size too, and ends it with a NUL. Does not fail the context for its size. */
char *pc_read_text_file(struct pc_arena *arena, const char *path, size_t *size_out);
