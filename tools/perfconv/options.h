// The commands, and the options that each takes.
//
// Most options are the library's (pc_option_at), and go to pc_converter_set() as they were typed. The few
// that are about the command line itself, such as -o, have a small table here. Parsing and --help see both as
// one list.
#pragma once

#include <perfconv/perfconv.h>

/** Bits, so that an option can name the commands that take it. */
enum pc_cli_command {
    PC_CLI_CONVERT = 1 << 0,
    PC_CLI_INFO = 1 << 1,
    PC_CLI_DUMP = 1 << 2,
    PC_CLI_DIFF = 1 << 3,
    PC_CLI_BATCH = 1 << 4,
    PC_CLI_FORMATS = 1 << 5,
    PC_CLI_PERF_TO_PROFILE = 1 << 6,
    PC_CLI_TOP = 1 << 7,
    PC_CLI_OPEN = 1 << 8,
    PC_CLI_HELP = 1 << 9,
};

struct pc_cli_command_row {
    enum pc_cli_command command;
    const char *word; // "" for conversion, which has none.
    const char *operands;
    const char *summary;
    const char *examples;
    const char *featured; // The options that its short help explains; it only names the others.
    const char *format;   // The one that it writes, if it is short for --to.
    bool yields_to_file;  // A file that has its word as a name is an input.
};

/** Ends in a row whose `word` is NULL. */
extern const struct pc_cli_command_row pc_cli_commands[];

enum pc_cli_option_id {
    PC_CLI_OPTION_OF_LIBRARY,
    PC_CLI_OPTION_INPUT,
    PC_CLI_OPTION_BASE,
    PC_CLI_OPTION_NEW,
    PC_CLI_OPTION_OUTPUT,
    PC_CLI_OPTION_REPORT,
    PC_CLI_OPTION_QUIET,
    PC_CLI_OPTION_FORCE,
    PC_CLI_OPTION_HELP,
    PC_CLI_OPTION_VERSION,
    PC_CLI_OPTION_INCLUDE,
    PC_CLI_OPTION_TIMEOUT,
    PC_CLI_OPTION_NULL_SEPARATED,
    PC_CLI_OPTION_IGNORED,
};

struct pc_cli_option {
    enum pc_cli_option_id id;
    unsigned commands;
    struct pc_option_info info; // The address of `info.names` tells options apart.
};

/** The command's own options, and then the library's. False past the last. */
bool pc_cli_option_at(size_t index, struct pc_cli_option *out);
/** `name` has its dashes, and `_` in it counts as `-`. */
bool pc_cli_find_option(const char *name, size_t size, struct pc_cli_option *out);
/** Whether its first name is one of `names`, which have spaces between them. */
bool pc_cli_option_is_among(const struct pc_cli_option *option, const char *names);
bool pc_cli_option_acts_on(const struct pc_cli_option *option, const char *format);
