#include "core/symbols/binary/byte_range.h"

#include "core/io/file.h"

static int open_identified(struct pc_context *ctx, const char *path, struct pc_file_identity *out) {
    struct pc_os_status status;
    int fd = pc_file_open(ctx, path, &status);
    if (fd >= 0)
        *out = (struct pc_file_identity){.device = status.device,
                                         .inode = status.inode,
                                         .size = status.size,
                                         .modified_ns = status.modified_ns};
    return fd;
}

bool pc_byte_range_of_file(struct pc_context *ctx, const char *path, struct pc_byte_range *out) {
    struct pc_file_identity identity;
    int fd = open_identified(ctx, path, &identity);
    if (fd < 0)
        return false;
    pc_os_close(fd);
    *out = (struct pc_byte_range){.path = path, .identity = identity, .size = identity.size};
    return true;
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
    struct pc_file_identity identity;
    int fd = open_identified(ctx, range->path, &identity);
    if (fd < 0)
        return false;
    bool done = memcmp(&identity, &range->identity, sizeof identity) == 0 &&
                pc_file_read_at(fd, range->offset + offset, data, size);
    pc_os_close(fd);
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

static bool or_go_without(struct pc_context *ctx, bool is_within_limit) {
    if (!is_within_limit)
        atomic_fetch_or(&ctx->went_without, PC_WITHOUT_TOO_LARGE);
    return is_within_limit;
}

bool pc_symbols_can_afford(struct pc_context *ctx, uint64_t size) {
    uint64_t budget = PC_MIN(ctx->limits.memory_bytes, (uint64_t)SIZE_MAX);
    uint64_t used = atomic_load_explicit(&ctx->used_bytes, memory_order_relaxed);
    return or_go_without(ctx, used < budget && size <= (budget - used) / 2);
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
