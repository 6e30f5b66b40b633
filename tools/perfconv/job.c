#include "job.h"

#include "files.h"
#include "naming.h"
#include "progress.h"
#include "signals.h"
#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    const struct pc_cli_settings *settings;
    struct pc_cli_verdict *verdict;
    struct pc_converter *converter;
    struct pc_input **inputs;
    struct pc_cli_progress bar;
    struct pc_cli_terminal terminal;
    pthread_mutex_t screen; // The library's threads may report progress while one of them writes.
};

static bool on_progress(void *user, const struct pc_progress *progress) {
    struct job *job = user;
    pthread_mutex_lock(&job->screen);
    pc_cli_progress_show(&job->bar, progress->bytes_read, progress->bytes_total);
    pthread_mutex_unlock(&job->screen);
    return true;
}

static bool write_terminal(void *user, const void *data, size_t size) {
    struct job *job = user;
    pthread_mutex_lock(&job->screen);
    pc_cli_progress_erase(&job->bar);
    job->bar.enabled = false;
    pthread_mutex_unlock(&job->screen);
    return pc_cli_terminal_write(&job->terminal, data, size);
}

/** Such as /dev/tty. The descriptor stays open until the command ends. */
static bool open_terminal(struct job *job, const char *path) {
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISCHR(status.st_mode) ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)
                                                                 : -1;
    if (fd >= 0 && isatty(fd)) {
        job->terminal.fd = fd;
        return true;
    }
    if (fd >= 0)
        close(fd);
    return false;
}

static struct pc_output *open_output(struct job *job, const char *path) {
    if (!pc_cli_is_standard(path))
        return open_terminal(job, path) ? pc_output_to_callback(write_terminal, job, path)
                                        : pc_output_to_path(path);
    if (isatty(STDOUT_FILENO))
        return pc_output_to_callback(write_terminal, job, "standard output");
    return pc_output_to_fd(STDOUT_FILENO, "standard output");
}

/** Runs the command on the inputs from `first` on; info takes only that one. */
static enum pc_status call(struct job *job, size_t first, struct pc_output *output,
                           struct pc_report **report) {
    struct pc_input **inputs = job->inputs + first;
    enum pc_status status = PC_OK;
    if (job->settings->command == PC_CLI_INFO)
        status = pc_converter_info(job->converter, inputs[0], output, report);
    else if (job->settings->command == PC_CLI_DUMP)
        status = pc_converter_dump(job->converter, inputs[0], output, report);
    else if (job->settings->command == PC_CLI_DIFF)
        status = pc_converter_diff(job->converter, inputs[0], inputs[1], output, report);
    else
        status = pc_converter_convert(job->converter, inputs, job->settings->input_count, output, report);
    pc_cli_progress_erase(&job->bar);
    return status;
}

static bool run_into(struct job *job, size_t first, struct pc_output *output) {
    struct pc_report *report = NULL;
    enum pc_status status = call(job, first, output, &report);
    pc_cli_judge(job->verdict, status, report);
    return status == PC_OK;
}

/** The format, if it would go to a terminal and is not meant to be read there. */
static const struct pc_format_info *unfit_for_terminal(const struct pc_cli_settings *settings) {
    bool has_format = settings->command & (PC_CLI_CONVERT | PC_CLI_PERF_TO_PROFILE) || settings->options.to;
    if (settings->output || !has_format || !isatty(STDOUT_FILENO))
        return NULL;
    const struct pc_format_info *format = pc_cli_target(settings->options.to);
    return format && !format->for_terminal ? format : NULL;
}

static void run_once(struct job *job) {
    const struct pc_cli_settings *settings = job->settings;
    const struct pc_format_info *format = unfit_for_terminal(settings);
    const char *namesake = settings->command == PC_CLI_DIFF ? "diff" : settings->inputs[0];
    char *chosen = format ? pc_cli_name_here(namesake, format) : NULL;
    struct pc_output *output = open_output(job, chosen ? chosen : settings->output);
    if (run_into(job, 0, output) && chosen && !settings->quiet)
        pc_cli_say("standard output is a terminal, so the result is in %s", chosen);
    pc_output_destroy(output);
    free(chosen);
}

/** Describes each input, whatever becomes of the others. */
static void run_infos(struct job *job) {
    const struct pc_cli_settings *settings = job->settings;
    bool to_file = !pc_cli_is_standard(settings->output);
    struct pc_output *output = pc_output_to_memory();
    struct pc_cli_text all = {0};
    size_t printed = 0;
    for (size_t i = 0; i < settings->input_count && !pc_cli_interrupted(); i++) {
        if (!run_into(job, i, output))
            continue;
        size_t size = 0;
        const void *data = pc_output_data(output, &size);
        pc_cli_add(&all, "%s", all.size && !settings->options.json ? "\n" : "");
        pc_cli_add_bytes(&all, data, size);
        if (!to_file && !pc_cli_print(all.data + printed, all.size - printed)) {
            job->verdict->status = PC_EXIT_FAILED;
            break;
        }
        printed = all.size;
    }
    if (to_file && all.size && !pc_cli_interrupted() &&
        !pc_cli_write_whole(settings->output, all.data, all.size))
        pc_cli_fail(job->verdict, PC_EXIT_FAILED, "cannot write %s: %s", settings->output, strerror(errno));
    pc_output_destroy(output);
    free(all.data);
}

static bool gather(void *text, const void *data, size_t size) {
    pc_cli_add_bytes(text, data, size);
    return true;
}

/** pprof opens the output before it runs us, and would not see a new file of that name. */
static void run_for_pprof(struct job *job) {
    const char *path = job->settings->output;
    if (!job->settings->force && access(path, F_OK) == 0) {
        pc_cli_fail(job->verdict, PC_EXIT_FAILED, "%s exists; -f overwrites it", path);
        return;
    }
    struct pc_cli_text profile = {0};
    struct pc_output *output = pc_output_to_callback(gather, &profile, path);
    struct pc_report *report = NULL;
    enum pc_status status = call(job, 0, output, &report);
    if (status != PC_OK || pc_cli_write_in_place(path, profile.data, profile.size)) {
        pc_cli_judge(job->verdict, status, report);
    } else {
        pc_cli_fail(job->verdict, PC_EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
        pc_report_destroy(report);
    }
    pc_output_destroy(output);
    free(profile.data);
}

static void dispatch(struct job *job) {
    const struct pc_cli_settings *settings = job->settings;
    bool to_file = !pc_cli_is_standard(settings->output);
    bool several_infos = settings->command == PC_CLI_INFO && settings->input_count > 1;
    bool for_pprof = settings->command == PC_CLI_PERF_TO_PROFILE && to_file;
    if (!several_infos && !for_pprof)
        run_once(job);
    else if (to_file && pc_cli_is_input(settings, settings->output)) // The library never sees this path.
        pc_cli_fail(job->verdict, PC_EXIT_USAGE, "the output %s would replace an input", settings->output);
    else if (for_pprof)
        run_for_pprof(job);
    else
        run_infos(job);
}

void pc_cli_run_job(struct pc_cli_verdict *verdict) {
    const struct pc_cli_settings *settings = verdict->settings;
    struct job job = {
        .settings = settings,
        .verdict = verdict,
        .bar = pc_cli_progress_start(!settings->quiet, true),
        .terminal = {.fd = STDOUT_FILENO},
        .screen = PTHREAD_MUTEX_INITIALIZER,
    };
    struct pc_options options = settings->options;
    options.threads = settings->jobs;
    options.progress = job.bar.enabled ? on_progress : NULL;
    options.progress_user = &job;
    job.converter = pc_converter_create(&options);
    if (!job.converter) {
        pc_cli_judge(verdict, PC_E_NOMEM, NULL);
        return;
    }
    job.inputs = pc_cli_resize(NULL, settings->input_count, sizeof(struct pc_input *));
    for (size_t i = 0; i < settings->input_count; i++) {
        const char *path = settings->inputs[i];
        job.inputs[i] = pc_cli_is_standard(path) ? pc_input_from_fd(STDIN_FILENO, "standard input")
                                                 : pc_input_from_path(path);
    }

    pc_cli_cancel_on_signal(&job.converter, 1);
    dispatch(&job);
    pc_cli_cancel_on_signal(NULL, 0);

    for (size_t i = 0; i < settings->input_count; i++)
        pc_input_destroy(job.inputs[i]);
    free(job.inputs);
    pc_converter_destroy(job.converter);
}
