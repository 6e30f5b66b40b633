#include "core/job/retry.h"

/** A source reads a file by offset, so a descriptor of one stands where it stood. */
static bool can_be_read_again(const struct pc_input *input) {
    struct pc_os_status status;
    if (input->archive)
        return true;
    if (input->kind == PC_INPUT_PATH)
        return pc_os_status(input->name, &status) && status.kind != PC_OS_OTHER;
    if (input->kind == PC_INPUT_FD)
        return pc_os_open_status(input->fd, &status) && status.kind == PC_OS_REGULAR;
    return input->kind == PC_INPUT_MEMORY || input->kind == PC_INPUT_SEEKABLE;
}

/** The reader of a FIFO would take its closing for the end. */
static bool can_be_written_again(const struct pc_sink *sink, const struct pc_output *output) {
    if (sink && sink->side_files.rows.count) // The caller has them already.
        return false;
    return !sink || sink->path || output->kind == PC_OUTPUT_MEMORY ||
           (sink->flushed_bytes == 0 && output->kind != PC_OUTPUT_PATH);
}

bool pc_job_retry(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                  const struct pc_output *output) {
    struct pc_workspace *workspace = pipeline->workspace;
    if (!workspace || atomic_load(&workspace->ctx.status) != PC_E_LIMIT ||
        !atomic_load(&workspace->ctx.passed_budget) || !output ||
        !can_be_written_again(pipeline->sink, output))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!inputs[i] || !can_be_read_again(inputs[i]))
            return false;
    struct pc_context *ctx = &workspace->ctx;
    const unsigned left_to_give_up = atomic_load(&ctx->has_used) & ~ctx->does_without;
    if (!left_to_give_up)
        return false;
    if (workspace->binaries_were_fresh)
        ctx->does_without |=
            left_to_give_up & PC_OPTIONAL_LINES ? PC_OPTIONAL_LINES : PC_OPTIONAL_LINES | PC_OPTIONAL_FILES;
    pc_pipeline_end(pipeline, NULL);
    workspace->is_retrying = true;
    return true;
}
