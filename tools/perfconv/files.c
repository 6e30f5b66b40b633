#include "files.h"

#include "core/io/staging_area.h"
#include "platform.h"

#include <errno.h>

struct pc_output *pc_cli_output_to(const char *path) {
    struct pc_output *output = pc_cli_is_standard(path) ? pc_output_to_fd(PC_CLI_STDOUT, "standard output")
                                                        : pc_output_to_path(path);
    if (output)
        output->is_deferred = true;
    return output;
}

struct pc_input pc_cli_input_named(const char *path) {
    if (pc_cli_is_standard(path))
        return (struct pc_input){.kind = PC_INPUT_FD, .fd = PC_CLI_STDIN, .name = "standard input"};
    return (struct pc_input){.kind = PC_INPUT_PATH, .name = path};
}

bool pc_cli_guard_option_files(struct pc_output *output, struct pc_context *ctx,
                               const struct pc_options *options) {
    const struct pc_option_info *option = NULL;
    const char *path = NULL;
    for (size_t i = 0; (path = pc_options_path_at(options, i, &option)); i++)
        pc_output_guard_file(output, ctx, path, option);
    return pc_ok(ctx);
}

bool pc_cli_guard(struct pc_output *output, struct pc_context *ctx, const struct pc_cli_settings *settings) {
    if (!output)
        return pc_fail(ctx, PC_E_NOMEM, "out of memory");
    for (size_t i = 0; i < settings->inputs.count; i++) {
        const struct pc_input input = pc_cli_input_named(settings->inputs.at[i]);
        pc_output_guard_input(output, ctx, &input);
    }
    return pc_cli_guard_option_files(output, ctx, settings->options) &&
           pc_output_guard_recording(output, ctx);
}

bool pc_cli_write_output(struct pc_output *output, struct pc_context *ctx, struct pc_bytes content,
                         bool gzips) {
    struct pc_sink *sink = pc_sink_open(ctx, output);
    if (!sink)
        return false;
    if (gzips)
        pc_sink_use_gzip(sink);
    pc_buffer_bytes(&sink->out, content);
    pc_sink_commit(sink);
    pc_sink_close(sink);
    return pc_ok(ctx);
}

static bool examine(const char *path, struct pc_os_status *out) {
    return pc_cli_is_standard(path) ? pc_os_open_status(PC_CLI_STDOUT, out) : pc_os_status(path, out);
}

static bool examine_parent(const char *path, struct pc_os_status *out) {
    char parent[PC_OS_PATH_BYTES];
    return pc_path_printf(parent, "%.*s.", pc_path_folder_length(path), path) && pc_os_status(parent, out);
}

bool pc_cli_same_output(const char *a, const char *b) {
    struct pc_os_status first, second;
    if (examine(a, &first) && examine(b, &second))
        return first.kind == PC_OS_REGULAR && pc_os_same_file(&first, &second);
    char one[PC_OS_PATH_BYTES], other[PC_OS_PATH_BYTES];
    int descriptor = PC_OS_NO_DESCRIPTOR;
    return !pc_cli_is_standard(a) && !pc_cli_is_standard(b) && pc_os_follow_links(a, one, &descriptor) &&
           pc_os_follow_links(b, other, &descriptor) &&
           strcmp(one + pc_path_folder_length(one), other + pc_path_folder_length(other)) == 0 &&
           examine_parent(one, &first) && examine_parent(other, &second) && pc_os_same_file(&first, &second);
}

bool pc_cli_make_parents(const char *path) {
    struct pc_os_status status;
    char partial[PC_OS_PATH_BYTES];
    if (examine_parent(path, &status))
        return true;
    if (!pc_path_printf(partial, "%s", path))
        return false;
    int cause = 0;
    for (char *slash = partial; (slash = strpbrk(slash + 1, PC_PATH_SEPARATORS));) {
        *slash = '\0';
        if (!pc_os_make_folder(partial, 0777) && errno != EEXIST && !cause)
            cause = errno;
        *slash = '/';
    }
    bool made = examine_parent(path, &status);
    errno = cause ? cause : errno;
    return made;
}
