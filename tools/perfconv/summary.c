#include "summary.h"

#include "core/base/text.h"
#include "core/io/sink_output.h"
#include "terminal.h"

#include <errno.h>

void pc_cli_summary_init(struct pc_cli_summary *summary, const struct pc_cli_settings *settings) {
    *summary = (struct pc_cli_summary){.settings = settings,
                                       .text = {.arena = &summary->memory.arena},
                                       .reports = {.arena = &summary->memory.arena}};
    pc_cli_scratch_init(&summary->memory);
}

void pc_cli_summary_deinit(struct pc_cli_summary *summary) {
    pc_cli_scratch_deinit(&summary->memory);
}

struct pc_bytes pc_cli_report_json(const struct pc_report *report) {
    const char *json = pc_report_json(report);
    return pc_bytes_of(json, strcspn(json, "\n"));
}

/* The notes cannot answer these: "selected" has no code of its own, and of an input that a batch skips there
 * is only the JSON. Within a JSON string every quote is escaped, so no text from a recording looks alike. */

bool pc_cli_selects_nothing(const struct pc_report *report) {
    return pc_text_contains(pc_cli_report_json(report), "\"selected\":false");
}

bool pc_cli_has_unused_option(struct pc_bytes json) {
    return pc_text_contains(json, "\"code\":\"unused-option\"");
}

void pc_cli_failure_json(struct pc_buffer *out, const char *error, const struct pc_report *partial) {
    const struct pc_sample_counts none = {0}, *samples = partial ? pc_report_samples(partial) : &none;
    struct pc_json json = {.out = out};
    pc_json_open(&json, NULL, '{');
    pc_json_string(&json, "status", "failed");
    pc_json_string(&json, "error", error);
    pc_json_string(&json, "format", partial ? pc_report_format(partial) : NULL);
    pc_json_open(&json, "samples", '{');
    pc_json_uint(&json, "read", samples->read);
    pc_json_uint(&json, "written", 0);
    pc_json_uint(&json, "dropped", samples->dropped);
    pc_json_uint(&json, "lost", samples->lost);
    pc_json_close(&json, '}');
    pc_json_close(&json, '}');
}

/** A reader that stops early, such as `head`, has all that it wants and needs no error text. */
static bool reader_has_left(const struct pc_output *output) {
    return output && output->error == EPIPE;
}

static void add_failure(struct pc_cli_summary *summary, enum pc_cli_exit status, const char *error) {
    pc_cli_failure_json(&summary->reports, error, NULL);
    pc_buffer_char(&summary->reports, '\n');
    summary->status = pc_cli_graver(summary->status, status);
}

void pc_cli_fail(struct pc_cli_summary *summary, enum pc_cli_exit status, const char *format, ...) {
    char error[2048];
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(error, sizeof error, format, arguments);
    va_end(arguments);
    pc_cli_say("%s", error);
    add_failure(summary, status, error);
}

void pc_cli_fail_to_write(struct pc_cli_summary *summary, const struct pc_context *ctx,
                          const struct pc_output *output) {
    if (!reader_has_left(output))
        pc_cli_say("%s", ctx->error);
    add_failure(summary, pc_cli_exit_for_failure((enum pc_status)atomic_load(&ctx->status)), ctx->error);
}

void pc_cli_say_later(struct pc_cli_summary *summary, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pc_buffer_vprintf(&summary->text, format, arguments);
    va_end(arguments);
    pc_buffer_char(&summary->text, '\0');
}

void pc_cli_say_summary(const struct pc_cli_summary *summary) {
    for (struct pc_bytes rest = pc_buffer_view(&summary->text); rest.size;) {
        struct pc_bytes message = pc_bytes_until_nul(rest);
        pc_cli_say("%.*s", (int)message.size, (const char *)message.data);
        rest = pc_bytes_after(rest, message.size + 1);
    }
}

/** Several outputs have most of their notes in common, which are said once. */
static void say_what_is_new(struct pc_cli_summary *summary, const char *text) {
    struct pc_buffer fresh = {.arena = &summary->memory.arena};
    for (struct pc_bytes rest = pc_bytes_str(text); rest.size;) {
        const struct pc_bytes line = pc_text_split(&rest, '\n');
        const char *whole = pc_arena_printf(fresh.arena, "%.*s\n", (int)line.size, (const char *)line.data);
        if (!pc_text_contains(pc_buffer_view(&summary->text), whole))
            pc_buffer_str(&fresh, whole);
    }
    pc_cli_say_later(summary, "%s", pc_buffer_cstr(&fresh));
}

static void summarize_success(struct pc_cli_summary *summary, const struct pc_report *report) {
    const struct pc_cli_settings *settings = summary->settings;
    bool damaged = pc_report_outcome(report) == PC_OUTCOME_DAMAGED;
    bool output_tells = settings->command & (PC_CLI_INFO | PC_CLI_DUMP);
    const char *text = pc_report_summary(report);
    if (!settings->quiet && settings->destinations.count > 1)
        say_what_is_new(summary, text);
    else if (!settings->quiet && (damaged || !output_tells) && *text)
        pc_cli_say_later(summary, "%s", text + strspn(text, " "));
    if (damaged && settings->quiet && (settings->destinations.count < 2 || !summary->text.size))
        pc_cli_say_later(summary, "an input is damaged%s; what could be saved was written",
                         settings->options->keep_going ? ", or could not be read" : "");
    // pprof throws away the output of a perf_to_profile that does not exit with 0.
    if (damaged && settings->command != PC_CLI_PERF_TO_PROFILE)
        summary->status = pc_cli_graver(summary->status, PC_EXIT_DAMAGED);

    enum pc_gate gate = pc_report_gate(report);
    if (gate == PC_GATE_FAILED || (gate == PC_GATE_PASSED && !settings->quiet))
        pc_cli_say_later(summary, "%s", pc_report_gate_message(report));
    if (gate == PC_GATE_FAILED)
        summary->status = pc_cli_graver(summary->status, PC_EXIT_REGRESSED);
}

void pc_cli_summarize(struct pc_cli_summary *summary, enum pc_status status, struct pc_report *report,
                      const struct pc_output *output) {
    if (!report) {
        pc_cli_fail(summary, PC_EXIT_FAILED, "out of memory");
        return;
    }
    if (status == PC_OK) {
        summarize_success(summary, report);
    } else {
        if (!reader_has_left(output))
            pc_cli_say("%s", pc_report_error(report));
        summary->status = pc_cli_graver(summary->status, pc_cli_exit_for_failure(status));
    }
    pc_buffer_bytes(&summary->reports, pc_cli_report_json(report));
    pc_buffer_char(&summary->reports, '\n');
    pc_report_destroy(report);
}
