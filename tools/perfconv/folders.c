#include "folders.h"

#include "core/io/folder.h"

bool pc_cli_is_folder(const char *input) {
    struct pc_os_status status;
    return !pc_cli_is_standard(input) && pc_os_status(input, &status) && status.kind == PC_OS_FOLDER &&
           !pc_is_directory_recording(input);
}

struct guard {
    struct pc_output *output;
    struct pc_context *ctx;
};

/** An empty file is what the shell leaves for `> FILE`. */
static bool is_empty_or_report(struct pc_context *ctx, const char *path) {
    static const char start[] = "{\"status\":";
    char head[sizeof start] = "";
    struct pc_os_status status;
    const int fd = pc_file_open(ctx, path, &status);
    if (fd < 0)
        return false;
    pc_file_read_at(fd, 0, head, sizeof head - 1);
    pc_os_close(fd);
    return status.size == 0 || strcmp(head, start) == 0;
}

static bool guard_file(void *user, const char *path, const char *problem) {
    const struct guard *guard = user;
    if (!problem && !is_empty_or_report(guard->ctx, path))
        pc_output_guard_input(guard->output, guard->ctx,
                              &(struct pc_input){.kind = PC_INPUT_PATH, .name = path});
    return pc_ok(guard->ctx);
}

bool pc_cli_guard_folders(struct pc_output *output, struct pc_context *ctx,
                          const struct pc_cli_settings *settings) {
    struct guard guard = {.output = output, .ctx = ctx};
    for (size_t i = 0; i < settings->inputs.count && !settings->options->no_files && pc_ok(ctx); i++)
        if (pc_cli_is_folder(settings->inputs.at[i]))
            pc_folder_walk(settings->inputs.at[i], NULL, guard_file, &guard);
    return pc_ok(ctx);
}
