// A file, and perhaps a folder beside it, that take their names only when they are whole.
#pragma once

#include "core/base/buffer.h"

/** Ready for use once `arena` is set, `fd` is -1 and the rest is zero. Errors fail the context. */
struct pc_staging {
    struct pc_arena *arena;
    int fd;
    const char *path;             // With any link followed.
    const char *temporary;        // NULL while the file has no name.
    const char *folder;           // NULL if there is none.
    const char *temporary_folder; // NULL until it exists.
};

bool pc_staging_open(struct pc_staging *staging, const char *path);
/** As pc_sink_begin_folder and pc_sink_add_file. */
bool pc_staging_begin_folder(struct pc_staging *staging, const char *folder);
bool pc_staging_add_file(struct pc_staging *staging, struct pc_bytes name, struct pc_bytes content);
bool pc_staging_is_our_folder(struct pc_arena *arena, const char *path);
/** Adds the files of such a folder. */
void pc_staging_copy_folder(struct pc_staging *staging, const char *original);
/** As pc_sink_renew_folder. */
void pc_staging_renew_folder(struct pc_staging *staging, const char *folder);
bool pc_staging_commit(struct pc_staging *staging);
/** Removes whatever was not committed. */
void pc_staging_close(struct pc_staging *staging);
