// The index of one --symdir: every binary and file of symbols below a folder or in an archive, by build id
// and name.
//
// Making the index opens every file, so it is kept for later jobs. To notice what was added or rebuilt
// meanwhile, it remembers the identity of each file and folder. Checking those opens nothing, and only the
// files that differ are read again. Links are followed, but no folder is entered twice.
//
// Several jobs may use an index at once. Whatever they get from it is a copy.
#pragma once

#include "core/model/job.h"
#include "core/symbols/locate/symdir_contents.h"

struct pc_symdir;

/** Reads nothing yet. NULL if memory is short. `scratch` is borrowed. */
struct pc_symdir *pc_symdir_create(const char *path, struct pc_scratch_file *scratch);
void pc_symdir_destroy(struct pc_symdir *symdir);
size_t pc_symdir_bytes(struct pc_symdir *symdir);

/** One job's use of an index. */
struct pc_symdir_user {
    struct pc_symdir *symdir;
    struct pc_job *job;
    size_t paid_bytes; // See pc_side_context_begin_turn().
};

/** Makes the index if there is none, and warns of archives that cannot be read. With `checks_files` it also
 * brings an existing index up to date. */
void pc_symdir_update(struct pc_symdir_user *user, bool checks_files);

struct pc_symdir_query {
    enum pc_symdir_key kind;
    struct pc_bytes key;
    size_t skipped; // The number of files with that key to pass over.
};

/** A file with that key, whose path is copied into `arena`; false if there are no more. A compressed entry of
 * an archive is unpacked now. If it turns out to be damaged, that is reported and the range is empty. */
bool pc_symdir_find(struct pc_symdir_user *user, struct pc_arena *arena, struct pc_symdir_query query,
                    struct pc_byte_range *out);
