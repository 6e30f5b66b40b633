#include "core/base/file.h"

#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool files_allowed(const struct pc_context *ctx) {
    if (ctx->options.no_files)
        errno = EACCES;
    return !ctx->options.no_files;
}

static bool is_regular(const struct stat *status) {
    if (!S_ISREG(status->st_mode))
        errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
    return S_ISREG(status->st_mode);
}

int pc_file_open(struct pc_context *ctx, const char *path, uint64_t *size_out) {
    // Merely opening some devices has effects, so look first; then look again, as the name may have moved.
    struct stat status;
    if (!files_allowed(ctx) || stat(path, &status) != 0 || !is_regular(&status))
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return -1;
    if (fstat(fd, &status) != 0 || !is_regular(&status)) {
        close(fd);
        return -1;
    }
    if (size_out)
        *size_out = (uint64_t)status.st_size;
    return fd;
}

bool pc_file_read_at(int fd, uint64_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (uint8_t *)data + done, size - done, (off_t)(offset + done));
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
    uint64_t size = 0;
    int fd = pc_file_open(out->arena->ctx, path, &size);
    if (fd < 0)
        return false;
    ssize_t got = -1;
    int cause = ENOMEM;
    for (size_t room = size ? (size_t)PC_MIN(size, SIZE_MAX) : STEP_BYTES; pc_buffer_reserve(out, room);) {
        got = read(fd, out->data + out->size, out->capacity - out->size);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            cause = errno;
            break;
        }
        out->size += got > 0 ? (size_t)got : 0;
        room = size ? 0 : STEP_BYTES;
    }
    close(fd);
    errno = cause;
    return got == 0;
}

bool pc_file_write(struct pc_context *ctx, int fd, uint64_t offset, struct pc_bytes data) {
    if (pc_fault_injected(ctx, PC_FAULT_WRITE)) {
        errno = ENOSPC;
        return false;
    }
    for (size_t done = 0; done < data.size;) {
        ssize_t put = offset == PC_NO_OFFSET
                          ? write(fd, data.data + done, data.size - done)
                          : pwrite(fd, data.data + done, data.size - done, (off_t)(offset + done));
        if (put < 0 && !pc_file_try_again(ctx, fd, true))
            return false;
        done += put > 0 ? (size_t)put : 0;
        if (done < data.size && !pc_poll(ctx)) // A signal cuts a write to a pipe short.
            return false;
    }
    return true;
}

bool pc_file_try_again(struct pc_context *ctx, int fd, bool writing) {
    if (errno != EINTR && errno != EAGAIN)
        return false;
    return pc_file_wait(ctx, fd, writing);
}

bool pc_file_wait(struct pc_context *ctx, int fd, bool writing) {
    enum { POLL_INTERVAL_MS = 100 };
    struct pollfd wanted = {.fd = fd, .events = writing ? POLLOUT : POLLIN};
    while (pc_poll(ctx)) {
        int ready = poll(&wanted, 1, POLL_INTERVAL_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
    return false;
}

bool pc_file_is_directory(struct pc_context *ctx, const char *path) {
    struct stat status;
    return files_allowed(ctx) && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool pc_file_list(struct pc_arena *arena, const char *path, pc_name_vec *out) {
    DIR *directory = files_allowed(arena->ctx) ? opendir(path) : NULL;
    if (!directory)
        return false;
    size_t first = out->count;
    for (const struct dirent *entry; pc_ok(arena->ctx) && (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            PC_VEC_PUSH(arena, out, pc_arena_text(arena, entry->d_name, strlen(entry->d_name)));
    closedir(directory);
    if (out->count > first)
        qsort(out->at + first, out->count - first, sizeof *out->at, compare_names);
    return pc_ok(arena->ctx);
}

const char *pc_path_under(struct pc_arena *arena, const char *root, struct pc_bytes path) {
    struct pc_buffer joined = {.arena = arena};
    pc_buffer_str(&joined, root);
    size_t floor = joined.size;
    for (struct pc_bytes rest = pc_bytes_until_nul(path); rest.size;) {
        struct pc_bytes part = pc_text_split(&rest, '/');
        if (pc_bytes_is(part, "..")) {
            while (joined.size > floor && joined.data[--joined.size] != '/') {
            }
        } else if (part.size && !pc_bytes_is(part, ".")) {
            pc_buffer_char(&joined, '/');
            pc_buffer_bytes(&joined, part);
        }
    }
    const char *result = pc_ok(arena->ctx) ? pc_arena_text(arena, joined.data, joined.size) : "";
    pc_arena_free(arena, joined.data);
    return result;
}

const char *pc_errno_text(int number, char storage[static 96]) {
    if (strerror_r(number, storage, 96) != 0)
        (void)snprintf(storage, 96, "error %d", number);
    return storage;
}
