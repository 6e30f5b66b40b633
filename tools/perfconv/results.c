#include "results.h"

#include "files.h"
#include "folders.h"
#include "terminal.h"

#include <errno.h>

/** Tries out whether a file can be made there. A FIFO is left alone, since opening it waits for its reader.
 */
static bool has_place(struct pc_output *output, struct pc_context *ctx) {
    struct pc_os_status status;
    if (!pc_os_status(output->name, &status) || status.kind != PC_OS_OTHER)
        pc_sink_close(pc_sink_open(ctx, output));
    return pc_ok(ctx);
}

static void give_up_report(struct pc_cli_results *results, const struct pc_context *ctx) {
    struct pc_cli_summary *summary = results->summary;
    const struct pc_output *report = results->report;
    if (!report || !report->error)
        pc_cli_say("--report: %s", ctx->error);
    else if (report->error != EPIPE)
        pc_cli_say("cannot write the report %s: %s", report->name, PC_ERRNO_TEXT(report->error));
    summary->status =
        pc_cli_graver(summary->status, pc_cli_exit_for_failure((enum pc_status)atomic_load(&ctx->status)));
    pc_output_destroy(results->report);
    results->report = NULL;
}

static bool is_same_place(const char *a, const char *b) {
    return (pc_cli_is_standard(a) && pc_cli_is_standard(b)) || pc_cli_same_output(a, b);
}

static void check_outputs_differ(struct pc_cli_summary *summary) {
    const struct pc_cli_destination *all = summary->settings->destinations.at;
    for (size_t i = 0; i < summary->settings->destinations.count; i++)
        for (size_t k = 0; k < i && summary->status == PC_EXIT_OK; k++)
            if (is_same_place(all[i].path, all[k].path))
                pc_cli_fail(summary, PC_EXIT_USAGE, "%s is named as an output twice", all[i].path);
}

void pc_cli_results_init(struct pc_cli_results *results, struct pc_cli_summary *summary) {
    *results = (struct pc_cli_results){.summary = summary};
    const struct pc_cli_settings *settings = summary->settings;
    const char *path = settings->report;
    check_outputs_differ(summary);
    if (!path)
        return;
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    bool is_output = is_same_place(path, settings->output);
    for (size_t i = 0; i < settings->destinations.count; i++)
        is_output |= is_same_place(path, settings->destinations.at[i].path);
    if (is_output)
        pc_fail(&ctx, PC_E_USAGE, "%s is also the output; name another file", path);
    results->report = pc_cli_output_to(path);
    if (!pc_cli_guard(results->report, &ctx, settings) ||
        !pc_cli_guard_folders(results->report, &ctx, settings) || !has_place(results->report, &ctx))
        give_up_report(results, &ctx);
}

/** A new report appears after the output, so that whoever waits for it finds both. But the system may refuse
 * to replace a file, such as a mounted one, and that has to show while the earlier output is still there. */
static bool replace_earlier_report(struct pc_output *report, struct pc_context *ctx) {
    struct pc_os_status earlier;
    return !pc_os_status(report->name, &earlier) || pc_output_publish(report, ctx);
}

/** Writes the report as it is now, in place of any that waits. False if it is wanted and cannot be had. */
static bool write_report(struct pc_cli_results *results) {
    if (!results->report)
        return true;
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_permissions permissions = results->report->permissions;
    pc_output_reset(results->report);
    results->report->permissions = permissions;
    if (!pc_ok(&results->summary->memory.ctx))
        pc_fail(&ctx, PC_E_NOMEM, "out of memory");
    else if (pc_cli_write_output(results->report, &ctx, pc_buffer_view(&results->summary->reports), false) &&
             pc_output_sync(results->report, &ctx) && replace_earlier_report(results->report, &ctx))
        return true;
    give_up_report(results, &ctx);
    return false;
}

static bool overwrite(struct pc_cli_results *results, struct pc_context *ctx) {
    struct pc_bytes content = {0};
    content.data = pc_output_data(results->in_place, &content.size);
    int fd = pc_os_open_to_overwrite(results->output->name, 0600);
    if (fd < 0 || !pc_file_write(ctx, fd, PC_NO_OFFSET, content))
        pc_output_fail(results->output, ctx, results->output->name);
    if (fd >= 0 && !pc_os_close(fd))
        pc_output_fail(results->output, ctx, results->output->name);
    return pc_ok(ctx);
}

/** Takes each output through a step, and returns the one that fails it, or NULL. */
static struct pc_output *first_to_fail(struct pc_cli_results *results, struct pc_context *ctx,
                                       bool (*step)(struct pc_output *output, struct pc_context *ctx)) {
    for (size_t i = 0; i < results->several.count; i++)
        if (!step(results->several.at[i], ctx))
            return results->several.at[i];
    return results->output && !step(results->output, ctx) ? results->output : NULL;
}

/** Whether the outputs, if there are any, have taken their names. None does before all are on disk. */
static bool publish_output(struct pc_cli_results *results) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_output *failed = first_to_fail(results, &ctx, pc_output_sync);
    if (!failed) {
        if (!write_report(results))
            return false;
        if (!results->in_place)
            failed = first_to_fail(results, &ctx, pc_output_publish);
        else if (!overwrite(results, &ctx))
            failed = results->output;
        if (!failed)
            return true;
    }
    results->summary->reports.size = 0; // They told of an output that is not there.
    pc_cli_fail_to_write(results->summary, &ctx, failed);
    write_report(results);
    return false;
}

void pc_cli_results_finish(struct pc_cli_results *results) {
    if (publish_output(results))
        pc_cli_say_summary(results->summary);
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    if (results->report && !pc_output_publish(results->report, &ctx))
        give_up_report(results, &ctx);
    pc_output_destroy(results->report);
    pc_output_destroy(results->in_place);
    pc_output_destroy(results->output);
    for (size_t i = 0; i < results->several.count; i++)
        pc_output_destroy(results->several.at[i]);
}
