#include "core/io/sink.h"

#include "core/base/parallel.h"
#include "core/io/file.h"
#include "core/io/gzip_writer.h"
#include "core/io/spool.h"
#include "core/io/staging.h"
#include "core/io/staging_manifest.h"

#include <errno.h>
#include <stdlib.h>

// Bytes go from `out` through the spool, if there is one, then through gzip, then to the output.
struct pc_sink_state {
    struct pc_output *output;
    int fd;                     // -1 for memory and callbacks.
    bool owns_fd;               // It was opened here, and is not the staging's.
    struct pc_staging *staging; // NULL unless the output is a regular file given by its path.
    size_t unsynced_bytes;
    struct pc_buffer memory;
    bool wants_gzip, wants_patching;
    struct pc_spool *spool;
    struct pc_gzip_writer *gzip;

    /* Plain bytes for a file go straight from `out` to the output, on another thread. */
    struct pc_buffer behind;
    struct pc_task writing_behind;
};

static bool cannot_write(struct pc_sink *sink) {
    return pc_output_fail(sink->state->output, sink->ctx, sink->name);
}

/** A name such as /dev/stderr stands for the descriptor itself, so that the shell's `>>` appends. */
static bool open_path(struct pc_sink *sink, const char *path) {
    struct pc_sink_state *state = sink->state;
    if (sink->ctx->limits.no_files)
        return pc_fail(sink->ctx, PC_E_USAGE, "%s: files are forbidden by the options", path);
    char target[PC_OS_PATH_BYTES];
    struct pc_os_status status;
    int descriptor = PC_OS_NO_DESCRIPTOR;
    if (!pc_os_follow_links(path, target, &descriptor))
        return false;
    if (descriptor >= 0) {
        state->fd = descriptor;
        return pc_os_open_status(descriptor, &status);
    }
    bool exists = pc_os_status(path, &status);
    if (!exists && (errno != ENOENT || !*path)) // Also a link that the system would not let us follow.
        return false;
    if (descriptor == PC_OS_FOREIGN_DESCRIPTOR || (exists && status.kind != PC_OS_REGULAR)) {
        state->fd = pc_os_open_to_append(path);
        state->owns_fd = state->fd >= 0;
        return state->owns_fd;
    }
    state->staging =
        pc_output_guard_read_only(state->output, sink->ctx) ? pc_staging_open(sink->ctx, target) : NULL;
    if (!state->staging)
        return false;
    state->fd = state->staging->fd;
    sink->path = path;
    return true;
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
                                    .memory.arena = &sink->arena,
                                    .behind.arena = &sink->arena};
    sink->ctx = ctx;
    sink->out.arena = &sink->arena;
    sink->name = output->name;
    sink->state = state;
    if (output->kind == PC_OUTPUT_PATH && !open_path(sink, output->name)) {
        int cause = errno;
        pc_poll(ctx); // A signal that ended the wait for a FIFO's reader is a cancellation.
        errno = cause;
        cannot_write(sink);
    }
    sink->takes_side_files = sink->path || output->add_side_file;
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
    pc_task_wait(&sink->state->writing_behind);
    pc_gzip_writer_destroy(sink->state->gzip);
    pc_spool_destroy(sink->state->spool);
    pc_staging_destroy(sink->state->staging);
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

    // The disk works while we do, so that little is left to wait for in the end.
    enum { SYNC_STEP_BYTES = 8 << 20 };
    state->unsynced_bytes += state->staging ? bytes.size : 0;
    if (state->unsynced_bytes >= SYNC_STEP_BYTES) {
        pc_os_start_sync(state->fd);
        state->unsynced_bytes = 0;
    }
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

static void write_plain(struct pc_sink *sink, struct pc_bytes bytes) {
    struct pc_sink_state *state = sink->state;
    if (!state->spool && needs_spool(sink))
        state->spool = pc_spool_create(sink->ctx);
    if (state->spool)
        pc_spool_append(state->spool, bytes);
    else
        write_past_spool(sink, bytes);
    sink->flushed_bytes += bytes.size;
}

static void write_behind(void *user) {
    struct pc_sink *sink = user;
    write_to_output(sink, pc_buffer_view(&sink->state->behind));
}

static void start_writing_behind(struct pc_sink *sink) {
    struct pc_sink_state *state = sink->state;
    const struct pc_buffer written = state->behind;
    state->behind = sink->out;
    sink->out = written;
    sink->flushed_bytes += state->behind.size;
    pc_task_start(sink->ctx->pool, &state->writing_behind, write_behind, sink);
}

/** When it returns, nothing is being written behind. */
static bool flush_here(struct pc_sink *sink) {
    pc_task_wait(&sink->state->writing_behind);
    write_plain(sink, pc_buffer_view(&sink->out));
    sink->out.size = 0;
    return pc_poll(sink->ctx);
}

bool pc_sink_flush(struct pc_sink *sink) {
    enum { LEAST_BYTES_FOR_A_THREAD = 4 << 20 };
    if (!sink->ctx->pool || !sink->path || sink->state->wants_gzip ||
        sink->flushed_bytes < LEAST_BYTES_FOR_A_THREAD)
        return flush_here(sink);
    pc_task_wait(&sink->state->writing_behind);
    start_writing_behind(sink);
    sink->out.size = 0;
    return pc_poll(sink->ctx);
}

/* ---- Parts ---- */

struct part_writer {
    struct pc_arena arena;
    struct pc_sink *sink;
    struct pc_sink_parts parts;
    struct pc_gzip_writer *gzip; // If each part is one of its pieces.
    struct pc_gzip_piece slots[PC_MOST_SLOTS];
};

static void encode_part(void *user, size_t index, size_t slot) {
    struct part_writer *w = user;
    if (pc_ok(w->arena.ctx))
        w->parts.encode(w->parts.user, index, &w->slots[slot].plain);
    if (w->gzip)
        pc_gzip_piece_compress(&w->slots[slot]);
}

static void write_part(void *user, size_t index, size_t slot) {
    (void)index;
    struct part_writer *w = user;
    struct pc_gzip_piece *part = &w->slots[slot];
    if (w->gzip) {
        w->sink->flushed_bytes += part->plain.size;
        pc_gzip_write_piece(w->gzip, part);
    } else {
        write_plain(w->sink, pc_buffer_view(&part->plain));
    }
    part->plain.size = 0;
    pc_poll(w->arena.ctx);
}

bool pc_sink_write_parts(struct pc_sink *sink, struct pc_sink_parts parts) {
    if (parts.count == 1 && pc_ok(sink->ctx))
        parts.encode(parts.user, 0, &sink->out);
    struct part_writer *w =
        parts.count > 1 && flush_here(sink) ? pc_arena_create(sink->ctx, sizeof *w) : NULL;
    if (!w)
        return pc_sink_step(sink);
    w->sink = sink;
    w->parts = parts;
    w->gzip = sink->state->spool ? NULL : sink->state->gzip;
    if (w->gzip)
        pc_gzip_flush(w->gzip);
    for (size_t i = 0; i < PC_MOST_SLOTS; i++)
        pc_gzip_piece_init(&w->slots[i], sink->ctx);
    pc_for_each_in_order(sink->ctx->pool,
                         (struct pc_ordered_work){
                             .count = parts.count, .prepare = encode_part, .finish = write_part, .user = w});
    for (size_t i = 0; i < PC_MOST_SLOTS; i++)
        pc_gzip_piece_deinit(&w->slots[i]);
    pc_arena_destroy(w);
    return pc_ok(sink->ctx);
}

/* ---- Patches, side files and the end ---- */

void pc_sink_patch(struct pc_sink *sink, uint64_t offset, struct pc_bytes data) {
    struct pc_sink_state *state = sink->state;
    if (data.size == 0 || !pc_ok(sink->ctx))
        return;
    if (offset < sink->flushed_bytes)
        pc_task_wait(&state->writing_behind);
    if (offset >= sink->flushed_bytes)
        memcpy(sink->out.data + (offset - sink->flushed_bytes), data.data, data.size);
    else if (offset + data.size > sink->flushed_bytes && !flush_here(sink))
        return;
    else if (state->spool)
        pc_spool_patch(state->spool, offset, data);
    else if (state->output->kind == PC_OUTPUT_MEMORY)
        memcpy(state->memory.data + offset, data.data, data.size);
    else if (!pc_file_write(sink->ctx, state->fd, offset, data))
        cannot_write(sink);
}

static bool cannot_write_folder(struct pc_sink *sink) {
    const int cause = errno;
    pc_task_wait(&sink->state->writing_behind);
    errno = cause;
    return pc_output_fail(sink->state->output, sink->ctx, sink->state->staging->folder.path);
}

static bool begin_folder(struct pc_sink *sink, const char *suffix, bool only_to_replace) {
    return pc_ok(sink->ctx) && (pc_staged_folder_begin(&sink->state->staging->folder, sink->ctx, sink->path,
                                                       suffix, only_to_replace) ||
                                cannot_write_folder(sink));
}

bool pc_sink_begin_folder(struct pc_sink *sink, const char *suffix) {
    return sink->state->output->add_side_file || begin_folder(sink, suffix, false);
}

void pc_sink_renew_folder(struct pc_sink *sink, const char *suffix) {
    if (sink->path)
        begin_folder(sink, suffix, true);
}

static bool is_the_names_fault(int cause) {
    return cause == EEXIST || cause == ENOTDIR || cause == EISDIR || cause == ENAMETOOLONG ||
           cause == EILSEQ || cause == EINVAL;
}

/** Refuses the names that a folder would, so that the caller can store the files in one. */
static bool claim_name(struct pc_sink *sink, const char *name) {
    enum { LONGEST_PART_BYTES = 255 };
    struct pc_strings *names = &sink->side_files; // Each folder is there too, with its slash.
    const size_t length = strlen(name);
    if (length == 0 || length >= PC_OS_PATH_BYTES ||
        pc_strings_find(&sink->arena, names, pc_bytes_str(pc_arena_printf(&sink->arena, "%s/", name))))
        return false;
    for (size_t start = 0, end = 0; end < length; start = end + 1) {
        end = start + strcspn(name + start, "/");
        if (end - start > LONGEST_PART_BYTES || pc_strings_find(&sink->arena, names, pc_bytes_of(name, end)))
            return false;
        pc_strings_intern(&sink->arena, names, pc_bytes_of(name, PC_MIN(end + 1, length)));
    }
    return true;
}

static bool hand_over_side_file(struct pc_sink *sink, struct pc_bytes name, struct pc_bytes content) {
    struct pc_output *output = sink->state->output;
    const char *path = pc_path_under(&sink->arena, "", name);
    path += *path == '/';
    return claim_name(sink, path) && pc_poll(sink->ctx) &&
           (output->add_side_file(output->side_files_user, path, content.data, content.size) ||
            pc_output_fail(output, sink->ctx, path));
}

bool pc_sink_add_file(struct pc_sink *sink, struct pc_bytes name, struct pc_bytes content) {
    if (sink->state->output->add_side_file)
        return hand_over_side_file(sink, name, content);
    struct pc_staging *staging = sink->state->staging;
    if (!staging || !pc_staged_folder_is_begun(&staging->folder) || !pc_poll(sink->ctx))
        return false;
    return pc_staged_folder_add(&staging->folder, sink->ctx, name, content) ||
           (!is_the_names_fault(errno) && cannot_write_folder(sink));
}

static void add_copies(struct pc_sink *sink, const char *original) {
    struct pc_arena scratch = {.ctx = sink->ctx};
    struct pc_buffer content = {.arena = &scratch};
    pc_tree_vec tree = {0};
    if (!pc_tree_list(&scratch, original, &tree))
        pc_fail(sink->ctx, PC_E_IO, "cannot read %s: %s", original, PC_ERRNO_TEXT(errno));
    for (size_t i = 0; i < tree.count && pc_ok(sink->ctx); i++) {
        const struct pc_tree_entry *entry = &tree.at[i];
        pc_permissions_narrow(&sink->state->output->permissions, &entry->status, entry->path);
        if (entry->status.kind != PC_OS_REGULAR || strcmp(entry->name, PC_MANIFEST_NAME) == 0)
            continue;
        content.size = 0;
        if (pc_file_read_all(entry->path, &content))
            pc_sink_add_file(sink, pc_bytes_str(entry->name), pc_buffer_view(&content));
        else
            pc_fail(sink->ctx, PC_E_IO, "cannot read %s: %s", entry->path, PC_ERRNO_TEXT(errno));
    }
    pc_arena_release(&scratch);
}

bool pc_sink_copy_folder(struct pc_sink *sink, const char *beside, const char *suffix) {
    const char *original = pc_arena_printf(&sink->arena, "%s%s", beside, suffix);
    if (!pc_is_our_folder(original))
        return true;
    if (sink->takes_side_files && pc_sink_begin_folder(sink, suffix))
        add_copies(sink, original);
    return sink->takes_side_files;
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

static bool hand_over_file(struct pc_sink *sink) {
    struct pc_sink_state *state = sink->state;
    struct pc_output *output = state->output;
    if (!pc_staging_finish(state->staging, sink->ctx, output->permissions))
        return cannot_write(sink);
    output->waiting = state->staging;
    state->staging = NULL;
    return output->is_deferred || pc_output_publish(output, sink->ctx);
}

bool pc_sink_commit(struct pc_sink *sink) {
    struct pc_sink_state *state = sink->state;
    if (flush_here(sink) && state->spool)
        drain_spool(sink);
    if (state->gzip)
        pc_gzip_finish(state->gzip);
    if (!pc_poll(sink->ctx))
        return false;
    if (sink->path)
        return hand_over_file(sink);
    return state->output->kind != PC_OUTPUT_MEMORY || hand_over_memory(sink);
}
