#include "core/io/staging_folder.h"

#include "core/io/file.h"
#include "core/io/staging_manifest.h"

#include <errno.h>
#include <inttypes.h>

#define UNFINISHED "unfinished"

enum { DEEPEST_FOLDER = 64 };

void pc_staged_folder_init(struct pc_staged_folder *folder) {
    pc_staging_area_init(&folder->area);
    folder->manifest_fd = -1;
}

static bool exists(const char *path) {
    struct pc_os_status status;
    return pc_os_link_status(path, &status);
}

bool pc_is_our_folder(const char *path) {
    char manifest[PC_OS_PATH_BYTES];
    struct pc_os_status status;
    return pc_os_link_status(path, &status) && status.kind == PC_OS_FOLDER &&
           pc_path_printf(manifest, "%s" PC_MANIFEST_NAME, path) && exists(manifest);
}

/** Releases the arena, and returns `result` with its `errno`. */
static bool release(struct pc_arena *scratch, bool result) {
    int cause = errno;
    pc_arena_release(scratch);
    errno = cause;
    return result;
}

/** Where the folder of `file` waits in the area. */
static bool waiting_place(const struct pc_staged_folder *folder, const struct pc_os_status *file,
                          char out[static PC_OS_PATH_BYTES]) {
    return pc_path_printf(out, "%s/for-%" PRIx64 "-%" PRIx64 "-%" PRIx64, folder->area.path, file->inode,
                          file->size, file->modified_ns);
}

/** The same for the file that has the output's name now, or for the lack of one. */
static bool current_waiting_place(const struct pc_staged_folder *folder, char out[static PC_OS_PATH_BYTES]) {
    struct pc_os_status file;
    if (!pc_os_status(folder->file, &file))
        file = (struct pc_os_status){0};
    return waiting_place(folder, &file, out);
}

/* ---- Tidying up ---- */

/** Removes a file, and the folders under the root that this leaves empty. */
static void remove_with_folders(const struct pc_tree_entry *entry) {
    char path[PC_OS_PATH_BYTES];
    pc_path_printf(path, "%s", entry->path);
    for (int length;
         pc_os_remove(path) && (length = pc_path_folder_length(path) - 1) > entry->name - entry->path;)
        path[length] = '\0';
}

/** Lists the folder, and removes the files that its manifest has. */
static bool remove_our_files(struct pc_arena *scratch, const char *path, pc_tree_vec *tree) {
    if (!pc_tree_list(scratch, path, tree))
        return false;
    pc_manifest_mark(scratch, tree);
    for (size_t i = 0; i < tree->count && pc_ok(scratch->ctx); i++)
        if (tree->at[i].is_ours)
            remove_with_folders(&tree->at[i]);
    return pc_ok(scratch->ctx);
}

static bool remove_manifest_and_folder(struct pc_arena *scratch, const char *path) {
    pc_os_remove(pc_arena_printf(scratch, "%s" PC_MANIFEST_NAME, path));
    return pc_os_remove(path);
}

void pc_remove_our_folder(const char *path) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_arena scratch = {.ctx = &ctx};
    pc_tree_vec tree = {0};
    pc_name_vec left = {0};
    if (pc_is_our_folder(path) && remove_our_files(&scratch, path, &tree) &&
        pc_file_list(&scratch, path, &left) && left.count == 1)
        remove_manifest_and_folder(&scratch, path);
    pc_arena_release(&scratch);
}

/** Removes our files from a folder that is out of use, and moves the others to the same places in `heir`.
 * What cannot be moved stays, and a later run tries again. */
static void retire(struct pc_arena *scratch, const char *path, const char *heir) {
    pc_tree_vec tree = {0};
    if (!remove_our_files(scratch, path, &tree) || remove_manifest_and_folder(scratch, path))
        return;
    char target[PC_OS_PATH_BYTES];
    for (size_t i = 0; i < tree.count; i++)
        if (pc_path_printf(target, "%s%s", heir, tree.at[i].name) && !exists(target))
            (void)pc_os_rename(tree.at[i].path, target);
    for (size_t i = tree.count; i--;)
        if (tree.at[i].status.kind == PC_OS_FOLDER)
            pc_os_remove(tree.at[i].path);
}

/** Empties the claimed area. It has a context of its own, since the job's may have failed. */
static void tidy(struct pc_staged_folder *folder) {
    char path[PC_OS_PATH_BYTES];
    if (pc_path_printf(path, "%s/" UNFINISHED, folder->area.path))
        pc_os_remove_tree(path);
    if (!exists(folder->path) && current_waiting_place(folder, path))
        (void)pc_os_rename(path, folder->path);

    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_arena scratch = {.ctx = &ctx};
    pc_name_vec names = {0};
    pc_file_list(&scratch, folder->area.path, &names);
    for (size_t i = 0; i < names.count; i++)
        if (pc_path_printf(path, "%s/%s", folder->area.path, names.at[i]))
            retire(&scratch, path, folder->path);
    pc_arena_release(&scratch);
}

static bool close_manifest(struct pc_staged_folder *folder) {
    int fd = folder->manifest_fd;
    folder->manifest_fd = -1;
    return fd < 0 || pc_os_close(fd);
}

void pc_staged_folder_deinit(struct pc_staged_folder *folder) {
    close_manifest(folder);
    if (pc_staged_folder_is_begun(folder))
        tidy(folder);
    pc_staging_area_release(&folder->area);
}

/* ---- Filling ---- */

static bool may_replace(const struct pc_staged_folder *folder, struct pc_context *ctx) {
    struct pc_os_status status;
    if (!pc_os_link_status(folder->path, &status))
        return true;
    if (!pc_is_our_folder(folder->path))
        return pc_fail(ctx, PC_E_IO,
                       "%s is in the way, and perfconv did not make it; move it, or name another output",
                       folder->path);
    return pc_os_may_write(folder->path) ||
           pc_fail(ctx, PC_E_IO, "%s is read-only; remove it, or name another output", folder->path);
}

bool pc_staged_folder_begin(struct pc_staged_folder *folder, struct pc_context *ctx, const char *file,
                            const char *suffix, bool only_to_replace) {
    if (pc_staged_folder_is_begun(folder))
        return pc_ok(ctx);
    if (!pc_path_printf(folder->file, "%s", file) || !pc_path_printf(folder->path, "%s%s", file, suffix) ||
        !pc_staging_area_choose(&folder->area, folder->path))
        return only_to_replace;
    if (only_to_replace && !pc_is_our_folder(folder->path) && !pc_staging_area_exists(&folder->area))
        return true;
    if (!pc_staging_area_claim(&folder->area, ctx, true))
        return false;
    tidy(folder);
    if (only_to_replace && !pc_is_our_folder(folder->path)) {
        pc_staging_area_release(&folder->area);
        return true;
    }
    char manifest[PC_OS_PATH_BYTES];
    if (!may_replace(folder, ctx) || !pc_path_printf(folder->staged, "%s/" UNFINISHED, folder->area.path) ||
        !pc_path_printf(manifest, "%s" PC_MANIFEST_NAME, folder->staged) ||
        !pc_os_make_folder(folder->staged, 0777))
        return false;
    folder->manifest_fd = pc_os_create(manifest, 0666);
    return folder->manifest_fd >= 0 &&
           pc_file_write(ctx, folder->manifest_fd, PC_NO_OFFSET, pc_manifest_heading());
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

/** Closes a file, and returns whether both that and what was `done` before succeeded. */
static bool close_after(int fd, bool done) {
    int cause = errno;
    bool closed = pc_os_close(fd);
    if (!done)
        errno = cause;
    return done && closed;
}

bool pc_staged_folder_add(struct pc_staged_folder *folder, struct pc_context *ctx, struct pc_bytes name,
                          struct pc_bytes content) {
    enum { ROOM_TO_MOVE_BYTES = 64 }; // The folder gets a longer name while it waits.
    struct pc_arena scratch = {.ctx = ctx};
    size_t root_size = strlen(folder->staged);
    const char *joined = pc_path_under(&scratch, folder->staged, name);
    char path[PC_OS_PATH_BYTES];
    errno = ENAMETOOLONG;
    if (!pc_ok(ctx) || strlen(joined) + strlen(folder->path) + ROOM_TO_MOVE_BYTES >= sizeof path ||
        !pc_path_printf(path, "%s", joined))
        return release(&scratch, false);
    int fd = create_with_folders(path, root_size);
    if (fd < 0)
        return release(&scratch, false);
    struct pc_buffer line = {.arena = &scratch};
    pc_manifest_add_line(&line, path + root_size, content);
    bool written = pc_file_write(ctx, fd, 0, content) &&
                   pc_file_write(ctx, folder->manifest_fd, PC_NO_OFFSET, pc_buffer_view(&line));
    if (written)
        pc_os_start_sync(fd);
    return release(&scratch, close_after(fd, written));
}

/* ---- Finishing ---- */

/** Fails if a file of the user's in the old folder has no place in the new one. */
static bool has_room_for_users_files(const struct pc_staged_folder *folder, struct pc_arena *scratch) {
    pc_tree_vec old = {0};
    if (!pc_tree_list(scratch, folder->path, &old))
        return false;
    pc_manifest_mark(scratch, &old);
    for (size_t i = 0; i < old.count && pc_ok(scratch->ctx); i++) {
        const struct pc_tree_entry *entry = &old.at[i];
        if (entry->is_ours || entry->status.kind == PC_OS_FOLDER ||
            strcmp(entry->name, PC_MANIFEST_NAME) == 0)
            continue;
        if (exists(pc_arena_printf(scratch, "%s%s", folder->staged, entry->name)) || errno != ENOENT)
            pc_fail(scratch->ctx, PC_E_IO,
                    "%s is in the way, and perfconv did not write it; move it, or name another output",
                    entry->path);
    }
    return pc_ok(scratch->ctx);
}

/** `replaced` is NULL if there is no old folder. */
static bool set_permissions(const struct pc_staged_folder *folder, struct pc_arena *scratch,
                            const struct pc_permissions *permissions, const struct pc_os_status *replaced) {
    pc_tree_vec tree = {0};
    if (!pc_tree_list(scratch, folder->staged, &tree))
        return false;
    for (size_t i = 0; i < tree.count; i++) {
        int fd = pc_os_open_to_read(tree.at[i].path);
        if (fd < 0)
            return false;
        if (i == 0 && replaced)
            pc_permissions_inherit(replaced, fd);
        else
            pc_permissions_apply(permissions, fd);
        pc_os_close(fd);
    }
    return true;
}

bool pc_staged_folder_finish(struct pc_staged_folder *folder, struct pc_context *ctx,
                             struct pc_permissions permissions, const struct pc_os_status *file) {
    struct pc_arena scratch = {.ctx = ctx};
    struct pc_os_status old;
    bool has_old = pc_os_link_status(folder->path, &old);
    if (has_old)
        pc_permissions_narrow(&permissions, &old, folder->path);
    char finished[PC_OS_PATH_BYTES];
    return release(&scratch, close_manifest(folder) && may_replace(folder, ctx) &&
                                 (!has_old || has_room_for_users_files(folder, &scratch)) &&
                                 set_permissions(folder, &scratch, &permissions, has_old ? &old : NULL) &&
                                 waiting_place(folder, file, finished) &&
                                 pc_os_rename(folder->staged, finished) &&
                                 pc_path_printf(folder->staged, "%s", finished));
}

bool pc_staged_folder_sync(struct pc_staged_folder *folder, struct pc_context *ctx) {
    struct pc_arena scratch = {.ctx = ctx};
    pc_tree_vec tree = {0};
    bool synced = pc_tree_list(&scratch, folder->staged, &tree);
    for (size_t i = tree.count; synced && i--;) {
        int fd = pc_os_open_to_read(tree.at[i].path);
        synced = fd >= 0 && close_after(fd, pc_os_sync(fd));
    }
    return release(&scratch, synced);
}

bool pc_staged_folder_move_old_aside(struct pc_staged_folder *folder, struct pc_context *ctx) {
    char aside[PC_OS_PATH_BYTES];
    return !exists(folder->path) || (may_replace(folder, ctx) && current_waiting_place(folder, aside) &&
                                     pc_os_rename(folder->path, aside));
}

bool pc_staged_folder_take_name(struct pc_staged_folder *folder) {
    return pc_os_rename(folder->staged, folder->path);
}
