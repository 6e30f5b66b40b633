// What the command line asks for.
#pragma once

#include <perfconv/perfconv.h>

enum pc_cli_exit {
    PC_EXIT_OK = 0,
    PC_EXIT_FAILED = 1,
    PC_EXIT_USAGE = 2,
    PC_EXIT_DAMAGED = 3,
    PC_EXIT_REGRESSED = 4,
};

/** Bits, so that an option can name the commands that take it. */
enum pc_cli_command {
    PC_CLI_CONVERT = 1 << 0,
    PC_CLI_INFO = 1 << 1,
    PC_CLI_DUMP = 1 << 2,
    PC_CLI_DIFF = 1 << 3,
    PC_CLI_BATCH = 1 << 4,
    PC_CLI_FORMATS = 1 << 5,
    PC_CLI_PERF_TO_PROFILE = 1 << 6,
};

struct pc_cli_settings {
    enum pc_cli_command command;
    struct pc_options options;
    const char *const *inputs; // Ends in NULL.
    size_t input_count;
    const char *output; // NULL if none was named.
    const char *report;
    uint32_t jobs;
    bool quiet, help, version, force, null_separated;
    double timeout_seconds; // 0 if there is none.

    char *recipe; // The options that bear on an output's bytes, as one string.
    char *error;  // The first fault in the command line, or NULL.

    void **owned; // Blocks that the lists above are made of.
    size_t owned_count;
};

/** Always fills `settings`, which borrow from `argv`. After a fault it goes on, to find --report. */
void pc_cli_parse(int argc, char **argv, struct pc_cli_settings *settings);
void pc_cli_settings_deinit(struct pc_cli_settings *settings);
