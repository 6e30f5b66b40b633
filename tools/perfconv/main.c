// The perfconv command.
//
// It converts through the library's public header alone, and takes only plumbing from core/base, core/io and
// core/os. A run goes from the command line (settings.h) to one job (job.h) or a batch of them (batch/), and
// ends with the output, the report, the summary and the exit status (results.h).
#include "batch/batch.h"
#include "help.h"
#include "job.h"
#include "platform.h"
#include "terminal.h"

#include "core/base/text.h"

static enum pc_cli_exit describe(struct pc_cli_settings *settings) {
    struct pc_buffer *text = &settings->memory.text;
    if (settings->help)
        pc_cli_describe_usage(text, settings->command);
    else if (settings->version)
        pc_cli_describe_version(text);
    else
        pc_cli_describe_formats(text);
    if (!pc_ok(&settings->memory.ctx))
        pc_cli_say("out of memory");
    return pc_ok(&settings->memory.ctx) && pc_cli_print(pc_buffer_view(text)) ? PC_EXIT_OK : PC_EXIT_FAILED;
}

static void say_remarks(const struct pc_cli_settings *settings) {
    for (struct pc_bytes rest = pc_buffer_view(&settings->remarks); rest.size && !settings->quiet;) {
        struct pc_bytes line = pc_text_split(&rest, '\n');
        pc_cli_say("%.*s", (int)line.size, (const char *)line.data);
    }
}

static enum pc_cli_exit run(const struct pc_cli_settings *settings) {
    struct pc_cli_summary summary;
    pc_cli_summary_init(&summary, settings);
    if (*settings->error)
        pc_cli_fail(&summary, PC_EXIT_USAGE, "%s (see perfconv --help)", settings->error);
    struct pc_cli_results results;
    pc_cli_results_init(&results, &summary);
    if (summary.status == PC_EXIT_OK) {
        say_remarks(settings);
        if (settings->command == PC_CLI_BATCH) {
            pc_cli_run_batch(&summary);
        } else {
            pc_cli_use_huge_pages();
            pc_cli_run_job(&results);
        }
    }
    pc_cli_results_finish(&results);
    enum pc_cli_exit status = summary.status;
    pc_cli_summary_deinit(&summary);
    return status;
}

int main(int argc, char **argv) {
    pc_cli_prepare_process();
    struct pc_cli_settings settings;
    enum pc_cli_exit status = PC_EXIT_FAILED;
    if (!pc_cli_settings_init(&settings, argc, argv))
        pc_cli_say("out of memory");
    else if (settings.help || settings.version || (settings.command == PC_CLI_FORMATS && !*settings.error))
        status = describe(&settings);
    else
        status = run(&settings);
    pc_cli_settings_deinit(&settings);
    pc_cli_die_if_interrupted();
    return (int)status;
}
