#include "core/io/sink.h"

#include "core/io/file.h"
#include "core/io/gzip.h"
#include "core/io/spool.h"
#include "core/io/staging.h"

#include <errno.h>
#include <stdlib.h>

// Bytes go from `out` through the spool, if there is one, then through gzip, then to the output.
struct pc_sink_state {
    struct pc_output *output;
    int fd;       // -1 for memory and callbacks.
    bool owns_fd; // Unless the staging does.
    struct pc_staging staging;
    struct pc_buffer memory;
    bool wants_gzip, wants_patching;
    struct pc_spool *spool;
    struct pc_gzip_writer *gzip;
};

static bool cannot_write(struct pc_sink *sink) {
    return pc_fail(sink->ctx, PC_E_IO, "cannot write %s: %s", sink->name, PC_ERRNO_TEXT(errno));
}

static bool is_written_in_place(const char *path) {
    struct pc_os_status status;
    return (pc_os_status(path, &status) && status.kind != PC_OS_REGULAR) ||
           strcmp(path, "/dev/stdout") == 0 || pc_bytes_starts(pc_bytes_str(path), "/dev/fd/");
}

static void open_path(struct pc_sink *sink, const char *path) {
    struct pc_sink_state *state = sink->state;
    if (sink->ctx->limits.no_files) {
        pc_fail(sink->ctx, PC_E_USAGE, "%s: files are forbidden by the options", path);
    } else if (is_written_in_place(path)) {
        state->fd = pc_os_open_to_append(path);
        state->owns_fd = state->fd >= 0;
        if (state->fd < 0 && pc_poll(sink->ctx))
            cannot_write(sink);
    } else if (pc_staging_open(&state->staging, path)) {
        state->fd = state->staging.fd;
        sink->path = path;
    }
}

struct pc_sink *pc_sink_open(struct pc_context *ctx, struct pc_output *output) {
    struct pc_sink *sink = pc_arena_create(ctx, sizeof *sink);
    struct pc_sink_state *state = sink ? PC_NEW(&sink->arena, struct pc_sink_state) : NULL;
    if (!state) {
        pc_arena_destroy(sink);
        return NULL;
    }
    *state = (struct pc_sink_state){.output = output,
                                    .fd = output->kind == PC_OUTPUT_FD ? output->fd : -1,
                                    .staging = {.arena = &sink->arena, .fd = -1},
                                    .memory.arena = &sink->arena};
    sink->ctx = ctx;
    sink->out.arena = &sink->arena;
    sink->name = output->name;
    sink->state = state;
    if (output->kind == PC_OUTPUT_PATH)
        open_path(sink, output->name);
    struct pc_os_status status;
    sink->is_stream =
        output->kind != PC_OUTPUT_MEMORY &&
        !(state->fd >= 0 && pc_os_open_status(state->fd, &status) && status.kind == PC_OS_REGULAR);
    if (pc_ok(ctx))
        return sink;
    pc_sink_close(sink);
    return NULL;
}

void pc_sink_close(struct pc_sink *sink) {
    if (!sink)
        return;
    pc_gzip_writer_destroy(sink->state->gzip);
    pc_spool_destroy(sink->state->spool);
    pc_staging_close(&sink->state->staging);
    if (sink->state->owns_fd)
        pc_os_close(sink->state->fd);
    pc_arena_destroy(sink);
}

void pc_sink_use_gzip(struct pc_sink *sink) {
    sink->state->wants_gzip = true;
}

void pc_sink_allow_patching(struct pc_sink *sink) {
    sink->state->wants_patching = true;
}

static void write_to_output(void *user, struct pc_bytes bytes) {
    struct pc_sink *sink = user;
    struct pc_sink_state *state = sink->state;
    if (bytes.size == 0 || !pc_ok(sink->ctx))
        return;
    if (state->output->kind == PC_OUTPUT_MEMORY)
        pc_buffer_bytes(&state->memory, bytes);
    else if (state->output->kind == PC_OUTPUT_CALLBACK
                 ? !state->output->write(state->output->user, bytes.data, bytes.size)
                 : !pc_file_write(sink->ctx, state->fd, PC_NO_OFFSET, bytes))
        cannot_write(sink);
}

static void write_past_spool(struct pc_sink *sink, struct pc_bytes bytes) {
    struct pc_sink_state *state = sink->state;
    if (state->wants_gzip && !state->gzip)
        state->gzip = pc_gzip_writer_create(sink->ctx, write_to_output, sink);
    if (state->gzip)
        pc_gzip_write(state->gzip, bytes);
    else
        write_to_output(sink, bytes);
}

static bool needs_spool(const struct pc_sink *sink) {
    const struct pc_sink_state *state = sink->state;
    return state->wants_patching &&
           (state->wants_gzip || (!sink->path && state->output->kind != PC_OUTPUT_MEMORY));
}

bool pc_sink_flush(struct pc_sink *sink) {
    struct pc_sink_state *state = sink->state;
    if (!state->spool && needs_spool(sink))
        state->spool = pc_spool_create(sink->ctx);
    if (state->spool)
        pc_spool_append(state->spool, pc_buffer_view(&sink->out));
    else
        write_past_spool(sink, pc_buffer_view(&sink->out));
    sink->flushed_bytes += sink->out.size;
    sink->out.size = 0;
    return pc_poll(sink->ctx);
}

void pc_sink_patch(struct pc_sink *sink, uint64_t offset, struct pc_bytes data) {
    struct pc_sink_state *state = sink->state;
    if (data.size == 0 || !pc_ok(sink->ctx))
        return;
    if (offset >= sink->flushed_bytes)
        memcpy(sink->out.data + (offset - sink->flushed_bytes), data.data, data.size);
    else if (offset + data.size > sink->flushed_bytes && !pc_sink_flush(sink))
        return;
    else if (state->spool)
        pc_spool_patch(state->spool, offset, data);
    else if (state->output->kind == PC_OUTPUT_MEMORY)
        memcpy(state->memory.data + offset, data.data, data.size);
    else if (!pc_file_write(sink->ctx, state->fd, offset, data))
        cannot_write(sink);
}

bool pc_sink_begin_folder(struct pc_sink *sink, const char *suffix) {
    return pc_staging_begin_folder(&sink->state->staging,
                                   pc_arena_printf(&sink->arena, "%s%s", sink->path, suffix));
}

void pc_sink_renew_folder(struct pc_sink *sink, const char *suffix) {
    if (sink->path)
        pc_staging_renew_folder(&sink->state->staging,
                                pc_arena_printf(&sink->arena, "%s%s", sink->path, suffix));
}

bool pc_sink_add_file(struct pc_sink *sink, struct pc_bytes name, struct pc_bytes content) {
    return pc_staging_add_file(&sink->state->staging, name, content);
}

bool pc_sink_copy_folder(struct pc_sink *sink, const char *beside, const char *suffix) {
    const char *original = pc_arena_printf(&sink->arena, "%s%s", beside, suffix);
    if (!pc_staging_is_our_folder(&sink->arena, original))
        return true;
    if (sink->path && pc_sink_begin_folder(sink, suffix))
        pc_staging_copy_folder(&sink->state->staging, original);
    return sink->path != NULL;
}

static void drain_spool(struct pc_sink *sink) {
    struct pc_spool *spool = sink->state->spool;
    uint8_t *chunk = pc_buffer_reserve(&sink->out, PC_SINK_CHUNK_BYTES);
    for (uint64_t at = 0; chunk && at < pc_spool_size(spool) && pc_poll(sink->ctx);
         at += PC_SINK_CHUNK_BYTES) {
        size_t size = (size_t)PC_MIN(pc_spool_size(spool) - at, PC_SINK_CHUNK_BYTES);
        if (pc_spool_read(spool, at, chunk, size))
            write_past_spool(sink, pc_bytes_of(chunk, size));
    }
}

static bool hand_over_memory(struct pc_sink *sink) {
    struct pc_output *output = sink->state->output;
    struct pc_bytes bytes = pc_buffer_view(&sink->state->memory);
    uint8_t *copy = malloc(bytes.size + 1);
    if (!copy)
        return pc_fail(sink->ctx, PC_E_NOMEM, "out of memory");
    memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = 0;
    free(output->memory);
    output->memory = copy;
    output->memory_size = bytes.size;
    return true;
}

bool pc_sink_commit(struct pc_sink *sink) {
    struct pc_sink_state *state = sink->state;
    if (pc_sink_flush(sink) && state->spool)
        drain_spool(sink);
    if (state->gzip)
        pc_gzip_finish(state->gzip);
    if (!pc_poll(sink->ctx))
        return false;
    if (sink->path)
        return pc_staging_commit(&state->staging);
    return state->output->kind != PC_OUTPUT_MEMORY || hand_over_memory(sink);
}
