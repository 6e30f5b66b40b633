#include "core/io/staging.h"

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/io/file.h"

#include <errno.h>
#include <inttypes.h>

// A folder that holds this file is ours, and may be replaced.
#define OWNER_MARK ".made-by-perfconv"

enum { DEEPEST_FOLDER = 64 };

static bool cannot_write(struct pc_staging *staging, const char *path) {
    return pc_fail(staging->arena->ctx, PC_E_IO, "cannot write %s: %s", path, PC_ERRNO_TEXT(errno));
}

/** With its final slash; "" for the working directory. */
static const char *directory_of(struct pc_arena *arena, const char *path) {
    return pc_arena_text(arena, path, strlen(path) - pc_text_basename(pc_bytes_str(path)).size);
}

static const char *temporary_name(struct pc_staging *staging, const char *beside, const char *purpose) {
    uint64_t unique = pc_hash_word(staging->arena->ctx->seed, pc_os_process_id());
    return pc_arena_printf(staging->arena, "%s.perfconv-%016" PRIx64 ".%s",
                           directory_of(staging->arena, beside), unique, purpose);
}

bool pc_staging_open(struct pc_staging *staging, const char *path) {
    char target[PC_OS_PATH_BYTES];
    struct pc_os_status old;
    bool is_link = pc_os_link_status(path, &old) && old.kind == PC_OS_LINK && pc_os_real_path(path, target);
    staging->path = is_link ? pc_arena_text(staging->arena, target, strlen(target)) : path;
    const char *directory = directory_of(staging->arena, staging->path);
    if (!pc_ok(staging->arena->ctx))
        return false;

    staging->fd = pc_os_create_unnamed(*directory ? directory : ".", 0666);
    if (staging->fd < 0) {
        const char *name = temporary_name(staging, staging->path, "file");
        staging->fd = pc_os_create(name, 0666);
        if (staging->fd < 0)
            return cannot_write(staging, path);
        staging->temporary = name;
    }
    if (pc_os_status(staging->path, &old)) // A private file stays private.
        pc_os_set_mode(staging->fd, old.mode);
    return true;
}

bool pc_staging_is_our_folder(struct pc_arena *arena, const char *path) {
    struct pc_os_status status;
    return pc_os_link_status(path, &status) && status.kind == PC_OS_FOLDER &&
           pc_os_link_status(pc_arena_printf(arena, "%s/" OWNER_MARK, path), &status);
}

static bool may_replace_folder(struct pc_staging *staging) {
    struct pc_os_status status;
    if (!pc_os_link_status(staging->folder, &status) ||
        pc_staging_is_our_folder(staging->arena, staging->folder))
        return true;
    return pc_fail(staging->arena->ctx, PC_E_IO,
                   "%s is in the way, and perfconv did not make it; move it, or name another output",
                   staging->folder);
}

bool pc_staging_begin_folder(struct pc_staging *staging, const char *folder) {
    if (staging->temporary_folder)
        return true;
    staging->folder = folder;
    const char *name = temporary_name(staging, folder, "new");
    if (!pc_ok(staging->arena->ctx) || !may_replace_folder(staging))
        return false;
    if (!pc_os_make_folder(name, 0777))
        return cannot_write(staging, folder);
    staging->temporary_folder = name;
    return pc_staging_add_file(staging, pc_bytes_str(OWNER_MARK),
                               pc_bytes_str("perfconv replaces this folder with its recording.\n"));
}

void pc_staging_renew_folder(struct pc_staging *staging, const char *folder) {
    if (pc_staging_is_our_folder(staging->arena, folder))
        pc_staging_begin_folder(staging, folder);
}

/** Creates a file, and the folders that lead to it from the first `root_size` bytes of its path. */
static int create_with_folders(char *path, size_t root_size) {
    unsigned depth = 0;
    for (char *slash = strchr(path + root_size, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        errno = ENAMETOOLONG;
        bool there = ++depth <= DEEPEST_FOLDER && (pc_os_make_folder(path, 0777) || errno == EEXIST);
        *slash = '/';
        if (!there)
            return -1;
    }
    return pc_os_create(path, 0666);
}

static bool is_the_names_fault(int cause) {
    return cause == EEXIST || cause == ENOTDIR || cause == EISDIR || cause == ENAMETOOLONG ||
           cause == EILSEQ || cause == EINVAL;
}

bool pc_staging_add_file(struct pc_staging *staging, struct pc_bytes name, struct pc_bytes content) {
    struct pc_context *ctx = staging->arena->ctx;
    if (!staging->temporary_folder || !pc_poll(ctx))
        return false;
    struct pc_arena scratch = {.ctx = ctx};
    const char *joined = pc_path_under(&scratch, staging->temporary_folder, name);
    char *path = pc_arena_copy(&scratch, joined, strlen(joined));
    int fd = path && pc_ok(ctx) ? create_with_folders(path, strlen(staging->temporary_folder)) : -1;
    bool written = fd >= 0 && pc_file_write(ctx, fd, 0, content);
    if (fd >= 0 && !pc_os_close(fd))
        written = false;
    if (!written && (fd >= 0 || !is_the_names_fault(errno)))
        cannot_write(staging, staging->folder);
    pc_arena_release(&scratch);
    return written;
}

void pc_staging_copy_folder(struct pc_staging *staging, const char *original) {
    struct pc_arena scratch = {.ctx = staging->arena->ctx};
    struct pc_buffer content = {.arena = &scratch};
    pc_name_vec paths = {0}, names = {0};
    PC_VEC_PUSH(&scratch, &paths, original);
    for (size_t i = 0; i < paths.count && pc_ok(scratch.ctx); i++) {
        const char *path = paths.at[i];
        struct pc_os_status status;
        content.size = names.count = 0;
        if (!pc_os_link_status(path, &status) ||
            (status.kind == PC_OS_FOLDER && !pc_file_list(&scratch, path, &names)) ||
            (status.kind == PC_OS_REGULAR && !pc_file_read_all(path, &content)))
            pc_fail(scratch.ctx, PC_E_IO, "cannot read %s: %s", path, PC_ERRNO_TEXT(errno));
        else if (status.kind == PC_OS_REGULAR)
            pc_staging_add_file(staging, pc_bytes_str(path + strlen(original)), pc_buffer_view(&content));
        for (size_t k = 0; k < names.count; k++)
            PC_VEC_PUSH(&scratch, &paths, pc_arena_printf(&scratch, "%s/%s", path, names.at[k]));
    }
    pc_arena_release(&scratch);
}

static bool close_under_temporary_name(struct pc_staging *staging) {
    if (!staging->temporary) {
        const char *name = temporary_name(staging, staging->path, "file");
        if (!pc_ok(staging->arena->ctx) || !pc_os_name_file(staging->fd, name))
            return false;
        staging->temporary = name;
    }
    int fd = staging->fd;
    staging->fd = -1;
    return pc_os_close(fd);
}

/** Renames both, or leaves both as they were. */
static bool rename_with_folder(struct pc_staging *staging) {
    const char *old = temporary_name(staging, staging->folder, "old");
    if (!pc_ok(staging->arena->ctx) || !may_replace_folder(staging))
        return false;
    bool had_old = pc_os_rename(staging->folder, old);
    bool has_new = pc_os_rename(staging->temporary_folder, staging->folder);
    if (has_new && pc_os_rename(staging->temporary, staging->path)) {
        staging->temporary_folder = NULL;
        if (had_old)
            pc_os_remove_tree(old);
        return true;
    }
    int cause = errno;
    if (has_new)
        (void)pc_os_rename(staging->folder, staging->temporary_folder);
    if (had_old)
        (void)pc_os_rename(old, staging->folder);
    errno = cause;
    return false;
}

bool pc_staging_commit(struct pc_staging *staging) {
    if (!close_under_temporary_name(staging) ||
        !(staging->temporary_folder ? rename_with_folder(staging)
                                    : pc_os_rename(staging->temporary, staging->path)))
        return cannot_write(staging, staging->path);
    staging->temporary = NULL;
    return true;
}

void pc_staging_close(struct pc_staging *staging) {
    if (staging->fd >= 0)
        pc_os_close(staging->fd);
    if (staging->temporary)
        pc_os_remove(staging->temporary);
    if (staging->temporary_folder)
        pc_os_remove_tree(staging->temporary_folder);
}
