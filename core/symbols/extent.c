#include "core/symbols/extent.h"

#include "core/base/file.h"

#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static int open_stamped(struct pc_context *ctx, const char *path, struct pc_file_stamp *out) {
    int fd = pc_file_open(ctx, path, NULL);
    if (fd < 0)
        return -1;
    struct stat status;
    if (fstat(fd, &status) != 0) {
        close(fd);
        return -1;
    }
    *out = (struct pc_file_stamp){
        .device = (uint64_t)status.st_dev,
        .inode = (uint64_t)status.st_ino,
        .size = (uint64_t)status.st_size,
        .modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec,
    };
    return fd;
}

bool pc_extent_of_file(struct pc_context *ctx, const char *path, struct pc_extent *out) {
    struct pc_file_stamp stamp;
    int fd = open_stamped(ctx, path, &stamp);
    if (fd < 0)
        return false;
    close(fd);
    *out = (struct pc_extent){.path = path, .stamp = stamp, .size = stamp.size};
    return true;
}

static bool holds(const struct pc_extent *extent, uint64_t offset, uint64_t size) {
    return offset <= extent->size && size <= extent->size - offset;
}

bool pc_extent_part(const struct pc_extent *extent, uint64_t offset, uint64_t size, struct pc_extent *out) {
    if (!holds(extent, offset, size))
        return false;
    *out = *extent;
    out->offset += offset;
    out->size = size;
    return true;
}

bool pc_extent_read(struct pc_context *ctx, const struct pc_extent *extent, uint64_t offset, void *data,
                    size_t size) {
    if (!holds(extent, offset, size))
        return false;
    if (size == 0)
        return true;
    if (!extent->path) {
        memcpy(data, extent->memory + extent->offset + offset, size);
        return true;
    }
    struct pc_file_stamp stamp;
    int fd = open_stamped(ctx, extent->path, &stamp);
    if (fd < 0)
        return false;
    bool done = memcmp(&stamp, &extent->stamp, sizeof stamp) == 0 &&
                pc_file_read_at(fd, extent->offset + offset, data, size);
    close(fd);
    return done;
}

struct pc_bytes pc_extent_load(struct pc_arena *arena, const struct pc_extent *extent, uint64_t offset,
                               uint64_t size) {
    if (size == 0 || !holds(extent, offset, size))
        return pc_bytes_str("");
    if (!extent->path)
        return pc_bytes_of(extent->memory + extent->offset + offset, (size_t)size);
    void *copy = pc_symbols_allocate(arena, size, 1);
    if (copy && pc_extent_read(arena->ctx, extent, offset, copy, (size_t)size))
        return pc_bytes_of(copy, (size_t)size);
    pc_arena_free(arena, copy);
    return pc_bytes_str("");
}

static bool or_go_without(struct pc_context *ctx, bool is_within_limit) {
    if (!is_within_limit)
        atomic_fetch_or(&ctx->went_without, PC_WITHOUT_TOO_LARGE);
    return is_within_limit;
}

bool pc_symbols_can_afford(struct pc_context *ctx, uint64_t size) {
    uint64_t budget = PC_MIN(ctx->options.max_memory_bytes, (uint64_t)SIZE_MAX);
    uint64_t used = atomic_load_explicit(&ctx->used_bytes, memory_order_relaxed);
    return or_go_without(ctx, used < budget && size <= (budget - used) / 2);
}

bool pc_symbols_may_unpack(struct pc_context *ctx, uint64_t size) {
    return or_go_without(ctx, size <= ctx->options.max_unpacked_bytes);
}

void *pc_symbols_allocate(struct pc_arena *arena, uint64_t count, size_t item_bytes) {
    if (count == 0 || count > UINT64_MAX / item_bytes ||
        !pc_symbols_can_afford(arena->ctx, count * item_bytes))
        return NULL;
    return pc_arena_resize(arena, NULL, (size_t)count, item_bytes);
}
