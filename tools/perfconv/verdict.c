#include "verdict.h"

#include "files.h"
#include "terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void pc_cli_add_report(struct pc_cli_text *out, const struct pc_report *report) {
    const char *json = pc_report_json(report);
    pc_cli_add_bytes(out, json, strcspn(json, "\n"));
}

void pc_cli_add_failure(struct pc_cli_text *out, const char *error, const struct pc_report *partial) {
    const struct pc_sample_counts *samples =
        partial ? pc_report_samples(partial) : &(struct pc_sample_counts){0};
    pc_cli_add(out, "{\"status\":\"failed\",\"format\":");
    pc_cli_add_json(out, partial ? pc_report_format(partial) : NULL);
    pc_cli_add(out, ",\"error\":");
    pc_cli_add_json(out, error);
    pc_cli_add(out,
               ",\"samples\":{\"read\":%" PRIu64 ",\"written\":0,\"dropped\":%" PRIu64 ",\"lost\":%" PRIu64
               "}}",
               samples->read, samples->dropped, samples->lost);
}

static void worsen(struct pc_cli_verdict *verdict, enum pc_cli_exit status) {
    static const int gravity[] = {[PC_EXIT_OK] = 0,
                                  [PC_EXIT_DAMAGED] = 1,
                                  [PC_EXIT_REGRESSED] = 2,
                                  [PC_EXIT_FAILED] = 3,
                                  [PC_EXIT_USAGE] = 4};
    if (gravity[status] > gravity[verdict->status])
        verdict->status = status;
}

void pc_cli_fail(struct pc_cli_verdict *verdict, enum pc_cli_exit status, const char *format, ...) {
    struct pc_cli_text error = {0};
    va_list arguments;
    va_start(arguments, format);
    pc_cli_vadd(&error, format, arguments);
    va_end(arguments);
    pc_cli_say("%s", error.data);
    pc_cli_add_failure(&verdict->reports, error.data, NULL);
    pc_cli_add(&verdict->reports, "\n");
    worsen(verdict, status);
    free(error.data);
}

static void judge_success(struct pc_cli_verdict *verdict, const struct pc_report *report) {
    const struct pc_cli_settings *settings = verdict->settings;
    bool damaged = pc_report_outcome(report) == PC_OUTCOME_DAMAGED;
    bool output_tells = settings->command & (PC_CLI_INFO | PC_CLI_DUMP);
    const char *summary = pc_report_summary(report);
    if (!settings->quiet && (damaged || !output_tells) && *summary)
        pc_cli_say("%s", summary + strspn(summary, " "));
    // pprof throws away the output of a perf_to_profile that does not exit with 0.
    if (damaged && settings->command != PC_CLI_PERF_TO_PROFILE)
        worsen(verdict, PC_EXIT_DAMAGED);
    if (damaged && settings->quiet)
        pc_cli_say("the input is damaged; what could be saved was written");

    double growth = pc_report_worst_regression(report);
    if (settings->options.has_fail_above && growth > settings->options.fail_above) {
        pc_cli_say("a function's share grew by %.2f points, which is above %g", growth,
                   settings->options.fail_above);
        worsen(verdict, PC_EXIT_REGRESSED);
    }
}

void pc_cli_judge(struct pc_cli_verdict *verdict, enum pc_status status, struct pc_report *report) {
    if (!report) {
        pc_cli_fail(verdict, PC_EXIT_FAILED, "out of memory");
        return;
    }
    if (status == PC_OK) {
        judge_success(verdict, report);
    } else {
        pc_cli_say("%s", pc_report_error(report));
        worsen(verdict, status == PC_E_USAGE ? PC_EXIT_USAGE : PC_EXIT_FAILED);
    }
    pc_cli_add_report(&verdict->reports, report);
    pc_cli_add(&verdict->reports, "\n");
    pc_report_destroy(report);
}

void pc_cli_check_report(struct pc_cli_verdict *verdict) {
    const struct pc_cli_settings *settings = verdict->settings;
    const char *path = settings->report;
    if (!path || !*path)
        return;
    if ((pc_cli_is_standard(path) && pc_cli_is_standard(settings->output)) ||
        pc_cli_same_file(path, STDOUT_FILENO, settings->output, STDOUT_FILENO) ||
        pc_cli_is_input(settings, path))
        pc_cli_fail(verdict, PC_EXIT_USAGE, "--report %s is also an input or the output", path);
    else if (!pc_cli_is_standard(path) && !pc_cli_may_write_whole(path))
        pc_cli_fail(verdict, PC_EXIT_FAILED, "cannot write the report %s: %s", path, strerror(errno));
    else
        verdict->wants_report = true;
}

static bool write_reports(const char *path, const struct pc_cli_text *reports) {
    if (pc_cli_is_standard(path))
        return pc_cli_print(reports->data, reports->size);
    if (pc_cli_write_whole(path, reports->data, reports->size))
        return true;
    pc_cli_say("cannot write the report %s: %s", path, strerror(errno));
    return false;
}

enum pc_cli_exit pc_cli_conclude(struct pc_cli_verdict *verdict) {
    if (verdict->wants_report && !write_reports(verdict->settings->report, &verdict->reports))
        worsen(verdict, PC_EXIT_FAILED);
    free(verdict->reports.data);
    return verdict->status;
}
