#include "core/base/staging.h"

#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/base/platform.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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
    uint64_t unique = pc_hash_word(staging->arena->ctx->seed, (uint64_t)getpid());
    return pc_arena_printf(staging->arena, "%s.perfconv-%016" PRIx64 ".%s",
                           directory_of(staging->arena, beside), unique, purpose);
}

bool pc_staging_open(struct pc_staging *staging, const char *path) {
    char target[PATH_MAX];
    struct stat old;
    bool is_link = lstat(path, &old) == 0 && S_ISLNK(old.st_mode) && realpath(path, target);
    staging->path = is_link ? pc_arena_text(staging->arena, target, strlen(target)) : path;
    const char *directory = directory_of(staging->arena, staging->path);
    if (!pc_ok(staging->arena->ctx))
        return false;

    staging->fd = pc_platform_open_unnamed(*directory ? directory : ".", 0666);
    if (staging->fd < 0) {
        const char *name = temporary_name(staging, staging->path, "file");
        staging->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (staging->fd < 0)
            return cannot_write(staging, path);
        staging->temporary = name;
    }
    if (stat(staging->path, &old) == 0) // A private file stays private.
        fchmod(staging->fd, old.st_mode & 0777);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool pc_staging_is_our_folder(struct pc_arena *arena, const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           lstat(pc_arena_printf(arena, "%s/" OWNER_MARK, path), &status) == 0;
}

static bool may_replace_folder(struct pc_staging *staging) {
    struct stat status;
    if (lstat(staging->folder, &status) != 0 || pc_staging_is_our_folder(staging->arena, staging->folder))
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
    if (mkdir(name, 0777) != 0)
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
        bool there = ++depth <= DEEPEST_FOLDER && (mkdir(path, 0777) == 0 || errno == EEXIST);
        *slash = '/';
        if (!there)
            return -1;
    }
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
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
    if (fd >= 0 && close(fd) != 0)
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
        struct stat status;
        content.size = names.count = 0;
        if (lstat(path, &status) != 0 || (S_ISDIR(status.st_mode) && !pc_file_list(&scratch, path, &names)) ||
            (S_ISREG(status.st_mode) && !pc_file_read_all(path, &content)))
            pc_fail(scratch.ctx, PC_E_IO, "cannot read %s: %s", path, PC_ERRNO_TEXT(errno));
        else if (S_ISREG(status.st_mode))
            pc_staging_add_file(staging, pc_bytes_str(path + strlen(original)), pc_buffer_view(&content));
        for (size_t k = 0; k < names.count; k++)
            PC_VEC_PUSH(&scratch, &paths, pc_arena_printf(&scratch, "%s/%s", path, names.at[k]));
    }
    pc_arena_release(&scratch);
}

static bool close_under_temporary_name(struct pc_staging *staging) {
    if (!staging->temporary) {
        const char *name = temporary_name(staging, staging->path, "file");
        if (!pc_ok(staging->arena->ctx) || !pc_platform_name_file(staging->fd, name))
            return false;
        staging->temporary = name;
    }
    int fd = staging->fd;
    staging->fd = -1;
    return close(fd) == 0;
}

/** Renames both, or leaves both as they were. */
static bool rename_with_folder(struct pc_staging *staging) {
    const char *old = temporary_name(staging, staging->folder, "old");
    if (!pc_ok(staging->arena->ctx) || !may_replace_folder(staging))
        return false;
    bool had_old = rename(staging->folder, old) == 0;
    bool has_new = rename(staging->temporary_folder, staging->folder) == 0;
    if (has_new && rename(staging->temporary, staging->path) == 0) {
        staging->temporary_folder = NULL;
        if (had_old)
            remove_tree(old);
        return true;
    }
    int cause = errno;
    if (has_new)
        (void)rename(staging->folder, staging->temporary_folder);
    if (had_old)
        (void)rename(old, staging->folder);
    errno = cause;
    return false;
}

bool pc_staging_commit(struct pc_staging *staging) {
    if (!close_under_temporary_name(staging) ||
        !(staging->temporary_folder ? rename_with_folder(staging)
                                    : rename(staging->temporary, staging->path) == 0))
        return cannot_write(staging, staging->path);
    staging->temporary = NULL;
    return true;
}

void pc_staging_close(struct pc_staging *staging) {
    if (staging->fd >= 0)
        close(staging->fd);
    if (staging->temporary)
        unlink(staging->temporary);
    if (staging->temporary_folder)
        remove_tree(staging->temporary_folder);
}
