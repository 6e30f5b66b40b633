#include "help.h"

#include <string.h>

enum { HELP_COLUMN = 30, LINE_COLUMNS = 80 };

/** Adds words from `column` on, and continues below at HELP_COLUMN. Ends the line. */
static void add_wrapped(struct pc_buffer *out, size_t column, const char *words) {
    for (; *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (column + 1 + length > LINE_COLUMNS) {
            pc_buffer_printf(out, "\n");
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        pc_buffer_printf(out, "%*s%.*s", (int)gap, "", (int)length, words);
        column += gap + length;
        words += length;
    }
    pc_buffer_printf(out, "\n");
}

static void add_option(struct pc_buffer *out, const struct pc_option_info *option) {
    size_t start = out->size;
    pc_buffer_printf(out, "  ");
    for (const char *at = option->names; *at; at++)
        pc_buffer_printf(out, "%s%c", *at == ' ' ? "," : "", *at);
    if (option->value)
        pc_buffer_printf(out, " %s", option->value);
    size_t column = out->size - start;
    add_wrapped(out, column + 2 > HELP_COLUMN ? LINE_COLUMNS : column, option->help);
}

static void add_group(struct pc_buffer *out, const char *group, unsigned commands) {
    bool has_heading = false;
    struct pc_cli_option option;
    for (size_t i = 0; pc_cli_option_at(i, &option); i++) {
        if (strcmp(option.info.group, group) != 0 || !(option.commands & commands))
            continue;
        if (!has_heading)
            pc_buffer_printf(out, "\n%s:\n", group);
        has_heading = true;
        add_option(out, &option.info);
    }
}

static bool library_has_group(const char *group) {
    const struct pc_option_info *info = NULL;
    for (size_t i = 0; (info = pc_option_at(i)) && strcmp(info->group, group) != 0;)
        i++;
    return info != NULL;
}

/** The library's groups come first, each with the command's own options of that group. */
static void add_options(struct pc_buffer *out, unsigned commands) {
    const char *last = "";
    const struct pc_option_info *info = NULL;
    for (size_t i = 0; (info = pc_option_at(i)); last = info->group, i++)
        if (strcmp(info->group, last) != 0)
            add_group(out, info->group, commands);
    struct pc_cli_option own;
    for (size_t i = 0; pc_cli_option_at(i, &own) && own.id != PC_CLI_OPTION_OF_LIBRARY;
         last = own.info.group, i++)
        if (strcmp(own.info.group, last) != 0 && !library_has_group(own.info.group))
            add_group(out, own.info.group, commands);
}

static void add_commands(struct pc_buffer *out, unsigned commands) {
    pc_buffer_printf(out, "Usage:\n");
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++) {
        if (row->command & commands)
            pc_buffer_printf(out, "  perfconv %s%s%-*s%s\n", row->word, *row->word ? " " : "",
                             (int)(27 - strlen(row->word)) + !*row->word, row->operands, row->summary);
    }
    pc_buffer_printf(out, "\nExamples:\n");
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++) {
        if (row->command & commands)
            pc_buffer_printf(out, "%s", row->examples);
    }
}

static void add_format_names(struct pc_buffer *out, const char *title, bool written) {
    struct pc_buffer names = {.arena = out->arena};
    const struct pc_format_info *format = NULL;
    for (size_t i = 0; (format = pc_format_at(i)); i++) {
        if (written ? format->writable : format->readable)
            pc_buffer_printf(&names, "%s%s", names.size ? ", " : "", format->name);
    }
    pc_buffer_printf(out, "  %s", title);
    add_wrapped(out, 2 + strlen(title), pc_buffer_cstr(&names));
}

void pc_cli_describe_usage(struct pc_buffer *out, enum pc_cli_command command) {
    if (command == PC_CLI_PERF_TO_PROFILE) {
        pc_buffer_printf(out,
                         "Usage:\n  perf_to_profile -i INPUT -o OUTPUT [-f]   perfconv, as pprof runs it\n");
        add_options(out, command);
        return;
    }
    unsigned commands = command == PC_CLI_CONVERT ? ~(unsigned)PC_CLI_PERF_TO_PROFILE : (unsigned)command;
    add_commands(out, commands);
    pc_buffer_printf(out, "\nFormats:\n");
    add_format_names(out, "read", false);
    add_format_names(out, "written", true);
    add_options(out, commands);
    pc_buffer_printf(out, "\nExit status:\n"
                          "  0  converted\n"
                          "  1  failed, and no output is left\n"
                          "  2  wrong usage\n"
                          "  3  an input is damaged or was left out; what could be saved was written\n"
                          "  4  diff --fail-above: the threshold was passed\n");
}

void pc_cli_describe_formats(struct pc_buffer *out) {
    static const char row[] = "%-14s %-5s %-6s %-*s %s\n";
    enum { EXTENSION_COLUMNS = 17 };
    pc_buffer_printf(out, row, "FORMAT", "READ", "WRITE", EXTENSION_COLUMNS, "EXTENSION", "WHAT IT IS");
    const struct pc_format_info *format = NULL;
    for (size_t i = 0; (format = pc_format_at(i)); i++) {
        const char *extension = format->extensions && format->extensions[0] ? format->extensions[0] : "-";
        pc_buffer_printf(out, row, format->name, format->readable ? "read" : "-",
                         format->writable ? "write" : "-", EXTENSION_COLUMNS, extension, format->summary);
    }
}

void pc_cli_describe_version(struct pc_buffer *out) {
    pc_buffer_printf(out, "perfconv %s\nbuilt with: %s\n", pc_version(), pc_built_with());
}
