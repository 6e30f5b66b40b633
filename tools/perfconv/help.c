// cmake/Manual.cmake and the completions in packaging/ read this layout.
#include "help.h"

#include "options.h"

#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 30, LINE_COLUMNS = 80 };

/** Adds words from `column` on, and continues below at HELP_COLUMN. Ends the line. */
static void add_wrapped(struct pc_cli_text *out, size_t column, const char *words) {
    for (; *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (column + 1 + length > LINE_COLUMNS) {
            pc_cli_add(out, "\n");
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        pc_cli_add(out, "%*s%.*s", (int)gap, "", (int)length, words);
        column += gap + length;
        words += length;
    }
    pc_cli_add(out, "\n");
}

static void add_option(struct pc_cli_text *out, const struct pc_cli_option *option) {
    size_t start = out->size;
    pc_cli_add(out, "  ");
    for (const char *at = option->names; *at; at++)
        pc_cli_add(out, "%s%c", *at == ' ' ? "," : "", *at);
    if (option->value)
        pc_cli_add(out, " %s", option->value);
    size_t column = out->size - start;
    add_wrapped(out, column + 2 > HELP_COLUMN ? LINE_COLUMNS : column, option->help);
}

static void add_options(struct pc_cli_text *out, unsigned commands) {
    const char *heading = NULL;
    for (const struct pc_cli_option *option = pc_cli_options; option->help; option++) {
        if (option->kind == PC_CLI_HEADING) {
            heading = option->help;
        } else if (option->commands & commands) {
            if (heading)
                pc_cli_add(out, "\n%s:\n", heading);
            heading = NULL;
            add_option(out, option);
        }
    }
}

static void add_commands(struct pc_cli_text *out, unsigned commands) {
    pc_cli_add(out, "Usage:\n");
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++) {
        if (row->command & commands)
            pc_cli_add(out, "  perfconv %s%s%-*s%s\n", row->word, *row->word ? " " : "",
                       (int)(27 - strlen(row->word)) + !*row->word, row->operands, row->summary);
    }
    pc_cli_add(out, "\nExamples:\n");
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++) {
        if (row->command & commands)
            pc_cli_add(out, "%s", row->examples);
    }
}

static void add_format_names(struct pc_cli_text *out, const char *title, bool written) {
    struct pc_cli_text names = {0};
    const struct pc_format_info *format = NULL;
    for (size_t i = 0; (format = pc_format_at(i)); i++) {
        if (written ? format->writable : format->readable)
            pc_cli_add(&names, "%s%s", names.size ? ", " : "", format->name);
    }
    pc_cli_add(out, "  %s", title);
    add_wrapped(out, 2 + strlen(title), names.size ? names.data : "");
    free(names.data);
}

void pc_cli_describe_usage(struct pc_cli_text *out, enum pc_cli_command command) {
    if (command == PC_CLI_PERF_TO_PROFILE) {
        pc_cli_add(out, "Usage:\n  perf_to_profile -i INPUT -o OUTPUT [-f]   perfconv, as pprof runs it\n");
        add_options(out, command);
        return;
    }
    unsigned commands = command == PC_CLI_CONVERT ? ~(unsigned)PC_CLI_PERF_TO_PROFILE : (unsigned)command;
    add_commands(out, commands);
    pc_cli_add(out, "\nFormats:\n");
    add_format_names(out, "read", false);
    add_format_names(out, "written", true);
    add_options(out, commands);
    pc_cli_add(out, "\nExit status:\n"
                    "  0  converted\n"
                    "  1  failed, and no output is left\n"
                    "  2  wrong usage\n"
                    "  3  an input is damaged; what could be saved was written\n"
                    "  4  diff --fail-above: the threshold was passed\n");
}

void pc_cli_describe_formats(struct pc_cli_text *out) {
    static const char row[] = "%-14s %-5s %-6s %-*s %s\n";
    enum { EXTENSION_COLUMNS = 17 };
    pc_cli_add(out, row, "FORMAT", "READ", "WRITE", EXTENSION_COLUMNS, "EXTENSION", "WHAT IT IS");
    const struct pc_format_info *format = NULL;
    for (size_t i = 0; (format = pc_format_at(i)); i++) {
        const char *extension = format->extensions && format->extensions[0] ? format->extensions[0] : "-";
        pc_cli_add(out, row, format->name, format->readable ? "read" : "-", format->writable ? "write" : "-",
                   EXTENSION_COLUMNS, extension, format->summary);
    }
}

void pc_cli_describe_version(struct pc_cli_text *out) {
    pc_cli_add(out, "perfconv %s\nbuilt with: %s\n", pc_version(), pc_built_with());
}
