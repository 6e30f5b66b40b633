// The file that --metadata names: columns for recordings that do not say their device or version themselves.
//
// It is in JSON Lines, with the path of an input and its columns on each:
//
//     {"input": "uploads/17/perf.data", "device": "Pixel 9", "app_version": 42}
//
// A path that leads to a file, from the metadata's own folder or else from the working directory, means that
// file under any name. Any other path is the end of an input's, so "17/perf.data" and "runs.zip/a.data" will
// do.
#pragma once

#include "core/io/source.h"
#include "core/model/metadata.h"

struct pc_metadata_file;

/** NULL if the context failed, with the line and the cause. */
struct pc_metadata_file *pc_metadata_file_create(struct pc_context *ctx, const struct pc_input *input);
void pc_metadata_file_destroy(struct pc_metadata_file *file);
/** Whether reading `path` again would give the same. A pipe counts as unchanged: it can be read only once. */
bool pc_metadata_file_is_current(const struct pc_metadata_file *file, const char *path);

/** Whether any line has a column of this name. */
bool pc_metadata_file_has_column(const struct pc_metadata_file *file, const char *name);
/** The first column that was ignored, because it is no plain value or only a recording can tell it; or NULL.
 */
const char *pc_metadata_file_ignored(const struct pc_metadata_file *file);

/** What the file says about one input. */
struct pc_metadata_match {
    uint32_t entry;    // 0 if it says nothing.
    uint64_t line;     // The first one.
    bool is_by_ending; // So it could fit another input too.
};

struct pc_metadata_match pc_metadata_file_find(const struct pc_metadata_file *file, const char *input_name);
/** Puts an entry's columns in place of those in `metadata`. The strings are copied into `arena`. */
void pc_metadata_file_supply(const struct pc_metadata_file *file, uint32_t entry, struct pc_arena *arena,
                             struct pc_metadata *metadata);
