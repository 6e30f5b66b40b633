// The perfconv command. It uses the library's public header alone.
#include "batch.h"
#include "help.h"
#include "job.h"
#include "signals.h"
#include "terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/** Else a file that we open could take a closed descriptor's number, and get our messages. Each is opened
 *  in the wrong direction, so that using it still fails. */
static void occupy_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static enum pc_cli_exit describe(const struct pc_cli_settings *settings) {
    struct pc_cli_text text = {0};
    if (settings->help)
        pc_cli_describe_usage(&text, settings->command);
    else if (settings->version)
        pc_cli_describe_version(&text);
    else
        pc_cli_describe_formats(&text);
    bool printed = pc_cli_print(text.data, text.size);
    free(text.data);
    return printed ? PC_EXIT_OK : PC_EXIT_FAILED;
}

static enum pc_cli_exit run(const struct pc_cli_settings *settings) {
    if (settings->help || settings->version || (settings->command == PC_CLI_FORMATS && !settings->error))
        return describe(settings);
    struct pc_cli_verdict verdict = {.settings = settings};
    if (settings->error)
        pc_cli_fail(&verdict, PC_EXIT_USAGE, "%s (see perfconv --help)", settings->error);
    pc_cli_check_report(&verdict);
    if (verdict.status == PC_EXIT_OK)
        (settings->command == PC_CLI_BATCH ? pc_cli_run_batch : pc_cli_run_job)(&verdict);
    return pc_cli_conclude(&verdict);
}

int main(int argc, char **argv) {
    occupy_standard_descriptors();
    pc_cli_survive_failed_writes();
    struct pc_cli_settings settings;
    pc_cli_parse(argc, argv, &settings);
    enum pc_cli_exit status = run(&settings);
    pc_cli_settings_deinit(&settings);
    pc_cli_die_if_interrupted();
    return (int)status;
}
