#include "batch_item.h"

#include "files.h"
#include "naming.h"
#include "system.h"
#include "verdict.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct item {
    struct pc_cli_worker *worker;
    const char *input;
    char *output;
    struct pc_cli_text report; // A JSON object.
    struct pc_cli_row row;
};

static bool within_deadline(void *user, const struct pc_progress *progress) {
    (void)progress;
    struct pc_cli_worker *worker = user;
    worker->timed_out = pc_cli_seconds() > worker->deadline_seconds;
    return !worker->timed_out;
}

void pc_cli_worker_init(struct pc_cli_worker *worker, const struct pc_cli_batch_plan *plan) {
    struct pc_options options = plan->settings->options;
    options.to = plan->format->name;
    options.progress = plan->settings->timeout_seconds > 0 ? within_deadline : NULL;
    options.progress_user = worker;
    *worker = (struct pc_cli_worker){.plan = plan, .converter = pc_converter_create(&options)};
}

static void fail(struct item *item, const char *why, const struct pc_report *partial) {
    char *error = pc_cli_format("%s: %s", item->input, why);
    pc_cli_add_failure(&item->report, error, partial);
    item->row.outcome = PC_OUTCOME_FAILED;
    free(error);
}

static void add_stamp(struct pc_cli_text *key, const char *path) {
    struct stat status = {0};
    (void)stat(path, &status); // What is missing has a stamp of zeros, which no finished pair has.
    pc_cli_add(key, " %jd %ju", (intmax_t)status.st_size, (uintmax_t)pc_cli_modified_ns(&status));
}

/** Changes with the options, the input and the output, so that a change to any of them is noticed. */
static char *journal_key(const struct item *item) {
    const struct pc_cli_settings *settings = item->worker->plan->settings;
    struct pc_cli_text key = {0};
    pc_cli_add_json(&key, item->input);
    pc_cli_add_json(&key, settings->recipe);
    add_stamp(&key, item->input);
    add_stamp(&key, item->output);
    return key.data;
}

/** A journal's value is the outcome's digit, then the report. */
static bool recall(struct item *item) {
    char *key = journal_key(item);
    char *value = pc_cli_journal_find(&item->worker->plan->journal, key);
    item->row.skipped = value && value[0] && value[1] == '{';
    if (item->row.skipped) {
        item->row.outcome = value[0] == '0' + PC_OUTCOME_OK ? PC_OUTCOME_OK : PC_OUTCOME_DAMAGED;
        pc_cli_add(&item->report, "%s", value + 1);
    }
    free(value);
    free(key);
    return item->row.skipped;
}

static void remember(const struct item *item) {
    char *key = journal_key(item);
    char *value = pc_cli_format("%d%s", (int)item->row.outcome, item->report.data);
    // If this fails, the next run only converts the input again.
    (void)pc_cli_journal_add(&item->worker->plan->journal, key, value);
    free(value);
    free(key);
}

static void convert(struct item *item) {
    struct pc_cli_worker *worker = item->worker;
    worker->deadline_seconds = pc_cli_seconds() + worker->plan->settings->timeout_seconds;
    worker->timed_out = false;
    struct pc_input *input = pc_input_from_path(item->input);
    struct pc_output *output = pc_output_to_path(item->output);
    struct pc_report *report = NULL;
    enum pc_status status = pc_converter_convert(worker->converter, &input, 1, output, &report);
    if (!report) {
        fail(item, "out of memory", NULL);
    } else if (status == PC_E_CANCELLED && worker->timed_out) {
        fail(item, "took longer than --timeout allows", report);
    } else {
        item->row.outcome = pc_report_outcome(report);
        pc_cli_add_report(&item->report, report);
    }
    if (item->row.outcome != PC_OUTCOME_FAILED)
        remember(item);
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
}

static bool is_named_input(const struct pc_cli_batch_plan *plan, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    for (size_t i = 0; i < plan->settings->input_count; i++) {
        if (pc_cli_same_node(&status, &plan->named_inputs[i]))
            return true;
    }
    return false;
}

static void produce(struct item *item) {
    if (is_named_input(item->worker->plan, item->output)) {
        fail(item, "its output would replace another input", NULL);
    } else if (!pc_cli_make_parents(item->output)) {
        char *why = pc_cli_format("cannot make the folder of %s: %s", item->output, strerror(errno));
        fail(item, why, NULL);
        free(why);
    } else {
        convert(item);
    }
}

struct pc_cli_row pc_cli_process(struct pc_cli_worker *worker, const char *input, const char *problem) {
    const struct pc_cli_batch_plan *plan = worker->plan;
    struct item item = {
        .worker = worker,
        .input = input,
        .output = pc_cli_name_under(plan->settings->output, input, plan->format),
    };
    if (problem)
        fail(&item, problem, NULL);
    else if (!recall(&item))
        produce(&item);

    struct pc_cli_text line = {0};
    pc_cli_add(&line, "{\"input\":");
    pc_cli_add_json(&line, input);
    pc_cli_add(&line, ",\"output\":");
    pc_cli_add_json(&line, item.row.outcome == PC_OUTCOME_FAILED ? NULL : item.output);
    pc_cli_add(&line, ",\"skipped\":%s,%s\n", item.row.skipped ? "true" : "false", item.report.data + 1);
    item.row.line = line.data;
    free(item.report.data);
    free(item.output);
    return item.row;
}
