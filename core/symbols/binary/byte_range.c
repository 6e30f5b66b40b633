#include "core/symbols/binary/byte_range.h"

#include "core/io/file.h"

#include <errno.h>

enum { SETTLING_NS = 20000000 }; // Two ticks of the slowest timer that Linux offers.

struct pc_file_identity pc_file_identity_of(const struct pc_os_status *status) {
    return (struct pc_file_identity){.device = status->device,
                                     .inode = status->inode,
                                     .size = status->size,
                                     .modified_ns = status->modified_ns,
                                     .changed_ns = status->changed_ns};
}

bool pc_file_is_unsettled(const struct pc_file_identity *identity) {
    return pc_os_wall_ns() - identity->changed_ns < SETTLING_NS;
}

void pc_fail_if_exhausted(struct pc_context *ctx, const char *path) {
    const int cause = errno;
    if (cause == EMFILE || cause == ENFILE || cause == ENOMEM)
        pc_fail(ctx, PC_E_IO, "cannot open %s: %s", path, PC_ERRNO_TEXT(cause));
    errno = cause;
}

static int open_file(struct pc_context *ctx, const char *path, struct pc_os_status *status_out) {
    int fd = pc_file_open(ctx, path, status_out);
    if (fd < 0)
        pc_fail_if_exhausted(ctx, path);
    return fd;
}

bool pc_byte_range_of_file(struct pc_context *ctx, const char *path, struct pc_byte_range *out) {
    struct pc_os_status status;
    int fd = open_file(ctx, path, &status);
    if (fd < 0)
        return false;
    pc_os_close(fd);
    *out = (struct pc_byte_range){.path = path,
                                  .identity = pc_file_identity_of(&status),
                                  .size = status.size,
                                  .has_other_names = status.links > 1};
    return true;
}

bool pc_read_small_file(const char *path, struct pc_buffer *out) {
    if (pc_file_read_all(path, out))
        return true;
    pc_fail_if_exhausted(out->arena->ctx, path);
    return false;
}

static bool holds(const struct pc_byte_range *range, uint64_t offset, uint64_t size) {
    return offset <= range->size && size <= range->size - offset;
}

bool pc_byte_range_part(const struct pc_byte_range *range, uint64_t offset, uint64_t size,
                        struct pc_byte_range *out) {
    if (!holds(range, offset, size))
        return false;
    *out = *range;
    out->offset += offset;
    out->size = size;
    return true;
}

void pc_byte_range_key(struct pc_buffer *key, const struct pc_byte_range *range) {
    pc_buffer_add(key, &range->identity, sizeof range->identity);
    pc_buffer_le64(key, range->offset);
    pc_buffer_le64(key, range->size);
}

/** Making or removing a hard link counts as a change of the file. `perf record` does that to system libraries
 * for its build-id cache, at any time, and leaves their content as it is. */
static bool is_unchanged(const struct pc_byte_range *range, const struct pc_os_status *status) {
    struct pc_file_identity now = pc_file_identity_of(status);
    if (range->has_other_names || status->links > 1)
        now.changed_ns = range->identity.changed_ns;
    return memcmp(&now, &range->identity, sizeof now) == 0;
}

bool pc_byte_range_read(struct pc_context *ctx, const struct pc_byte_range *range, uint64_t offset,
                        void *data, size_t size) {
    if (!holds(range, offset, size))
        return false;
    if (size == 0)
        return true;
    if (!range->path) {
        memcpy(data, range->memory + range->offset + offset, size);
        return true;
    }
    if (range->is_unpacked)
        return pc_file_read_at(range->scratch_fd, range->offset + offset, data, size);
    struct pc_os_status status;
    int fd = open_file(ctx, range->path, &status);
    bool done =
        fd >= 0 && is_unchanged(range, &status) && pc_file_read_at(fd, range->offset + offset, data, size);
    if (fd >= 0)
        pc_os_close(fd);
    if (!done)
        atomic_fetch_or(&ctx->went_without, PC_WITHOUT_CHANGED);
    return done;
}

struct pc_bytes pc_byte_range_load(struct pc_arena *arena, const struct pc_byte_range *range, uint64_t offset,
                                   uint64_t size) {
    if (size == 0 || !holds(range, offset, size))
        return pc_bytes_str("");
    if (!range->path)
        return pc_bytes_of(range->memory + range->offset + offset, (size_t)size);
    void *copy = pc_symbols_allocate(arena, size, 1);
    if (copy && pc_byte_range_read(arena->ctx, range, offset, copy, (size_t)size))
        return pc_bytes_of(copy, (size_t)size);
    pc_arena_free(arena, copy);
    return pc_bytes_str("");
}

static ptrdiff_t read_on(void *user, void *data, size_t size) {
    struct pc_range_input *reader = user;
    struct pc_byte_range *rest = &reader->rest;
    size = (size_t)PC_MIN(size, rest->size);
    if (!rest->path && size)
        memcpy(data, rest->memory + rest->offset, size);
    else if (!pc_file_read_at(reader->fd, rest->offset, data, size))
        return -1;
    rest->offset += size;
    rest->size -= size;
    return (ptrdiff_t)size;
}

void pc_range_input_init(struct pc_range_input *reader, struct pc_context *ctx,
                         const struct pc_byte_range *range) {
    *reader = (struct pc_range_input){.input = {.kind = PC_INPUT_CALLBACK,
                                                .name = range->path ? range->path : "memory",
                                                .read = read_on,
                                                .user = reader},
                                      .rest = *range,
                                      .fd = range->is_unpacked ? range->scratch_fd : -1};
    if (!range->path || range->is_unpacked)
        return;
    struct pc_os_status now;
    reader->fd = open_file(ctx, range->path, &now);
    if (reader->fd >= 0 && (now.device != range->identity.device || now.inode != range->identity.inode)) {
        atomic_fetch_or(&ctx->went_without, PC_WITHOUT_CHANGED);
        reader->rest.size = 0;
    }
}

void pc_range_input_deinit(struct pc_range_input *reader) {
    if (reader->fd >= 0 && !reader->rest.is_unpacked)
        pc_os_close(reader->fd);
}

static bool or_go_without(struct pc_context *ctx, bool is_within_limit) {
    if (!is_within_limit)
        atomic_fetch_or(&ctx->went_without, PC_WITHOUT_TOO_LARGE);
    return is_within_limit;
}

bool pc_symbols_can_afford(struct pc_context *ctx, uint64_t size) {
    uint64_t budget = PC_MIN(ctx->limits.memory_bytes, (uint64_t)SIZE_MAX);
    uint64_t used = atomic_load_explicit(&ctx->used_bytes, memory_order_relaxed);
    uint64_t left = used < budget ? budget - used : 0;
    return or_go_without(ctx, size <= left - left / 8); // The rest is for the small things around it.
}

bool pc_symbols_may_unpack(struct pc_context *ctx, uint64_t size) {
    return or_go_without(ctx, size <= ctx->limits.unpacked_bytes);
}

void *pc_symbols_allocate(struct pc_arena *arena, uint64_t count, size_t item_bytes) {
    if (count == 0 || count > UINT64_MAX / item_bytes ||
        !pc_symbols_can_afford(arena->ctx, count * item_bytes))
        return NULL;
    return pc_arena_resize(arena, NULL, (size_t)count, item_bytes);
}
