#include "core/io/file.h"

#include <errno.h>
#include <stdlib.h>

static bool files_allowed(const struct pc_context *ctx) {
    if (ctx->limits.no_files)
        errno = EACCES;
    return !ctx->limits.no_files;
}

static bool is_regular(const struct pc_os_status *status) {
    if (status->kind != PC_OS_REGULAR)
        errno = status->kind == PC_OS_FOLDER ? EISDIR : EINVAL;
    return status->kind == PC_OS_REGULAR;
}

int pc_file_open(struct pc_context *ctx, const char *path, struct pc_os_status *status_out) {
    // Merely opening some devices has effects, so look first; then look again, as the name may have moved.
    struct pc_os_status status;
    if (!files_allowed(ctx) || !pc_os_status(path, &status) || !is_regular(&status))
        return -1;
    int fd = pc_os_open_to_read(path);
    if (fd < 0)
        return -1;
    if (!pc_os_open_status(fd, &status) || !is_regular(&status)) {
        pc_os_close(fd);
        return -1;
    }
    if (status_out)
        *status_out = status;
    return fd;
}

bool pc_file_read_at(int fd, uint64_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ptrdiff_t got = pc_os_read_at(fd, offset + done, (uint8_t *)data + done, size - done);
        if (got == 0)
            errno = EIO;
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool pc_file_read_all(const char *path, struct pc_buffer *out) {
    enum { STEP_BYTES = 64 << 10 };
    struct pc_os_status status;
    int fd = pc_file_open(out->arena->ctx, path, &status);
    if (fd < 0)
        return false;
    uint64_t size = status.size;
    ptrdiff_t got = -1;
    int cause = ENOMEM;
    for (size_t room = size ? (size_t)PC_MIN(size, SIZE_MAX) : STEP_BYTES; pc_buffer_reserve(out, room);) {
        got = pc_os_read(fd, out->data + out->size, out->capacity - out->size);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            cause = errno;
            break;
        }
        out->size += got > 0 ? (size_t)got : 0;
        room = size ? 0 : STEP_BYTES;
    }
    pc_os_close(fd);
    errno = cause;
    return got == 0;
}

bool pc_file_write(struct pc_context *ctx, int fd, uint64_t offset, struct pc_bytes data) {
    if (pc_fault_injected(ctx, PC_FAULT_WRITE)) {
        errno = ENOSPC;
        return false;
    }
    for (size_t done = 0; done < data.size;) {
        ptrdiff_t put = offset == PC_NO_OFFSET
                            ? pc_os_write(fd, data.data + done, data.size - done)
                            : pc_os_write_at(fd, offset + done, data.data + done, data.size - done);
        if (put < 0 && ((errno != EINTR && errno != EAGAIN) || !pc_file_wait(ctx, fd, true)))
            return false;
        done += put > 0 ? (size_t)put : 0;
        if (done < data.size && !pc_poll(ctx)) // A signal cuts a write to a pipe short.
            return false;
    }
    return true;
}

bool pc_file_wait(struct pc_context *ctx, int fd, bool writing) {
    enum { POLL_INTERVAL_MS = 100 };
    while (pc_poll(ctx))
        if (pc_os_wait_until_ready(fd, writing, POLL_INTERVAL_MS))
            return true;
    return false;
}

bool pc_file_is_directory(struct pc_context *ctx, const char *path) {
    struct pc_os_status status;
    return files_allowed(ctx) && pc_os_status(path, &status) && status.kind == PC_OS_FOLDER;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct listing {
    struct pc_arena *arena;
    pc_name_vec *names;
};

static bool add_name(void *user, const char *name) {
    struct listing *listing = user;
    return PC_VEC_PUSH(listing->arena, listing->names, pc_arena_text(listing->arena, name, strlen(name)));
}

bool pc_file_list(struct pc_arena *arena, const char *path, pc_name_vec *out) {
    size_t first = out->count;
    if (!files_allowed(arena->ctx) ||
        !pc_os_list(path, add_name, &(struct listing){.arena = arena, .names = out}))
        return false;
    if (out->count > first)
        qsort(out->at + first, out->count - first, sizeof *out->at, compare_names);
    return pc_ok(arena->ctx);
}
