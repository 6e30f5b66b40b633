// The perfconv command.
//
// It converts through the library's public header alone, and takes only plumbing from core/base, core/io and
// core/os. A run goes from the command line (settings.h) to one job (job.h) or a batch of them (batch/), and
// ends with the output, the report, the summary and the exit status (results.h).
#include "batch/batch.h"
#include "browser.h"
#include "help.h"
#include "job.h"
#include "platform.h"
#include "terminal.h"

#include "core/base/text.h"

#include <errno.h>

static enum pc_cli_exit describe(struct pc_cli_settings *settings) {
    struct pc_buffer *text = &settings->memory.text;
    if (settings->help) {
        pc_cli_describe_usage(text, settings->command);
    } else if (settings->version) {
        pc_cli_describe_version(text);
    } else if (settings->command == PC_CLI_FORMATS) {
        pc_cli_describe_formats(text);
    } else if (!pc_cli_describe_subject(text, settings->inputs.at, settings->inputs.count) &&
               pc_ok(&settings->memory.ctx)) {
        pc_cli_say("there is no help on '%s'; `perfconv help` lists the commands and topics",
                   settings->inputs.at[settings->inputs.count - 1]);
        return PC_EXIT_USAGE;
    }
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
        pc_cli_fail(&summary, PC_EXIT_USAGE, "%s (see perfconv %s%s--help)", settings->error, settings->word,
                    *settings->word ? " " : "");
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

static enum pc_cli_exit run_and_show(struct pc_cli_settings *settings) {
    struct pc_arena *arena = &settings->memory.arena;
    const bool is_temporary = !settings->output;
    if (is_temporary && !(settings->output = pc_cli_create_page(arena))) {
        pc_cli_say("cannot make a temporary file: %s (TMPDIR says where they go)", PC_ERRNO_TEXT(errno));
        return PC_EXIT_FAILED;
    }
    const enum pc_cli_exit status = run(settings);
    if ((status == PC_EXIT_OK || status == PC_EXIT_DAMAGED) && !pc_cli_interrupted())
        return pc_cli_show_page(arena, settings->output) ? status : PC_EXIT_FAILED;
    if (is_temporary)
        pc_os_remove(settings->output);
    return status;
}

int main(int argc, char **argv) {
    pc_cli_prepare_process();
    argv = pc_cli_arguments(&argc, argv);
    struct pc_cli_settings settings;
    enum pc_cli_exit status = PC_EXIT_FAILED;
    if (!pc_cli_settings_init(&settings, argc, argv))
        pc_cli_say("out of memory");
    else if (settings.help || settings.version ||
             (settings.command & (PC_CLI_FORMATS | PC_CLI_HELP) && !*settings.error))
        status = describe(&settings);
    else if (settings.command == PC_CLI_OPEN && !*settings.error)
        status = run_and_show(&settings);
    else
        status = run(&settings);
    pc_cli_settings_deinit(&settings);
    pc_cli_die_if_interrupted();
    return (int)status;
}
