// Takes the command line apart. getopt_long() would not do: it knows neither `_` for `-` nor lists.
#include "settings.h"

#include "batch/glob.h"
#include "core/io/path.h"
#include "platform.h"
#include "wildcards.h"

#include <stdlib.h>

/** One use of an option. */
struct use {
    struct pc_cli_option option;
    const char *name, *value;
};

struct parser {
    struct pc_cli_settings *settings;
    struct pc_arena *arena;
    char **words; // Those still to come; ends in NULL.
    // simpleperf's scripts name inputs with -i alone, so there a list goes on to the next option.
    bool long_lists;
    PC_VEC(struct use) uses;
    pc_name_vec base, changed; // Of --base and --new.
    pc_name_vec formats;       // Of --to.
};

PC_PRINTF(2, 3) static void fault(struct pc_cli_settings *settings, const char *format, ...) {
    if (*settings->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(settings->error, sizeof settings->error, format, arguments);
    va_end(arguments);
}

/* ---- What an option does ---- */

static void add_input(struct pc_cli_settings *settings, const char *path) {
    pc_cli_expand_wildcards(&settings->memory.arena, path, &settings->inputs);
}

static void set_path(struct pc_cli_settings *settings, const char **field, const struct use *use) {
    if (!*use->value)
        fault(settings, "%s takes a name, not ''", use->name);
    else
        *field = use->value;
}

static void add_output(struct parser *parser, const struct use *use, bool may_repeat) {
    struct pc_cli_settings *settings = parser->settings;
    const char *path = NULL;
    set_path(settings, &path, use);
    settings->output = settings->output ? settings->output : path;
    if (path && may_repeat)
        PC_VEC_PUSH(parser->arena, &settings->destinations, (struct pc_cli_destination){.path = path});
}

static void set_timeout(struct pc_cli_settings *settings, const struct use *use) {
    char *end = NULL;
    settings->timeout_seconds = strtod(use->value, &end); // The command never leaves the C locale.
    if (end == use->value || *end || use->value[strspn(use->value, "0123456789.")])
        fault(settings, "%s takes a number, such as 2.5, not '%s'", use->name, use->value);
}

static void add_include(struct pc_cli_settings *settings, const struct use *use) {
    struct pc_cli_glob *glob = *use->value ? pc_cli_glob_create(&settings->memory.arena, use->value) : NULL;
    if (glob)
        PC_VEC_PUSH(&settings->memory.arena, &settings->includes, glob);
    else
        fault(settings, "%s takes a pattern such as '*.data', not '%s'", use->name, use->value);
}

static void set_in_library(struct pc_cli_settings *settings, const struct use *use) {
    if (pc_converter_set(settings->converter, use->name, use->option.info.value ? use->value : NULL) != PC_OK)
        fault(settings, "%s", pc_converter_error(settings->converter));
    if (use->option.info.names != pc_option_find("jobs")->names) // That never shows in an output.
        pc_buffer_printf(&settings->recipe, "%s%c%s%c", use->option.info.names, '\0', use->value, '\0');
}

/** A later mode or number overrides an earlier one, as is usual. With two of these, both may have been meant.
 */
static bool cannot_be_overridden(const struct pc_option_info *option) {
    static const char *const values[] = {"FILE", "DIR", "FORMAT", "START,END"};
    for (size_t i = 0; option->value && i < PC_COUNT(values); i++)
        if (strcmp(option->value, values[i]) == 0)
            return true;
    return false;
}

static void refuse_second_value(struct parser *parser, const struct use *use) {
    for (size_t i = 0; cannot_be_overridden(&use->option.info) && i < parser->uses.count; i++) {
        const struct use *earlier = &parser->uses.at[i];
        if (earlier->option.info.names == use->option.info.names && strcmp(earlier->value, use->value) != 0)
            fault(parser->settings, "%s takes one value, and was given '%s' and '%s'", use->name,
                  earlier->value, use->value);
    }
}

/** `value` is "" for an option that takes none. */
static void apply(struct parser *parser, const struct pc_cli_option *option, const char *name,
                  const char *value) {
    struct pc_cli_settings *settings = parser->settings;
    const struct use use = {.option = *option, .name = name, .value = value};
    const bool is_format = option->info.names == pc_option_find("to")->names;
    const bool may_repeat = option->id == PC_CLI_OPTION_OUTPUT
                                ? settings->command & (PC_CLI_CONVERT | PC_CLI_TOP)
                                : is_format && settings->command == PC_CLI_CONVERT;
    if (!option->info.is_list && !may_repeat)
        refuse_second_value(parser, &use);
    if (is_format)
        PC_VEC_PUSH(parser->arena, &parser->formats, value);
    if (option->id != PC_CLI_OPTION_INPUT)
        PC_VEC_PUSH(parser->arena, &parser->uses, use);
    switch (option->id) {
    case PC_CLI_OPTION_OF_LIBRARY:
        set_in_library(settings, &use);
        break;
    case PC_CLI_OPTION_INPUT:
        add_input(settings, value);
        break;
    case PC_CLI_OPTION_BASE:
        pc_cli_expand_wildcards(parser->arena, value, &parser->base);
        break;
    case PC_CLI_OPTION_NEW:
        pc_cli_expand_wildcards(parser->arena, value, &parser->changed);
        break;
    case PC_CLI_OPTION_INCLUDE:
        add_include(settings, &use);
        break;
    case PC_CLI_OPTION_OUTPUT:
        add_output(parser, &use, may_repeat);
        break;
    case PC_CLI_OPTION_REPORT:
        set_path(settings, &settings->report, &use);
        break;
    case PC_CLI_OPTION_QUIET:
        settings->quiet = true;
        break;
    case PC_CLI_OPTION_FORCE:
        settings->force = true;
        break;
    case PC_CLI_OPTION_HELP:
        settings->help = true;
        break;
    case PC_CLI_OPTION_VERSION:
        settings->version = true;
        break;
    case PC_CLI_OPTION_TIMEOUT:
        set_timeout(settings, &use);
        break;
    case PC_CLI_OPTION_NULL_SEPARATED:
        settings->null_separated = true;
        break;
    case PC_CLI_OPTION_IGNORED:
        pc_buffer_printf(&settings->remarks, "%s is %s\n", name, option->info.help);
        break;
    }
}

/* ---- Words ---- */

static bool is_option(const char *word) {
    return word[0] == '-' && word[1];
}

/** Of "--name=value" or "-nvalue". */
static size_t name_length(const char *word) {
    return word[1] == '-' ? strcspn(word, "=") : 2;
}

static bool names_inputs_by_option(char **words) {
    struct pc_cli_option option;
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (is_option(*words) && pc_cli_find_option(*words, name_length(*words), &option) &&
            option.id == PC_CLI_OPTION_INPUT)
            return true;
    return false;
}

static bool is_value(const char *word) {
    struct pc_cli_option option;
    return word && !(strncmp(word, "--", 2) == 0 && pc_cli_find_option(word, name_length(word), &option));
}

/** `attached` is what followed the name in its own word, or NULL. */
static void take_option(struct parser *parser, const struct pc_cli_option *option, const char *name,
                        const char *attached) {
    if (!(option->commands & parser->settings->command))
        fault(parser->settings, "%s is not an option of this command", name);
    if (!option->info.value && attached) {
        fault(parser->settings, "%s takes no value", name);
    } else if (!option->info.value || attached) {
        apply(parser, option, name, attached ? attached : "");
    } else if (!is_value(*parser->words)) {
        fault(parser->settings, "%s needs a value: %s", name, option->info.value);
    } else {
        // What the shell makes of `--base old/*.data` are all runs.
        const bool is_side = option->id == PC_CLI_OPTION_BASE || option->id == PC_CLI_OPTION_NEW;
        do {
            apply(parser, option, name, *parser->words++);
        } while ((parser->long_lists || is_side) && option->info.is_list && *parser->words &&
                 !is_option(*parser->words));
    }
}

static void take_long_option(struct parser *parser, const char *word) {
    size_t length = name_length(word);
    const char *name = pc_arena_text(parser->arena, word, length);
    struct pc_cli_option option;
    if (pc_cli_find_option(word, length, &option))
        take_option(parser, &option, name, word[length] ? word + length + 1 : NULL);
    else
        fault(parser->settings, "unknown option %s", name);
}

/** Such as "-qj4". */
static void take_short_options(struct parser *parser, const char *word) {
    for (const char *letter = word + 1; *letter; letter++) {
        const char *name = pc_arena_printf(parser->arena, "-%c", *letter);
        struct pc_cli_option option;
        if (!pc_cli_find_option(name, strlen(name), &option)) {
            fault(parser->settings, "unknown option %s", word);
            return;
        }
        take_option(parser, &option, name, option.info.value && letter[1] ? letter + 1 : NULL);
        if (option.info.value)
            return;
    }
}

/** Whether the first word names a file to read. An empty file is what the shell leaves for `> top`, and no
 * one merges a file with itself, as `perfconv top top` would. */
static bool begins_with_file(char **words) {
    struct pc_os_status first, other;
    if (!pc_os_status(*words, &first) || first.kind == PC_OS_FOLDER ||
        (first.kind == PC_OS_REGULAR && !first.size))
        return false;
    while (*++words)
        if (pc_os_status(*words, &other) && pc_os_same_file(&first, &other))
            return false;
    return true;
}

static void take_command(struct parser *parser, const char *program) {
    if (strcmp(program + pc_path_folder_length(program), "perf_to_profile") == 0) {
        parser->settings->command = PC_CLI_PERF_TO_PROFILE;
        pc_converter_set(parser->settings->converter, "to", "pprof");
        return;
    }
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word && *parser->words; row++) {
        if (!*row->word || strcmp(row->word, *parser->words) != 0)
            continue;
        if (row->yields_to_file && begins_with_file(parser->words)) {
            pc_buffer_printf(&parser->settings->remarks, "%s is a file here, so it is read as an input\n",
                             row->word);
            return;
        }
        parser->settings->command = row->command;
        parser->settings->word = row->word;
        parser->words++;
        if (row->format)
            pc_converter_set(parser->settings->converter, "to", row->format);
        return;
    }
}

static void take_words(struct parser *parser) {
    for (bool options_ended = false; *parser->words;) {
        const char *word = *parser->words++;
        if (options_ended || !is_option(word))
            add_input(parser->settings, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (word[1] == '-')
            take_long_option(parser, word);
        else
            take_short_options(parser, word);
    }
}

/* ---- The whole ---- */

/** The inputs of diff are two operands, or what --base and --new name. Operands may stand for one of those.
 */
static void join_sides(struct parser *parser) {
    struct pc_cli_settings *settings = parser->settings;
    const pc_name_vec operands = settings->inputs;
    if (!parser->base.count && !parser->changed.count) {
        settings->base_count = operands.count == 2;
        return;
    }
    if (operands.count && parser->base.count && parser->changed.count)
        fault(settings, "is %s a run of --base or of --new?", operands.at[0]);
    const pc_name_vec *sides[] = {parser->base.count ? &parser->base : &operands,
                                  parser->changed.count ? &parser->changed : &operands};
    settings->inputs = (pc_name_vec){0};
    settings->base_count = sides[0]->count;
    for (size_t side = 0; side < PC_COUNT(sides); side++)
        for (size_t i = 0; i < sides[side]->count; i++)
            PC_VEC_PUSH(parser->arena, &settings->inputs, sides[side]->at[i]);
}

static void add_defaults(struct pc_cli_settings *settings) {
    if (!settings->inputs.count && !(settings->command & (PC_CLI_FORMATS | PC_CLI_HELP))) {
        if (pc_cli_input_is_redirected())
            add_input(settings, "-");
        else if (settings->command != PC_CLI_BATCH)
            add_input(settings, "perf.data");
    }
    // Someone at a desk converts their own recordings. A batch may hold those of strangers.
    if (settings->command != PC_CLI_BATCH && !settings->options->no_files)
        pc_converter_set(settings->converter, "host-files", NULL);
}

static void check_operands(struct pc_cli_settings *settings) {
    size_t dashes = 0, count = settings->inputs.count;
    for (size_t i = 0; i < count; i++)
        dashes += pc_cli_is_standard(settings->inputs.at[i]);
    if (dashes > 1)
        fault(settings, "standard input can be read only once");
    if (settings->command == PC_CLI_DIFF && (!settings->base_count || settings->base_count == count))
        fault(settings, "diff takes two inputs, BASE and NEW; or --base FILE... --new FILE...");
    if (settings->command == PC_CLI_DUMP && count != 1)
        fault(settings, "dump takes one input");
    if (settings->command == PC_CLI_FORMATS && count)
        fault(settings, "formats takes no input");
    if (settings->command == PC_CLI_BATCH && pc_cli_is_standard(settings->output))
        fault(settings, "batch needs a folder to write to: -o DIR");
    if (settings->command == PC_CLI_BATCH && !count)
        fault(settings, "batch needs files, folders, or paths on standard input");
    if (settings->command == PC_CLI_OPEN && settings->output && pc_cli_is_standard(settings->output))
        fault(settings, "a browser needs a file; name one with -o, or leave that out");
    if (settings->command == PC_CLI_OPEN && settings->options->no_files)
        fault(settings, "a browser needs a file, which --no-files forbids");
    if (settings->null_separated && !dashes)
        fault(settings, "--null is for paths on standard input; add - to the inputs");
}

/** The name of the format that will be written, with "top" for the table of a diff. NULL where there is none.
 */
static const char *target_name(const struct pc_cli_settings *settings) {
    const char *to = settings->options->to;
    const struct pc_format_info *format =
        pc_format_to_write(to, settings->command == PC_CLI_BATCH ? NULL : settings->output);
    if (settings->command & (PC_CLI_INFO | PC_CLI_DUMP) || (to && !format))
        return NULL;
    if (settings->command != PC_CLI_DIFF)
        return format ? format->name : "pprof";
    // The library refuses a format that cannot show a difference.
    const bool name_suits_table =
        !format || (format->for_terminal && !format->readable) ||
        (!to && settings->options->json && pc_bytes_starts(pc_bytes_str(format->name), "json"));
    return name_suits_table ? "top" : format->name;
}

static bool is_named_json(const char *path) {
    return pc_bytes_ends(pc_bytes_str(path), ".json") || pc_bytes_ends(pc_bytes_str(path), ".json.gz");
}

static void settle_table(struct pc_cli_settings *settings, const char *target) {
    if (settings->options->json + settings->options->csv + settings->options->markdown > 1)
        fault(settings, "--json, --csv and --markdown contradict each other; choose one");
    settings->writes_table = target && strcmp(target, "top") == 0 && settings->command != PC_CLI_BATCH;
    if (settings->writes_table && is_named_json(settings->output) && !settings->options->csv &&
        !settings->options->markdown)
        pc_converter_set(settings->converter, "json", NULL);
}

static void check_uses(const struct parser *parser, const char *target) {
    for (size_t i = 0; target && i < parser->uses.count; i++) {
        const struct use *use = &parser->uses.at[i];
        if (pc_cli_option_acts_on(&use->option, target))
            continue;
        if (parser->settings->command == PC_CLI_DIFF)
            fault(parser->settings, "%s is for the table, and has no effect on %s", use->name, target);
        else
            fault(parser->settings, "%s has no effect on %s; it needs --to with one of: %s", use->name,
                  target, use->option.info.formats);
    }
}

/* ---- Several outputs ---- */

/** With a --to for each output they pair up in order. A single one is for those whose names do not tell. */
static void choose_formats(const struct parser *parser) {
    struct pc_cli_settings *settings = parser->settings;
    const char *to = settings->options->to;
    bool is_used = !to;
    for (size_t i = 0; i < settings->destinations.count; i++) {
        struct pc_cli_destination *destination = &settings->destinations.at[i];
        const struct pc_format_info *by_name = pc_format_to_write(NULL, destination->path);
        if (parser->formats.count == settings->destinations.count)
            destination->to = parser->formats.at[i];
        else if (!by_name || by_name == pc_format_to_write(to, NULL) || settings->command == PC_CLI_TOP)
            destination->to = to;
        is_used |= destination->to != NULL;
    }
    if (!is_used)
        fault(settings,
              "--to %s is for none of the outputs, whose names mean other formats; give a --to for each -o",
              to);
}

static bool acts_on_any_output(const struct pc_cli_settings *settings, const struct use *use) {
    for (size_t i = 0; i < settings->destinations.count; i++) {
        const struct pc_cli_destination *destination = &settings->destinations.at[i];
        const struct pc_format_info *format = pc_format_to_write(destination->to, destination->path);
        if ((destination->to && !format) ||
            pc_cli_option_acts_on(&use->option, format ? format->name : "pprof"))
            return true;
    }
    return false;
}

static void settle_several_outputs(const struct parser *parser) {
    struct pc_cli_settings *settings = parser->settings;
    choose_formats(parser);
    for (size_t i = 0; i < parser->uses.count; i++)
        if (!acts_on_any_output(settings, &parser->uses.at[i]))
            fault(settings, "%s has no effect on any of the outputs; it is for: %s", parser->uses.at[i].name,
                  parser->uses.at[i].option.info.formats);
}

static void check_formats(const struct parser *parser) {
    const pc_name_vec *formats = &parser->formats;
    for (size_t i = 1; i < formats->count && formats->count != parser->settings->destinations.count; i++)
        if (strcmp(formats->at[0], formats->at[i]) != 0)
            fault(parser->settings, "--to takes one value, or one for each -o, and was given '%s' and '%s'",
                  formats->at[0], formats->at[i]);
}

/* ---- Setting up ---- */

bool pc_cli_settings_init(struct pc_cli_settings *settings, int argc, char **argv) {
    struct pc_arena *arena = &settings->memory.arena;
    *settings = (struct pc_cli_settings){.command = PC_CLI_CONVERT,
                                         .word = "",
                                         .converter = pc_converter_create(NULL),
                                         .recipe = {.arena = arena},
                                         .remarks = {.arena = arena}};
    pc_cli_scratch_init(&settings->memory);
    if (!settings->converter)
        return false;
    settings->options = pc_converter_options(settings->converter);
    pc_converter_set(settings->converter, "jobs", "0");
    pc_buffer_printf(&settings->recipe, "%s %s\n", pc_version(), pc_built_with());

    struct parser parser = {.settings = settings, .arena = arena, .words = argc ? argv + 1 : argv};
    take_command(&parser, argc ? argv[0] : "");
    parser.long_lists = names_inputs_by_option(parser.words);
    take_words(&parser);
    join_sides(&parser);
    add_defaults(settings);
    check_operands(settings);
    check_formats(&parser);
    if (settings->destinations.count > 1) {
        settle_several_outputs(&parser);
    } else {
        const char *target = target_name(settings);
        check_uses(&parser, target);
        settle_table(settings, target);
    }
    return pc_ok(&settings->memory.ctx);
}

void pc_cli_settings_deinit(struct pc_cli_settings *settings) {
    pc_converter_destroy(settings->converter);
    pc_cli_scratch_deinit(&settings->memory);
}
