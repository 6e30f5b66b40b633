// Takes the command line apart. getopt_long() would not do: it knows neither `_` for `-` nor lists.
#include "settings.h"

#include "system.h"
#include "text.h"
#include "values.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct parser {
    struct pc_cli_settings *settings;
    char **words; // Those still to come; ends in NULL.
    // simpleperf's scripts name inputs with -i alone, so there a list goes on to the next option.
    bool long_lists;
    struct pc_cli_text recipe;
};

PC_CLI_PRINTF(2, 3) static void fault(struct pc_cli_settings *settings, const char *format, ...) {
    if (settings->error)
        return;
    struct pc_cli_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    pc_cli_vadd(&text, format, arguments);
    va_end(arguments);
    settings->error = text.data;
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1];
}

/** Of "--name=value" or "-nvalue". */
static size_t name_length(const char *word) {
    return word[1] == '-' ? strcspn(word, "=") : 2;
}

static bool names_inputs_by_option(char **words) {
    for (; *words && strcmp(*words, "--") != 0; words++) {
        const struct pc_cli_option *option =
            is_option(*words) ? pc_cli_find_option(*words, name_length(*words)) : NULL;
        if (option && option->kind == PC_CLI_INPUTS)
            return true;
    }
    return false;
}

static void apply(struct parser *parser, const struct pc_cli_option *option, const char *name,
                  const char *value) {
    const char *wanted = pc_cli_apply(parser->settings, option, value);
    if (wanted)
        fault(parser->settings, "%s takes %s, not '%s'", name, wanted, value);
    if (option->field - offsetof(struct pc_cli_settings, options) < sizeof(struct pc_options))
        pc_cli_add(&parser->recipe, "%s %s\n", option->names, value ? value : "");
}

/** `attached` is what followed the name in its own word, or NULL. */
static void take_option(struct parser *parser, const struct pc_cli_option *option, const char *name,
                        const char *attached) {
    if (!(option->commands & parser->settings->command))
        fault(parser->settings, "%s is not an option of this command", name);
    if (!option->value && attached) {
        fault(parser->settings, "%s takes no value", name);
    } else if (!option->value || attached) {
        apply(parser, option, name, attached);
    } else if (!*parser->words || (strncmp(*parser->words, "--", 2) == 0 &&
                                   pc_cli_find_option(*parser->words, name_length(*parser->words)))) {
        fault(parser->settings, "%s needs a value: %s", name, option->value);
    } else {
        do {
            apply(parser, option, name, *parser->words++);
        } while (parser->long_lists && option->kind >= PC_CLI_INPUTS && *parser->words &&
                 !is_option(*parser->words));
    }
}

static void take_long_option(struct parser *parser, const char *word) {
    size_t length = name_length(word);
    char *name = pc_cli_format("%.*s", (int)length, word);
    const struct pc_cli_option *option = pc_cli_find_option(word, length);
    if (option)
        take_option(parser, option, name, word[length] ? word + length + 1 : NULL);
    else
        fault(parser->settings, "unknown option %s", name);
    free(name);
}

/** Such as "-qj4". */
static void take_short_options(struct parser *parser, const char *word) {
    for (const char *letter = word + 1; *letter; letter++) {
        const char name[] = {'-', *letter, '\0'};
        const struct pc_cli_option *option = pc_cli_find_option(name, 2);
        if (!option) {
            fault(parser->settings, "unknown option %s", word);
            return;
        }
        take_option(parser, option, name, option->value && letter[1] ? letter + 1 : NULL);
        if (option->value)
            return;
    }
}

static void take_command(struct parser *parser, const char *program) {
    const char *slash = strrchr(program, '/');
    if (strcmp(slash ? slash + 1 : program, "perf_to_profile") == 0) {
        parser->settings->command = PC_CLI_PERF_TO_PROFILE;
        parser->settings->options.to = "pprof";
        return;
    }
    for (const struct pc_cli_command_row *row = pc_cli_commands; row->word && *parser->words; row++) {
        if (*row->word && strcmp(row->word, *parser->words) == 0) {
            parser->settings->command = row->command;
            parser->words++;
            return;
        }
    }
}

static const char *default_input(enum pc_cli_command command) {
    struct stat status;
    bool redirected = fstat(STDIN_FILENO, &status) == 0 &&
                      (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISREG(status.st_mode));
    if (redirected)
        return "-";
    return command == PC_CLI_BATCH ? NULL : "perf.data";
}

static void check_operands(struct pc_cli_settings *settings) {
    size_t dashes = 0;
    for (size_t i = 0; i < settings->input_count; i++)
        dashes += strcmp(settings->inputs[i], "-") == 0;
    if (dashes > 1)
        fault(settings, "standard input can be read only once");
    if (settings->command == PC_CLI_DIFF && settings->input_count != 2)
        fault(settings, "diff takes two inputs, BASE and NEW");
    if (settings->command == PC_CLI_DUMP && settings->input_count != 1)
        fault(settings, "dump takes one input");
    if (settings->command == PC_CLI_FORMATS && settings->input_count)
        fault(settings, "formats takes no input");
    if (settings->command == PC_CLI_BATCH && (!settings->output || strcmp(settings->output, "-") == 0))
        fault(settings, "batch needs a folder to write to: -o DIR");
    if (settings->command == PC_CLI_BATCH && !settings->input_count)
        fault(settings, "batch needs files, folders, or paths on standard input");
}

void pc_cli_parse(int argc, char **argv, struct pc_cli_settings *settings) {
    *settings = (struct pc_cli_settings){.command = PC_CLI_CONVERT, .options = PC_OPTIONS_INIT};
    settings->options.fail_above = -1;
    struct parser parser = {.settings = settings, .words = argc ? argv + 1 : argv};
    take_command(&parser, argc ? argv[0] : "");
    parser.long_lists = names_inputs_by_option(parser.words);
    pc_cli_add(&parser.recipe, "%s\n", pc_version());

    for (bool options_ended = false; *parser.words;) {
        const char *word = *parser.words++;
        if (options_ended || !is_option(word))
            pc_cli_add_input(settings, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (word[1] == '-')
            take_long_option(&parser, word);
        else
            take_short_options(&parser, word);
    }

    const char *implied = settings->command == PC_CLI_FORMATS ? NULL : default_input(settings->command);
    if (!settings->input_count && implied)
        pc_cli_add_input(settings, implied);
    if (!settings->jobs)
        settings->jobs = pc_cli_core_count();
    settings->options.has_fail_above = settings->options.fail_above >= 0;
    if (!settings->options.has_fail_above)
        settings->options.fail_above = 0;
    settings->options.host_files |= settings->command != PC_CLI_BATCH;
    settings->recipe = parser.recipe.data;
    check_operands(settings);
}

void pc_cli_settings_deinit(struct pc_cli_settings *settings) {
    for (size_t i = 0; i < settings->owned_count; i++)
        free(settings->owned[i]);
    free(settings->owned);
    free(settings->recipe);
    free(settings->error);
}
