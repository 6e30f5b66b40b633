// The tables of commands and options. Parsing and --help read them; the manual page and the shell
// completions are made from --help.
#pragma once

#include "settings.h"

struct pc_cli_command_row {
    enum pc_cli_command command;
    const char *word; // "" for conversion, which has none.
    const char *operands;
    const char *summary;
    const char *examples;
};

/** Ends in a row whose `word` is NULL. */
extern const struct pc_cli_command_row pc_cli_commands[];

/** What an option's value is, and so the type of its field. */
enum pc_cli_kind {
    PC_CLI_HEADING, // No option: the title of those that follow.
    PC_CLI_SET,     // bool
    PC_CLI_CLEAR,   // bool
    PC_CLI_MODE,    // An enum, which is set to `least`.
    PC_CLI_IGNORED,
    PC_CLI_STRING,
    PC_CLI_CHOICE, // An enum, whose values from `least` on are the words of `value`.
    PC_CLI_COUNT,  // uint32_t, from `least` on.
    PC_CLI_SIZE32,
    PC_CLI_SIZE64,
    PC_CLI_DECIMAL, // double
    PC_CLI_TIME,
    /* Lists, to which each use adds. */
    PC_CLI_INPUTS,
    PC_CLI_STRINGS,
    PC_CLI_COMMA_STRINGS,
    PC_CLI_COMMA_NAMES, // Each becomes a pattern that matches it alone.
    PC_CLI_IDS,
};

struct pc_cli_option {
    const char *names; // With their dashes, and spaces between them.
    const char *value; // What the help calls it; NULL if none is taken.
    enum pc_cli_kind kind;
    unsigned commands;
    size_t field; // Its offset in the settings.
    const char *help;
    uint32_t least;
};

/** Ends in a row whose `help` is NULL. */
extern const struct pc_cli_option pc_cli_options[];

/** The option that has this name, in which `_` counts as `-`; or NULL. */
const struct pc_cli_option *pc_cli_find_option(const char *name, size_t size);
