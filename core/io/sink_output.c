#include "core/io/sink_output.h"

#include "core/io/archive.h"
#include "core/io/container.h"
#include "core/io/file.h"
#include "core/io/staging.h"

#include <errno.h>

static void discard(struct pc_output *output) {
    pc_staging_destroy(output->waiting);
    output->waiting = NULL;
}

void pc_output_reset(struct pc_output *output) {
    discard(output);
    output->permissions = (struct pc_permissions){.readers = PC_READERS_ANYONE};
    output->error = 0;
}

bool pc_output_fail(struct pc_output *output, struct pc_context *ctx, const char *name) {
    if (!pc_ok(ctx))
        return false;
    output->error = errno;
    return pc_fail(ctx, PC_E_IO, "cannot write %s: %s", name, PC_ERRNO_TEXT(output->error));
}

/* ---- Guards ---- */

/** The regular file that the output would replace or add to, if there is one. */
static bool find_existing(const struct pc_output *output, const struct pc_context *ctx,
                          struct pc_os_status *out) {
    bool found = output->kind == PC_OUTPUT_FD ? pc_os_open_status(output->fd, out)
                                              : output->kind == PC_OUTPUT_PATH && !ctx->limits.no_files &&
                                                    pc_os_status(output->name, out);
    return found && out->kind == PC_OS_REGULAR;
}

/** Takes on the file's permissions, and returns whether it is the output itself. */
static bool take_in(struct pc_output *output, const struct pc_context *ctx, const struct pc_os_status *file,
                    const char *path) {
    struct pc_os_status existing;
    pc_permissions_narrow(&output->permissions, file, path);
    return find_existing(output, ctx, &existing) && pc_os_same_file(&existing, file);
}

static void refuse_input(const struct pc_output *output, struct pc_context *ctx) {
    pc_fail(ctx, PC_E_USAGE, "%s is both input and output; name another output", output->name);
}

/** For `path` + `ending`. Returns whether that is a folder. */
static bool guard_path(struct pc_output *output, struct pc_context *ctx, const char *path,
                       const char *ending) {
    char joined[PC_OS_PATH_BYTES];
    struct pc_os_status status;
    if (!pc_path_printf(joined, "%s%s", path, ending) || !pc_os_status(joined, &status))
        return false;
    if (take_in(output, ctx, &status, joined))
        refuse_input(output, ctx);
    return status.kind == PC_OS_FOLDER;
}

struct members {
    struct pc_output *output;
    struct pc_context *ctx;
    const char *folder;
};

/** `perf record --threads` writes "data" and "data.N". */
static bool is_member_name(const char *name) {
    const char *rest = pc_bytes_starts(pc_bytes_str(name), "data") ? name + strlen("data") : "x";
    return rest[strspn(rest, ".0123456789")] == '\0';
}

static bool guard_member(void *user, const char *name) {
    const struct members *members = user;
    char ending[PC_OS_PATH_BYTES];
    if (is_member_name(name) && pc_path_printf(ending, "/%s", name))
        guard_path(members->output, members->ctx, members->folder, ending);
    return true;
}

bool pc_output_guard_input(struct pc_output *output, struct pc_context *ctx, const struct pc_input *input) {
    struct pc_os_status status;
    if (input->kind == PC_INPUT_FD && pc_os_open_status(input->fd, &status)) {
        if (pc_os_open_access_list_bars_reading(input->fd))
            output->permissions.readers = PC_READERS_OWNER;
        if (take_in(output, ctx, &status, NULL))
            refuse_input(output, ctx);
    }
    if (input->kind != PC_INPUT_PATH || ctx->limits.no_files)
        return pc_ok(ctx);
    if (guard_path(output, ctx, input->name, "")) {
        pc_os_list(input->name, guard_member,
                   &(struct members){.output = output, .ctx = ctx, .folder = input->name});
        if (guard_path(output, ctx, input->name, "/kcore_dir"))
            guard_path(output, ctx, input->name, "/kcore_dir/kallsyms");
    }
    if (guard_path(output, ctx, input->name, ".symfs"))
        guard_path(output, ctx, input->name, ".symfs/kallsyms");
    return pc_ok(ctx);
}

bool pc_output_guard_file(struct pc_output *output, struct pc_context *ctx, const char *path,
                          const struct pc_option_info *option) {
    struct pc_os_status status;
    if (!ctx->limits.no_files && pc_os_status(path, &status) && status.kind == PC_OS_REGULAR &&
        take_in(output, ctx, &status, path))
        pc_fail(ctx, PC_E_USAGE, "%s is also the file that %s names; name another output", output->name,
                option->names);
    return pc_ok(ctx);
}

/** What the file is, in words, if it is or may hold a recording; else NULL. perf, simpleperf and hiperf share
 * one magic, which a header's size follows. */
static const char *recording_in(const char *path) {
    enum { HEAD_BYTES = 16 };
    struct pc_context ctx; // A file that cannot be read is no reason for the job to fail.
    pc_context_init(&ctx, NULL);
    const struct pc_input input = {.kind = PC_INPUT_PATH, .name = path};
    struct pc_source *source = pc_source_open_unwrapped(&ctx, &input, PC_UNVERIFIED_KEEP);
    struct pc_bytes head =
        source ? pc_bytes_first(pc_source_peek(source, HEAD_BYTES), HEAD_BYTES) : pc_bytes_str("");
    bool found = (pc_bytes_starts(head, "PERFILE2") || pc_bytes_starts(head, "2ELIFREP")) &&
                 pc_bytes_until_nul(head).size < head.size;
    const char *what = found ? "a recording" : source && pc_is_archive(source) ? "an archive" : NULL;
    pc_source_close(source);
    return what;
}

/** Of a directory recording's files, only "data" has the magic. */
static bool is_member_of_recording(const char *path) {
    char header[PC_OS_PATH_BYTES];
    struct pc_os_status status;
    const int length = pc_path_folder_length(path);
    return is_member_name(path + length) && pc_path_printf(header, "%.*sdata", length, path) &&
           pc_os_status(header, &status) && status.kind == PC_OS_REGULAR && recording_in(header);
}

bool pc_output_guard_recording(const struct pc_output *output, struct pc_context *ctx) {
    struct pc_os_status existing;
    if (!pc_ok(ctx) || output->kind != PC_OUTPUT_PATH || !find_existing(output, ctx, &existing) ||
        !existing.size)
        return pc_ok(ctx);
    const char *what = is_member_of_recording(output->name) ? "a recording" : recording_in(output->name);
    if (what)
        pc_fail(ctx, PC_E_USAGE,
                "%s is %s, and what would replace it is not; remove it, or name another output", output->name,
                what);
    return pc_ok(ctx);
}

bool pc_output_guard_read_only(const struct pc_output *output, struct pc_context *ctx) {
    struct pc_os_status existing;
    if (output->kind == PC_OUTPUT_PATH && find_existing(output, ctx, &existing) &&
        !pc_os_may_write(output->name))
        pc_fail(ctx, PC_E_USAGE, "%s is read-only; remove it, or name another output", output->name);
    return pc_ok(ctx);
}

/* ---- Deferred outputs ---- */

bool pc_output_sync(struct pc_output *output, struct pc_context *ctx) {
    if (output->waiting && !pc_staging_sync(output->waiting, ctx)) {
        pc_output_fail(output, ctx, output->name);
        discard(output);
    }
    return pc_ok(ctx);
}

bool pc_output_publish(struct pc_output *output, struct pc_context *ctx) {
    if (output->waiting && !pc_staging_publish(output->waiting, ctx, !output->keeps_existing))
        pc_output_fail(output, ctx, output->name);
    discard(output);
    return pc_ok(ctx);
}
