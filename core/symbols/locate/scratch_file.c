#include "core/symbols/locate/scratch_file.h"

#include "core/io/file.h"

#include <errno.h>

void pc_scratch_file_init(struct pc_scratch_file *scratch) {
    *scratch = (struct pc_scratch_file){.fd = -1};
    pc_os_mutex_init(&scratch->lock);
}

void pc_scratch_file_deinit(struct pc_scratch_file *scratch) {
    if (scratch->fd >= 0)
        pc_os_close(scratch->fd);
    pc_os_mutex_deinit(&scratch->lock);
}

static bool cannot_unpack(struct pc_context *ctx, const char *name) {
    return pc_fail(ctx, PC_E_IO, "cannot unpack %s into a temporary file: %s", name, PC_ERRNO_TEXT(errno));
}

static bool append(struct pc_scratch_file *scratch, struct pc_source *source, const char *name,
                   struct pc_byte_range *out) {
    struct pc_context *ctx = source->ctx;
    errno = EACCES;
    if (scratch->fd < 0 && ctx->temporary_folder)
        scratch->fd = pc_os_create_scratch(ctx->temporary_folder);
    if (scratch->fd < 0)
        return cannot_unpack(ctx, name);
    uint64_t end = scratch->size;
    for (struct pc_bytes piece; (piece = pc_source_peek(source, 1)).size; end += piece.size) {
        if (!pc_within_limit(ctx, PC_LIMIT_TEMPORARY, end + piece.size, PC_NO_OFFSET) || !pc_poll(ctx))
            return false;
        if (!pc_file_write(ctx, scratch->fd, end, piece))
            return cannot_unpack(ctx, name);
        pc_source_advance(source, piece.size);
    }
    if (source->wrapper_damage)
        pc_source_fail(source, PC_E_CORRUPT, PC_NO_OFFSET, "%s", source->wrapper_damage);
    if (!pc_ok(ctx))
        return false;
    *out = (struct pc_byte_range){.path = name,
                                  .offset = scratch->size,
                                  .size = end - scratch->size,
                                  .is_unpacked = true,
                                  .scratch_fd = scratch->fd};
    scratch->size = end;
    return true;
}

bool pc_scratch_file_add(struct pc_scratch_file *scratch, struct pc_source *source, const char *name,
                         struct pc_byte_range *out) {
    pc_os_lock(&scratch->lock);
    bool done = append(scratch, source, name, out);
    pc_os_unlock(&scratch->lock);
    return done;
}

static struct pc_file_identity identity_at(const char *path) {
    struct pc_os_status status;
    return pc_os_status(path, &status) ? pc_file_identity_of(&status) : (struct pc_file_identity){0};
}

bool pc_scratch_file_add_pipe(struct pc_scratch_file *scratch, struct pc_context *ctx, const char *path,
                              struct pc_byte_range *out) {
    pc_os_lock(&scratch->lock);
    const struct pc_file_identity now = identity_at(path);
    if (!scratch->pipe_content.is_unpacked || memcmp(&now, &scratch->pipe, sizeof now) != 0) {
        struct pc_source *source =
            pc_source_open(ctx, &(struct pc_input){.kind = PC_INPUT_PATH, .name = path});
        if (source && append(scratch, source, path, &scratch->pipe_content))
            scratch->pipe = identity_at(path);
        pc_source_close(source);
    }
    *out = scratch->pipe_content;
    out->path = path;
    pc_os_unlock(&scratch->lock);
    return pc_ok(ctx);
}
