#include "core/io/staging.h"

#include <errno.h>
#include <stdlib.h>

/** Claims the area, and frees the one name in it from what a killed run left. */
static bool claim_temporary_name(struct pc_staging *staging, struct pc_context *ctx, bool waits) {
    if (!pc_staging_area_claim(&staging->area, ctx, waits) ||
        !pc_path_printf(staging->temporary, "%s/file", staging->area.path))
        return false;
    pc_os_remove(staging->temporary);
    return true;
}

static void release_temporary_name(struct pc_staging *staging) {
    if (*staging->temporary)
        pc_os_remove(staging->temporary);
    *staging->temporary = '\0';
    pc_staging_area_release(&staging->area);
}

static bool create_file(struct pc_staging *staging, struct pc_context *ctx, const char *path) {
    char folder[PC_OS_PATH_BYTES];
    if (!pc_path_printf(staging->path, "%s", path) || !pc_staging_area_choose(&staging->area, path) ||
        !pc_path_printf(folder, "%.*s.", pc_path_folder_length(path), path))
        return false;
    if (pc_staging_area_exists(&staging->area) && claim_temporary_name(staging, ctx, false))
        release_temporary_name(staging);
    staging->fd = pc_os_create_unnamed(folder, 0666);
    if (staging->fd < 0 && claim_temporary_name(staging, ctx, true))
        staging->fd = pc_os_create(staging->temporary, 0666);
    return staging->fd >= 0;
}

struct pc_staging *pc_staging_open(struct pc_context *ctx, const char *path) {
    struct pc_staging *staging = calloc(1, sizeof *staging);
    if (!staging) {
        pc_fail(ctx, PC_E_NOMEM, "out of memory");
        return NULL;
    }
    staging->fd = -1;
    pc_staging_area_init(&staging->area);
    pc_staged_folder_init(&staging->folder);
    if (create_file(staging, ctx, path))
        return staging;
    int cause = errno;
    pc_staging_destroy(staging);
    errno = cause;
    return NULL;
}

void pc_staging_destroy(struct pc_staging *staging) {
    if (!staging)
        return;
    if (staging->fd >= 0)
        pc_os_close(staging->fd);
    release_temporary_name(staging);
    pc_staged_folder_deinit(&staging->folder);
    free(staging);
}

bool pc_staging_finish(struct pc_staging *staging, struct pc_context *ctx,
                       struct pc_permissions permissions) {
    struct pc_os_status status;
    if (pc_os_status(staging->path, &status)) {
        pc_permissions_inherit(&status, staging->fd);
        pc_permissions_narrow(&permissions, &status, staging->path); // For a new folder beside it.
    } else {
        pc_permissions_apply(&permissions, staging->fd);
    }
    return !pc_staged_folder_is_begun(&staging->folder) ||
           (pc_os_open_status(staging->fd, &status) &&
            pc_staged_folder_finish(&staging->folder, ctx, permissions, &status));
}

bool pc_staging_sync(struct pc_staging *staging, struct pc_context *ctx) {
    staging->is_synced =
        staging->is_synced || (pc_os_sync(staging->fd) && (!pc_staged_folder_is_begun(&staging->folder) ||
                                                           pc_staged_folder_sync(&staging->folder, ctx)));
    return staging->is_synced;
}

/** A file without a name is on a local file system, whose sync covers it as its own would. */
static bool is_local(const struct pc_staging *staging, struct pc_os_status *status_out) {
    return !*staging->temporary && pc_os_open_status(staging->fd, status_out);
}

void pc_staging_sync_together(struct pc_staging *const *stagings, size_t count) {
    enum {
        FEWEST = 8
    }; // It also waits for what other programs have written, which a few files do not repay.
    struct pc_os_status first, other;
    if (count < FEWEST || !is_local(stagings[0], &first) || !pc_os_sync_file_system(stagings[0]->fd))
        return;
    for (size_t i = 0; i < count; i++) {
        const struct pc_staged_folder *folder = &stagings[i]->folder;
        stagings[i]->is_synced |=
            is_local(stagings[i], &other) && other.device == first.device &&
            (!pc_staged_folder_is_begun(folder) ||
             (pc_os_open_status(folder->area.fd, &other) && other.device == first.device));
    }
}

static bool take_name(struct pc_staging *staging, struct pc_context *ctx, bool replaces) {
    if (!*staging->temporary) { // A name that is free can be taken in one step.
        if (pc_os_name_file(staging->fd, staging->path))
            return true;
        if (errno != EEXIST || !replaces || !claim_temporary_name(staging, ctx, true) ||
            !pc_os_name_file(staging->fd, staging->temporary))
            return false;
    }
    return pc_os_rename(staging->temporary, staging->path);
}

bool pc_staging_publish(struct pc_staging *staging, struct pc_context *ctx, bool replaces) {
    struct pc_staged_folder *folder = pc_staged_folder_is_begun(&staging->folder) ? &staging->folder : NULL;
    struct pc_os_status status;
    if (!pc_staging_sync(staging, ctx))
        return false;
    if (!replaces && pc_os_link_status(staging->path, &status)) {
        errno = EEXIST;
        return false;
    }
    return (!folder || pc_staged_folder_move_old_aside(folder, ctx)) && take_name(staging, ctx, replaces) &&
           (!folder || pc_staged_folder_take_name(folder));
}
