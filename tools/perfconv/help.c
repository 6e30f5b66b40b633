#include "help.h"

#include "core/base/text.h"
#include "core/io/file.h"

enum { HELP_COLUMN = 30, LIST_COLUMN = 11, LINE_COLUMNS = 80 };

static const unsigned every_command = ~(unsigned)PC_CLI_PERF_TO_PROFILE;

/** Adds words from `column` on, and continues below at `indent`. Ends the line. */
static void add_wrapped(struct pc_buffer *out, size_t column, size_t indent, const char *words) {
    for (; *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (column + 1 + length > LINE_COLUMNS) {
            pc_buffer_printf(out, "\n");
            column = 0;
        }
        size_t gap = column < indent ? indent - column : 1;
        pc_buffer_printf(out, "%*s%.*s", (int)gap, "", (int)length, words);
        column += gap + length;
        words += length;
    }
    pc_buffer_printf(out, "\n");
}

/* ---- Options ---- */

static void add_option(struct pc_buffer *out, const struct pc_option_info *option) {
    size_t start = out->size;
    pc_buffer_printf(out, "  ");
    for (const char *at = option->names; *at; at++)
        pc_buffer_printf(out, "%s%c", *at == ' ' ? "," : "", *at);
    if (option->value)
        pc_buffer_printf(out, " %s", option->value);
    size_t column = out->size - start;
    add_wrapped(out, column + 2 > HELP_COLUMN ? LINE_COLUMNS : column, HELP_COLUMN, option->help);
}

static void add_group(struct pc_buffer *out, const char *group, unsigned commands) {
    bool has_heading = false;
    struct pc_cli_option option;
    for (size_t i = 0; pc_cli_option_at(i, &option); i++) {
        if (strcmp(option.info.group, group) != 0 || !(option.commands & commands))
            continue;
        if (!has_heading)
            pc_buffer_printf(out, "%s%s:\n", out->size ? "\n" : "", group);
        has_heading = true;
        add_option(out, &option.info);
    }
}

static void push_once(struct pc_arena *arena, pc_name_vec *groups, const char *group) {
    for (size_t i = 0; i < groups->count; i++)
        if (strcmp(groups->at[i], group) == 0)
            return;
    PC_VEC_PUSH(arena, groups, group);
}

/** The library's come first. */
static pc_name_vec list_groups(struct pc_arena *arena) {
    pc_name_vec groups = {0};
    for (size_t i = 0; pc_option_at(i); i++)
        push_once(arena, &groups, pc_option_at(i)->group);
    struct pc_cli_option option;
    for (size_t i = 0; pc_cli_option_at(i, &option); i++)
        push_once(arena, &groups, option.info.group);
    return groups;
}

static void add_groups(struct pc_buffer *out, unsigned commands) {
    const pc_name_vec groups = list_groups(out->arena);
    for (size_t i = 0; i < groups.count; i++)
        add_group(out, groups.at[i], commands);
}

/** The word for a group after `perfconv help`: "names" for "Names and unwinding", and "diff" for "For diff".
 */
static const char *topic_of(struct pc_arena *arena, const char *group) {
    if (strcmp(group, "For some formats") == 0) // `formats` is a command.
        return "output";
    const bool is_for =
        pc_bytes_starts(pc_bytes_str(group), "For ") || pc_bytes_starts(pc_bytes_str(group), "Accepted ");
    if (is_for)
        return strrchr(group, ' ') + 1;
    return pc_arena_printf(arena, "%c%.*s", *group - 'A' + 'a', (int)strcspn(group + 1, " "), group + 1);
}

static void add_featured(struct pc_buffer *out, const char *featured) {
    pc_buffer_str(out, *featured ? "\nOptions:\n" : "");
    struct pc_cli_option option;
    for (struct pc_bytes rest = pc_bytes_str(featured); rest.size;) {
        const struct pc_bytes name = pc_text_split(&rest, ' ');
        if (pc_cli_find_option((const char *)name.data, name.size, &option))
            add_option(out, &option.info);
    }
}

static void add_names(struct pc_buffer *out, const char *group, unsigned commands, const char *featured) {
    struct pc_buffer names = {.arena = out->arena};
    struct pc_cli_option option;
    for (size_t i = 0; pc_cli_option_at(i, &option); i++) {
        const char *name = strstr(option.info.names, "--");
        if (strcmp(option.info.group, group) == 0 && option.commands & commands &&
            option.id != PC_CLI_OPTION_IGNORED && !pc_cli_option_is_among(&option, featured))
            pc_buffer_printf(&names, "%.*s ", (int)strcspn(name, " "), name);
    }
    if (!names.size)
        return;
    const char *topic = topic_of(out->arena, group);
    pc_buffer_printf(out, "  %s", topic);
    add_wrapped(out, 2 + strlen(topic), LIST_COLUMN, pc_buffer_cstr(&names));
}

/* ---- Commands ---- */

static void add_commands(struct pc_buffer *out, unsigned commands) {
    pc_buffer_printf(out, "Usage:\n");
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++) {
        if (row->command & commands)
            pc_buffer_printf(out, "  perfconv %s%s%-*s%s\n", row->word, *row->word ? " " : "",
                             (int)(27 - strlen(row->word)) + !*row->word, row->operands, row->summary);
    }
}

static void add_examples(struct pc_buffer *out, unsigned commands) {
    pc_buffer_printf(out, "\nExamples:\n");
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++) {
        if (row->command & commands)
            pc_buffer_printf(out, "%s", row->examples);
    }
}

static void add_format_names(struct pc_buffer *out, const char *title, size_t indent, bool written) {
    struct pc_buffer names = {.arena = out->arena};
    const struct pc_format_info *format = NULL;
    for (size_t i = 0; (format = pc_format_at(i)); i++) {
        if (written ? format->writable : format->readable)
            pc_buffer_printf(&names, "%s%s", names.size ? ", " : "", format->name);
    }
    pc_buffer_printf(out, "  %s", title);
    add_wrapped(out, 2 + strlen(title), indent, pc_buffer_cstr(&names));
}

static void add_formats(struct pc_buffer *out, size_t indent) {
    pc_buffer_printf(out, "\nFormats:\n");
    add_format_names(out, "read", indent, false);
    add_format_names(out, "written", indent, true);
}

static const struct pc_cli_command_row *row_of(enum pc_cli_command command) {
    const struct pc_cli_command_row *row = pc_cli_commands;
    while (row->word && row->command != command)
        row++;
    return row;
}

void pc_cli_describe_usage(struct pc_buffer *out, enum pc_cli_command command) {
    if (command == PC_CLI_PERF_TO_PROFILE) {
        pc_buffer_printf(out,
                         "Usage:\n  perf_to_profile -i INPUT -o OUTPUT [-f]   perfconv, as pprof runs it\n");
        add_groups(out, command);
        return;
    }
    const bool is_general = command & (PC_CLI_CONVERT | PC_CLI_HELP);
    const struct pc_cli_command_row *row = row_of(is_general ? PC_CLI_CONVERT : command);
    const unsigned commands = is_general ? every_command : (unsigned)command;
    add_commands(out, commands);
    add_examples(out, row->command);
    if (is_general)
        add_formats(out, LIST_COLUMN);
    add_featured(out, row->featured);
    if (command == PC_CLI_FORMATS)
        return;
    pc_buffer_printf(out, "\nMore options; `perfconv help TOPIC` or `perfconv help all%s%s` explains them:\n",
                     is_general ? "" : " ", row->word);
    const pc_name_vec groups = list_groups(out->arena);
    for (size_t i = 0; i < groups.count; i++)
        add_names(out, groups.at[i], commands, row->featured);
}

static void describe_in_full(struct pc_buffer *out, unsigned commands) {
    add_commands(out, commands);
    add_examples(out, commands);
    add_formats(out, HELP_COLUMN);
    add_groups(out, commands);
    pc_buffer_printf(out, "\nExit status:\n"
                          "  0  converted\n"
                          "  1  failed, and no output is left\n"
                          "  2  wrong usage\n"
                          "  3  an input is damaged or was left out; what could be saved was written\n"
                          "  4  diff --fail-above: the threshold was passed\n");
}

/** 0 if there is none. */
static unsigned command_named(const char *word) {
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++)
        if (strcmp(*row->word ? row->word : "convert", word) == 0)
            return row->command;
    return 0;
}

static void describe_topic(struct pc_buffer *out, const char *word) {
    const pc_name_vec groups = list_groups(out->arena);
    for (size_t i = 0; i < groups.count; i++)
        if (strcmp(topic_of(out->arena, groups.at[i]), word) == 0)
            add_group(out, groups.at[i], every_command);
}

bool pc_cli_describe_subject(struct pc_buffer *out, const char *const *words, size_t count) {
    const size_t all = count && strcmp(words[0], "all") == 0;
    if (count > all + 1)
        return false;
    const unsigned command = count > all ? command_named(words[all]) : 0;
    if (all && (command || count == 1))
        describe_in_full(out, command ? command : every_command);
    else if (command || count == 0)
        pc_cli_describe_usage(out, command ? (enum pc_cli_command)command : PC_CLI_CONVERT);
    else
        describe_topic(out, words[0]);
    return out->size != 0;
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
