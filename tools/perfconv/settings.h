// What the command line asks for.
//
// No option is dropped in silence. One that the command or the output's format has no use for is wrong usage,
// and so is a second file, folder, format or time range for an option that takes one.
#pragma once

#include "core/io/file.h"
#include "options.h"
#include "scratch.h"

/** One of several outputs. */
struct pc_cli_destination {
    const char *path;
    const char *to; // NULL leaves it to the extension.
};

/** It must not move. */
struct pc_cli_settings {
    struct pc_cli_scratch memory;
    enum pc_cli_command command;
    const char *word;                 // The command's, or "".
    struct pc_converter *converter;   // Holds the library's options; NULL if memory was short.
    const struct pc_options *options; // The converter's.
    pc_name_vec inputs;
    size_t base_count; // For diff: so many of the inputs are the base, and the others are new.
    PC_VEC(struct pc_cli_glob *) includes;
    const char *output;                             // The first; NULL if none was named.
    PC_VEC(struct pc_cli_destination) destinations; // Of a conversion, one for each -o.
    const char *report;
    bool quiet, help, version, force, null_separated;
    bool writes_table;      // Of top or diff.
    double timeout_seconds; // 0 if there is none.

    struct pc_buffer recipe;  // The version, and the options that bear on an output's bytes.
    struct pc_buffer remarks; // Lines on how the command line was read, such as that an option is ignored.
    char error[1024];         // The first fault in the command line, or "".
};

/** The settings borrow from `argv`. After a fault it goes on, to find --report. False if memory was short;
 * the settings still have to be ended. */
bool pc_cli_settings_init(struct pc_cli_settings *settings, int argc, char **argv);
void pc_cli_settings_deinit(struct pc_cli_settings *settings);

/** Whether `path` is "-", or NULL for no path at all. */
static inline bool pc_cli_is_standard(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

/** The format of outputs whose names say nothing; NULL if --to names none that is written. */
static inline const struct pc_format_info *pc_cli_target(const struct pc_cli_settings *settings) {
    return pc_format_to_write(settings->options->to ? settings->options->to : "pprof", NULL);
}
