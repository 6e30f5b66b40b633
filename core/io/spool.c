#include "core/io/spool.h"

#include "core/io/file.h"

#include <errno.h>

enum { MOST_IN_MEMORY_BYTES = 8 << 20 };

struct pc_spool {
    struct pc_arena arena;
    struct pc_buffer memory;
    int fd; // -1 while the bytes are in memory.
    uint64_t size;
    uint64_t charged_bytes; // To the limit on temporary files.
};

static bool fail_with_errno(struct pc_spool *spool) {
    return pc_fail(spool->arena.ctx, PC_E_IO, "a temporary file in %s: %s (TMPDIR says where they go)",
                   spool->arena.ctx->temporary_folder, PC_ERRNO_TEXT(errno));
}

struct pc_spool *pc_spool_create(struct pc_context *ctx) {
    struct pc_spool *spool = pc_arena_create(ctx, sizeof *spool);
    if (spool) {
        spool->memory.arena = &spool->arena;
        spool->fd = -1;
    }
    return spool;
}

void pc_spool_destroy(struct pc_spool *spool) {
    if (!spool)
        return;
    if (spool->fd >= 0)
        pc_os_close(spool->fd);
    atomic_fetch_sub(&spool->arena.ctx->temporary_bytes, spool->charged_bytes);
    pc_arena_destroy(spool);
}

uint64_t pc_spool_size(const struct pc_spool *spool) {
    return spool->size;
}

static bool move_to_file(struct pc_spool *spool) {
    spool->fd = pc_os_create_scratch(spool->arena.ctx->temporary_folder);
    if (spool->fd < 0 || !pc_file_write(spool->arena.ctx, spool->fd, 0, pc_buffer_view(&spool->memory)))
        return fail_with_errno(spool);
    pc_arena_free(&spool->arena, spool->memory.data);
    spool->memory = (struct pc_buffer){.arena = &spool->arena};
    return true;
}

/** An input may be in a file for seeking, another for sorting and a third for the output, at no risk. */
static bool may_fill_file(struct pc_spool *spool, uint64_t size) {
    enum { HARMLESS_COPIES = 4 };
    struct pc_context *ctx = spool->arena.ctx;
    uint64_t more = size - spool->charged_bytes;
    spool->charged_bytes = size;
    uint64_t total = atomic_fetch_add(&ctx->temporary_bytes, more) + more;
    uint64_t harmless = HARMLESS_COPIES * atomic_load(&ctx->packed_bytes);
    return pc_within_limit(ctx, PC_LIMIT_TEMPORARY, total - PC_MIN(total, harmless), PC_NO_OFFSET);
}

bool pc_spool_append(struct pc_spool *spool, struct pc_bytes data) {
    const struct pc_context *ctx = spool->arena.ctx;
    const bool may_use_files = ctx->temporary_folder && !ctx->limits.no_files;
    const uint64_t start = spool->size, end = start + data.size;
    if (spool->fd < 0 &&
        (!may_use_files || end <= PC_MIN(MOST_IN_MEMORY_BYTES, ctx->limits.memory_bytes / 16))) {
        pc_buffer_bytes(&spool->memory, data);
        spool->size = spool->memory.size;
        return pc_ok(spool->arena.ctx);
    }
    if (!pc_ok(spool->arena.ctx) || !may_fill_file(spool, end) || (spool->fd < 0 && !move_to_file(spool)))
        return false;
    spool->size = end;
    return pc_file_write(spool->arena.ctx, spool->fd, start, data) || fail_with_errno(spool);
}

bool pc_spool_patch(struct pc_spool *spool, uint64_t offset, struct pc_bytes data) {
    if (!pc_ok(spool->arena.ctx))
        return false;
    if (spool->fd >= 0)
        return pc_file_write(spool->arena.ctx, spool->fd, offset, data) || fail_with_errno(spool);
    if (data.size)
        memcpy(spool->memory.data + offset, data.data, data.size);
    return true;
}

bool pc_spool_read(struct pc_spool *spool, uint64_t offset, void *data, size_t size) {
    if (!pc_ok(spool->arena.ctx))
        return false;
    if (spool->fd >= 0)
        return pc_file_read_at(spool->fd, offset, data, size) || fail_with_errno(spool);
    if (size)
        memcpy(data, spool->memory.data + offset, size);
    return true;
}
