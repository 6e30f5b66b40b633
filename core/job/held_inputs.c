#include "core/job/held_inputs.h"

#include "core/io/file.h"
#include "core/io/spool.h"
#include "core/model/report_copy.h"

#include <errno.h>

enum { SMALL_FILE_BYTES = 1 << 20, MOST_COPIED_BYTES = 16 << 20, MOST_OPEN_FILES = 16 };

struct pc_held_input {
    struct pc_input given, input;
    struct pc_spool *spool;
    int fd; // Ours, or -1.
    bool is_file;
    struct pc_os_status file; // When it was taken.
};

static bool read_spool(void *user, uint64_t offset, void *data, size_t size) {
    const bool succeeded = pc_spool_read(user, offset, data, size);
    errno = EIO;
    return succeeded;
}

static void spool(struct pc_held_inputs *all, struct pc_held_input *held, struct pc_pipeline *p) {
    struct pc_context *ctx = p->job.ctx;
    p->job.report->input_name = held->given.name;
    struct pc_source *source = pc_source_open(ctx, &held->given);
    held->spool = source ? pc_spool_create(&all->memory) : NULL;
    if (held->spool)
        pc_source_track(source, &p->workspace->progress);
    for (struct pc_bytes next; held->spool && (next = pc_source_peek(source, 1)).size;) {
        if (!pc_within_limit(ctx, PC_LIMIT_UNPACKED, source->offset + next.size, source->offset) ||
            !pc_spool_append(held->spool, next))
            break;
        pc_source_advance(source, next.size);
    }
    pc_source_close(source);
    pc_pipeline_leave_input(p);
    held->input.kind = PC_INPUT_SEEKABLE;
    held->input.read_at = read_spool;
    held->input.user = held->spool;
    held->input.size = held->spool ? pc_spool_size(held->spool) : 0;
}

/** A file that cannot be opened is left for the job to tell of, which may go on without it. */
static void hold_file(struct pc_held_inputs *all, struct pc_held_input *held, struct pc_context *ctx) {
    const uint64_t size = held->file.size;
    const uint64_t most_copied = PC_MIN(MOST_COPIED_BYTES, ctx->limits.memory_bytes / 4);
    const bool copies = size && size <= SMALL_FILE_BYTES && all->copied_bytes + size <= most_copied;
    const int fd =
        copies || all->open_files < MOST_OPEN_FILES ? pc_file_open(ctx, held->given.name, NULL) : -1;
    if (fd < 0)
        return;
    if (!copies) {
        all->open_files++;
        held->input.kind = PC_INPUT_FD;
        held->input.fd = held->fd = fd;
        return;
    }
    uint8_t *copy = pc_arena_resize(&all->arena, NULL, (size_t)size, 1);
    if (copy && pc_file_read_at(fd, 0, copy, (size_t)size)) {
        all->copied_bytes += size;
        held->input.kind = PC_INPUT_MEMORY;
        held->input.memory = pc_bytes_of(copy, (size_t)size);
    }
    pc_os_close(fd);
}

static bool status_of(const struct pc_input *input, const struct pc_context *ctx, struct pc_os_status *out) {
    if (input->kind == PC_INPUT_FD)
        return pc_os_open_status(input->fd, out);
    return input->kind == PC_INPUT_PATH && !ctx->limits.no_files && pc_os_status(input->name, out);
}

static void hold(struct pc_held_inputs *all, struct pc_pipeline *p, const struct pc_input *given) {
    struct pc_held_input *held = PC_NEW(&all->arena, struct pc_held_input);
    if (!held || !PC_VEC_PUSH(&all->arena, &all->held, held))
        return;
    held->fd = -1;
    held->given = *given;
    held->given.name = pc_arena_text(&all->arena, given->name, strlen(given->name));
    held->input = held->given;
    if (!PC_VEC_PUSH(&all->arena, &all->inputs, &held->input) || given->archive)
        return;
    const bool exists = status_of(given, p->job.ctx, &held->file);
    held->is_file = exists && held->file.kind == PC_OS_REGULAR;
    held->input.was_path = given->kind == PC_INPUT_PATH;
    if (given->kind == PC_INPUT_CALLBACK || (exists && held->file.kind == PC_OS_OTHER))
        spool(all, held, p);
    else if (held->is_file && given->kind == PC_INPUT_PATH)
        hold_file(all, held, p->job.ctx);
}

bool pc_held_inputs_init(struct pc_held_inputs *held, struct pc_pipeline *p, struct pc_input *const *inputs,
                         size_t count) {
    struct pc_context *ctx = p->job.ctx;
    *held = (struct pc_held_inputs){.arena = {.ctx = &held->memory}, .report = pc_report_create()};
    pc_context_init(&held->memory, &ctx->limits);
    held->memory.temporary_folder =
        ctx->temporary_folder ? pc_arena_printf(&held->arena, "%s", ctx->temporary_folder) : NULL;
    pc_input_vec files = {0};
    if (count == 0)
        pc_fail(ctx, PC_E_USAGE, "there is no input");
    pc_expand_folders(p, inputs, count, p->job.options->keep_going, &files);
    if (!held->report || !pc_report_add(held->report, p->job.report))
        pc_fail(ctx, PC_E_NOMEM, "out of memory");
    for (size_t i = 0; i < files.count && pc_poll(ctx); i++) {
        if (!files.at[i])
            return pc_fail(ctx, PC_E_NOMEM, "out of memory");
        hold(held, p, files.at[i]);
        if (!pc_ok(&held->memory))
            pc_fail(ctx, (enum pc_status)atomic_load(&held->memory.status), "%s: %s", files.at[i]->name,
                    held->memory.error);
    }
    return pc_ok(ctx);
}

void pc_held_inputs_deinit(struct pc_held_inputs *held) {
    for (size_t i = 0; i < held->held.count; i++) {
        pc_spool_destroy(held->held.at[i]->spool);
        if (held->held.at[i]->fd >= 0)
            pc_os_close(held->held.at[i]->fd);
    }
    pc_report_destroy(held->report);
    pc_arena_release(&held->arena);
}

static bool has_changed(const struct pc_held_input *held, const struct pc_context *ctx) {
    struct pc_os_status now;
    return held->is_file && held->input.kind != PC_INPUT_MEMORY &&
           (!status_of(&held->input, ctx, &now) || !pc_os_same_file(&now, &held->file) ||
            now.size != held->file.size || now.modified_ns != held->file.modified_ns);
}

bool pc_held_inputs_begin(struct pc_held_inputs *held, struct pc_job *job) {
    for (size_t i = 0; i < held->held.count; i++)
        if (has_changed(held->held.at[i], job->ctx))
            return pc_fail(job->ctx, PC_E_IO, "%s has changed since it was read, and is needed again",
                           held->held.at[i]->given.name);
    return pc_report_add(job->report, held->report) || pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
}

bool pc_held_inputs_guard(const struct pc_held_inputs *held, struct pc_output *output,
                          struct pc_context *ctx) {
    for (size_t i = 0; output && i < held->held.count; i++) {
        const struct pc_held_input *input = held->held.at[i];
        if (input->is_file) // It may be gone by now.
            pc_permissions_narrow(&output->permissions, &input->file, NULL);
        if (input->given.kind == PC_INPUT_PATH || !input->spool)
            pc_output_guard_input(output, ctx, &input->given);
    }
    return pc_ok(ctx);
}
