#include "job.h"

#include "core/os/thread.h"
#include "files.h"
#include "folders.h"
#include "naming.h"
#include "platform.h"
#include "progress.h"
#include "terminal.h"

struct job {
    struct pc_cli_scratch memory;
    const struct pc_cli_settings *settings;
    struct pc_cli_results *results;
    struct pc_cli_summary *summary;
    struct pc_converter *converter;
    PC_VEC(struct pc_input *) inputs;
    size_t not_selected; // The inputs of info of which --where took nothing.
    struct pc_cli_progress bar;
    struct pc_cli_terminal terminal;
    struct pc_os_mutex screen; // The library's threads may report progress while one of them writes.
};

static bool on_progress(void *user, const struct pc_progress *progress) {
    struct job *job = user;
    pc_os_lock(&job->screen);
    pc_cli_progress_show(&job->bar, progress->bytes_read, progress->bytes_total);
    pc_os_unlock(&job->screen);
    return true;
}

static bool write_terminal(void *user, const void *data, size_t size) {
    struct job *job = user;
    pc_os_lock(&job->screen);
    pc_cli_progress_erase(&job->bar);
    job->bar.enabled = false;
    pc_os_unlock(&job->screen);
    return pc_cli_terminal_write(&job->terminal, pc_bytes_of(data, size));
}

/** A terminal's descriptor stays open until the command ends. */
static struct pc_output *open_output(struct job *job, const char *path) {
    bool is_standard = pc_cli_is_standard(path);
    job->terminal.fd = is_standard ? PC_CLI_STDOUT : pc_cli_open_terminal(path);
    if (job->terminal.fd >= 0 && pc_cli_is_terminal(job->terminal.fd))
        return pc_output_to_callback(write_terminal, job, is_standard ? "standard output" : path);
    return pc_cli_output_to(path);
}

/** A description has its own notes. But those on a folder are in none, and neither is it that --where selects
 * none of all the inputs. */
static void say_what_info_left_out(struct job *job, size_t input, const struct pc_report *report) {
    const bool selects_nothing = pc_cli_selects_nothing(report);
    job->not_selected += selects_nothing;
    const bool is_worth_saying = selects_nothing ? job->not_selected == job->inputs.count
                                                 : pc_cli_is_folder(job->settings->inputs.at[input]);
    const char *text = pc_report_summary(report);
    if (is_worth_saying && *text && !job->settings->quiet && pc_report_outcome(report) == PC_OUTCOME_OK)
        pc_cli_say_later(job->summary, "%s", text + strspn(text, " "));
}

/** Runs the command on the inputs from `first` on; info takes only that one. Returns whether it succeeded. */
static bool run_into(struct job *job, size_t first, struct pc_output *output) {
    struct pc_input **inputs = job->inputs.at + first;
    const size_t base_count = job->settings->base_count;
    struct pc_report *report = NULL;
    enum pc_status status = PC_OK;
    if (job->settings->command == PC_CLI_INFO)
        status = pc_converter_info(job->converter, inputs[0], output, &report);
    else if (job->settings->command == PC_CLI_DUMP)
        status = pc_converter_dump(job->converter, inputs[0], output, &report);
    else if (job->settings->command == PC_CLI_DIFF)
        status = pc_converter_diff_runs(job->converter, inputs, base_count, inputs + base_count,
                                        job->inputs.count - base_count, output, &report);
    else
        status = pc_converter_convert(job->converter, inputs, job->inputs.count, output, &report);
    pc_cli_progress_erase(&job->bar);
    if (job->settings->command == PC_CLI_INFO && status == PC_OK)
        say_what_info_left_out(job, first, report);
    pc_cli_summarize(job->summary, status, report, output);
    return status == PC_OK;
}

/** The format, if it would go to a terminal and is not meant to be read there. */
static const struct pc_format_info *unfit_for_terminal(const struct pc_cli_settings *settings) {
    bool has_format = settings->command & (PC_CLI_CONVERT | PC_CLI_PERF_TO_PROFILE) || settings->options->to;
    if (settings->output || !has_format || !pc_cli_is_terminal(PC_CLI_STDOUT))
        return NULL;
    const struct pc_format_info *format = pc_cli_target(settings);
    return format && !format->for_terminal ? format : NULL;
}

static void run_once(struct job *job) {
    const struct pc_cli_settings *settings = job->settings;
    const struct pc_format_info *format = unfit_for_terminal(settings);
    const char *namesake = settings->command == PC_CLI_DIFF ? "diff" : settings->inputs.at[0];
    const char *chosen = format ? pc_cli_name_here(&job->memory.arena, namesake, format) : NULL;
    struct pc_output *output = job->results->output = open_output(job, chosen ? chosen : settings->output);
    if (output)
        output->keeps_existing = chosen != NULL;
    if (run_into(job, 0, output) && chosen && !settings->quiet)
        pc_cli_say_later(job->summary, "standard output is a terminal, so the result is in %s", chosen);
}

/** Sets up an output that the library's jobs will not see, and so cannot guard. */
static bool open_own_output(struct job *job) {
    struct pc_output *output = job->results->output = pc_cli_output_to(job->settings->output);
    if (job->settings->options->no_files && !pc_cli_is_standard(job->settings->output))
        pc_fail(&job->memory.ctx, PC_E_USAGE, "%s: files are forbidden by the options",
                job->settings->output);
    if (pc_cli_guard(output, &job->memory.ctx, job->settings) &&
        pc_cli_guard_folders(output, &job->memory.ctx, job->settings))
        return true;
    pc_cli_fail_to_write(job->summary, &job->memory.ctx, output);
    return false;
}

/** Describes each input, whatever becomes of the others. Standard output gets each description at once. */
static void run_infos(struct job *job) {
    const struct pc_cli_settings *settings = job->settings;
    if (!open_own_output(job))
        return;
    struct pc_context *ctx = &job->memory.ctx;
    struct pc_output *output = job->results->output, *one = pc_output_to_memory();
    struct pc_buffer *text = &job->memory.text;
    bool any = false, has_text = false;
    for (size_t i = 0; i < job->inputs.count && pc_ok(ctx) && !pc_cli_interrupted(); i++) {
        if (!run_into(job, i, one))
            continue;
        struct pc_bytes description = {0};
        description.data = pc_output_data(one, &description.size);
        pc_buffer_str(text, has_text && description.size && !settings->options->json ? "\n" : "");
        pc_buffer_bytes(text, description);
        has_text |= description.size != 0;
        any = true;
        if (output->kind == PC_OUTPUT_FD && pc_cli_write_output(output, ctx, pc_buffer_view(text), false))
            text->size = 0;
    }
    if (output->kind == PC_OUTPUT_PATH && any && !pc_cli_interrupted())
        pc_cli_write_output(output, ctx, pc_buffer_view(text),
                            pc_bytes_ends(pc_bytes_str(output->name), ".gz"));
    if (!pc_ok(ctx))
        pc_cli_fail_to_write(job->summary, ctx, output);
    pc_output_destroy(one);
}

static bool is_file(const char *path) {
    char target[PC_OS_PATH_BYTES];
    int descriptor = PC_OS_NO_DESCRIPTOR;
    struct pc_os_status status;
    return !pc_cli_is_standard(path) && pc_os_follow_links(path, target, &descriptor) &&
           descriptor == PC_OS_NO_DESCRIPTOR && pc_os_status(path, &status) && status.kind == PC_OS_REGULAR;
}

/** pprof opens the output before it runs us, and would not see a new file of that name. */
static void overwrite_for_pprof(struct job *job) {
    if (!job->settings->force) {
        pc_cli_fail(job->summary, PC_EXIT_FAILED, "%s exists; -f overwrites it", job->settings->output);
        return;
    }
    if (!open_own_output(job))
        return;
    if (!pc_output_guard_read_only(job->results->output, &job->memory.ctx)) {
        pc_cli_fail_to_write(job->summary, &job->memory.ctx, NULL);
        return;
    }
    struct pc_output *profile = pc_output_to_memory();
    if (profile)
        profile->name = job->settings->output; // For the summary.
    if (run_into(job, 0, profile))
        job->results->in_place = profile;
    else
        pc_output_destroy(profile);
}

/** Returns whether it succeeded. */
static bool write_one_of_several(struct job *job, struct pc_loaded_profile *profile,
                                 const struct pc_cli_destination *destination) {
    struct pc_options options = *pc_converter_options(job->converter);
    options.to = destination->to;
    if (!options.width && pc_cli_is_standard(destination->path) && pc_cli_is_terminal(PC_CLI_STDOUT))
        options.width = pc_cli_columns_of(PC_CLI_STDOUT);
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_output *output = open_output(job, destination->path);
    if (!converter || !output || pc_converter_share_binaries(converter, job->converter) != PC_OK ||
        !PC_VEC_PUSH(&job->summary->memory.arena, &job->results->several, output)) {
        pc_cli_fail(job->summary, PC_EXIT_FAILED, "out of memory");
        pc_output_destroy(output);
        pc_converter_destroy(converter);
        return false;
    }
    struct pc_report *report = NULL;
    pc_cli_cancel_on_signal(&converter, 1);
    if (pc_cli_interrupted())
        pc_converter_cancel(converter);
    const enum pc_status status = pc_converter_write(converter, profile, output, &report);
    pc_cli_cancel_on_signal(&job->converter, 1);
    pc_cli_progress_erase(&job->bar);
    if (status != PC_OK) { // What was to be said of the earlier outputs does not hold.
        job->summary->text.size = job->summary->reports.size = 0;
        job->summary->status = PC_EXIT_OK;
    }
    pc_cli_summarize(job->summary, status, report, output);
    pc_converter_destroy(converter);
    return status == PC_OK;
}

/** Reads the inputs once. If any output fails, no file takes its name. */
static void run_several(struct job *job) {
    struct pc_loaded_profile *profile = NULL;
    struct pc_report *report = NULL;
    const enum pc_status status =
        pc_converter_read(job->converter, job->inputs.at, job->inputs.count, &profile, &report);
    pc_cli_progress_erase(&job->bar);
    bool succeeded = status == PC_OK;
    if (succeeded)
        pc_report_destroy(report);
    else
        pc_cli_summarize(job->summary, status, report, NULL);
    for (size_t i = 0; succeeded && i < job->settings->destinations.count; i++)
        succeeded = write_one_of_several(job, profile, &job->settings->destinations.at[i]);
    for (size_t i = 0; !succeeded && i < job->results->several.count; i++)
        pc_output_reset(job->results->several.at[i]);
    pc_loaded_profile_destroy(profile);
}

static void dispatch(struct job *job) {
    const struct pc_cli_settings *settings = job->settings;
    if (settings->destinations.count > 1)
        run_several(job);
    else if (settings->command == PC_CLI_INFO && settings->inputs.count > 1)
        run_infos(job);
    else if (settings->command == PC_CLI_PERF_TO_PROFILE && is_file(settings->output))
        overwrite_for_pprof(job);
    else
        run_once(job);
}

/** In columns; 0 unless a table goes to a terminal. */
static uint32_t table_width(const struct pc_cli_settings *settings) {
    if (!settings->writes_table || !pc_cli_is_standard(settings->output) ||
        !pc_cli_is_terminal(PC_CLI_STDOUT))
        return 0;
    return pc_cli_columns_of(PC_CLI_STDOUT);
}

void pc_cli_run_job(struct pc_cli_results *results) {
    const struct pc_cli_settings *settings = results->summary->settings;
    struct job job = {.settings = settings, .results = results, .summary = results->summary};
    pc_cli_scratch_init(&job.memory);
    pc_cli_progress_init(&job.bar, !settings->quiet, true);
    pc_os_mutex_init(&job.screen);
    struct pc_options options = *settings->options;
    options.progress = job.bar.enabled ? on_progress : NULL;
    options.progress_user = &job;
    options.width = options.width ? options.width : table_width(settings);
    job.converter = pc_converter_create(&options);

    if (job.converter && PC_VEC_RESIZE(&job.memory.arena, &job.inputs, settings->inputs.count)) {
        for (size_t i = 0; i < job.inputs.count; i++) {
            const char *path = settings->inputs.at[i];
            job.inputs.at[i] = pc_cli_is_standard(path) ? pc_input_from_fd(PC_CLI_STDIN, "standard input")
                                                        : pc_input_from_path(path);
        }
        pc_cli_cancel_on_signal(&job.converter, 1);
        dispatch(&job);
        pc_cli_cancel_on_signal(NULL, 0);
    } else {
        pc_cli_fail(job.summary, PC_EXIT_FAILED, "out of memory");
    }

    for (size_t i = 0; i < job.inputs.count; i++)
        pc_input_destroy(job.inputs.at[i]);
    pc_converter_destroy(job.converter);
    pc_os_mutex_deinit(&job.screen);
    pc_cli_scratch_deinit(&job.memory);
}
