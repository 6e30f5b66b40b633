#include "core/io/staging_area.h"

#include "core/base/hash.h"
#include "core/os/system.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void pc_staging_area_init(struct pc_staging_area *area) {
    area->fd = -1;
    area->path[0] = '\0';
}

static bool choose(struct pc_staging_area *area, const char *beside, uint64_t seed) {
    int length = pc_path_folder_length(beside);
    return pc_path_printf(area->path, "%.*s.perfconv-%016" PRIx64, length, beside,
                          pc_hash_bytes(seed, beside + length, strlen(beside + length)));
}

bool pc_staging_area_choose(struct pc_staging_area *area, const char *beside) {
    return choose(area, beside, pc_os_user_id());
}

bool pc_staging_area_exists(const struct pc_staging_area *area) {
    struct pc_os_status status;
    return pc_os_link_status(area->path, &status);
}

enum attempt { CLAIMED, BUSY, FOREIGN, FAILED };

static enum attempt try_to_claim(struct pc_staging_area *area) {
    struct pc_os_status named, opened;
    bool is_new = pc_os_make_folder(area->path, 0700);
    if (!is_new && errno != EEXIST)
        return FAILED;
    if (!is_new && pc_os_link_status(area->path, &named) &&
        (named.kind != PC_OS_FOLDER || named.owner != pc_os_user_id()))
        return FOREIGN;
    int fd = pc_os_lock_folder(area->path, &opened);
    if (fd < 0) {
        int cause = errno;
        if (is_new && cause != EBUSY)
            pc_os_remove(area->path);
        errno = cause;
        return cause == ENOENT || cause == EBUSY ? BUSY : FAILED;
    }
    // The run that had the lock may have removed the folder since we opened it.
    if (pc_os_link_status(area->path, &named) && pc_os_same_file(&opened, &named) &&
        (is_new || opened.owner == pc_os_user_id())) {
        area->fd = fd;
        return CLAIMED;
    }
    pc_os_close(fd);
    errno = EBUSY;
    return BUSY;
}

bool pc_staging_area_claim(struct pc_staging_area *area, struct pc_context *ctx, bool waits) {
    enum { RETRY_MS = 10 };
    while (area->fd < 0) {
        enum attempt attempt = try_to_claim(area);
        if (attempt == CLAIMED)
            break;
        if (attempt == FAILED || !waits || !pc_poll(ctx))
            return false;
        if (attempt == BUSY) {
            pc_os_sleep(RETRY_MS);
        } else { // In a folder such as /tmp anyone can take the name, so go on under one that they cannot
                 // guess.
            char taken[PC_OS_PATH_BYTES];
            memcpy(taken, area->path, sizeof taken);
            choose(area, taken, ctx->seed);
        }
    }
    return true;
}

void pc_staging_area_release(struct pc_staging_area *area) {
    if (area->fd < 0)
        return;
    pc_os_remove(area->path);
    pc_os_close(area->fd);
    area->fd = -1;
}
