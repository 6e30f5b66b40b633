#include "options.h"

#include "core/base/context.h"

#include <string.h>

const struct pc_cli_command_row pc_cli_commands[] = {
    {.command = PC_CLI_CONVERT,
     .word = "",
     .operands = "[options] [INPUT...]",
     .summary = "convert a recording, or merge several",
     .examples = "  perfconv perf.data -o profile.pb.gz -o top.txt\n"
                 "  perfconv perf.data --symdir app/build -o flame.html\n"
                 "  perfconv --to perf android.data -o linux.data\n"
                 "  perf record -g -o - ./program | perfconv --to firefox -o profile.json.gz\n",
     .featured = "-o --to --symdir"},
    {.command = PC_CLI_TOP,
     .word = "top",
     .operands = "[options] [INPUT...]",
     .summary = "where the time goes, as a table",
     .examples = "  perfconv top --sort total --comm RenderThread perf.data\n"
                 "  perfconv top --callers malloc perf.data\n"
                 "  perfconv top --by device --where app_version=42 uploads\n",
     .featured = "-o --sort --by --rows --callers --callees --tree --source --full-names",
     .format = "top",
     .yields_to_file = true},
    {.command = PC_CLI_OPEN,
     .word = "open",
     .operands = "[options] [INPUT...]",
     .summary = "show the flame graph in your browser",
     .examples = "  perfconv open perf.data --symdir app/build\n",
     .featured = "--symdir --event --comm",
     .format = "flamegraph",
     .yields_to_file = true},
    {.command = PC_CLI_INFO,
     .word = "info",
     .operands = "[--json] INPUT...",
     .summary = "what is in a recording, and its health",
     .examples = "  perfconv info perf.data\n",
     .featured = "--json --symdir"},
    {.command = PC_CLI_DUMP,
     .word = "dump",
     .operands = "[--json] INPUT",
     .summary = "every attr, feature and record",
     .examples = "  perfconv dump perf.data | less\n",
     .featured = "-o --json"},
    {.command = PC_CLI_DIFF,
     .word = "diff",
     .operands = "[options] BASE NEW",
     .summary = "what changed between two profiles",
     .examples = "  perfconv diff --fail-above 5 before.data after.data\n"
                 "  perfconv diff --sort total v41/ v42/ -o comment.md\n",
     .featured = "-o --base --new --normalize --fail-above --sort --by"},
    {.command = PC_CLI_BATCH,
     .word = "batch",
     .operands = "-o DIR [INPUT...]",
     .summary = "many recordings, one output each",
     .examples = "  perfconv batch --timeout 60 -o profiles uploads > rows.jsonl\n"
                 "  find uploads -name perf.data | perfconv batch --to jsonl -o tables\n",
     .featured = "-o --to --include --timeout -0 --metadata"},
    {.command = PC_CLI_FORMATS,
     .word = "formats",
     .operands = "",
     .summary = "what can be read and written",
     .examples = "  perfconv formats\n",
     .featured = ""},
    {.command = PC_CLI_HELP,
     .word = "help",
     .operands = "[COMMAND|TOPIC|all]",
     .summary = "a command's options, a topic's, or all",
     .examples = "  perfconv help filters\n",
     .featured = "",
     .yields_to_file = true},
    {.word = NULL},
};

enum {
    NAMES = PC_CLI_CONVERT | PC_CLI_TOP | PC_CLI_OPEN | PC_CLI_BATCH | PC_CLI_INFO | PC_CLI_DIFF |
            PC_CLI_PERF_TO_PROFILE,
    READS = NAMES | PC_CLI_DUMP,
    ALL = READS | PC_CLI_FORMATS | PC_CLI_HELP,
};

#define ROW(id_, names_, value_, commands_, help_, is_list_) \
    { \
        .id = PC_CLI_OPTION_##id_, .commands = (commands_), .info = { \
            .names = (names_), \
            .value = (value_), \
            .help = (help_), \
            .group = GROUP, \
            .is_list = (is_list_) \
        } \
    }
#define OPTION(...) ROW(__VA_ARGS__, false)
#define LIST(...) ROW(__VA_ARGS__, true)

// clang-format off
static const struct pc_cli_option own_options[] = {
#define GROUP "Input and output"
    LIST(INPUT, "-i --input --record-file", "FILE", READS,
         "an input, or a folder of them; - is standard input (default: standard input if it is a pipe or a file, else perf.data)"),
    OPTION(OUTPUT, "-o --output --output-file", "FILE", READS,
           "where to write; a conversion takes several, and batch a folder (default: standard output)"),
    OPTION(REPORT, "--report", "FILE", READS & ~PC_CLI_BATCH, "write the whole report as JSON, also on failure"),
    OPTION(QUIET, "-q --quiet", NULL, READS, "print errors only"),
    OPTION(FORCE, "-f --force", NULL, PC_CLI_PERF_TO_PROFILE, "overwrite the output"),
    OPTION(HELP, "-h --help", NULL, ALL, "print this help"),
    OPTION(VERSION, "-V --version", NULL, ALL, "print the version, and what was built in"),
#undef GROUP
#define GROUP "For diff"
    LIST(BASE, "--base", "FILE", PC_CLI_DIFF, "a run, or a folder of runs, before the change; runs are averaged"),
    LIST(NEW, "--new", "FILE", PC_CLI_DIFF, "the same, after the change"),
#undef GROUP
#define GROUP "For batch"
    LIST(INCLUDE, "--include", "GLOB", PC_CLI_BATCH, "only inputs whose path ends like this, such as '*.data'"),
    OPTION(TIMEOUT, "--timeout", "SECONDS", PC_CLI_BATCH, "give up on an input after this long"),
    OPTION(NULL_SEPARATED, "-0 --null", NULL, PC_CLI_BATCH, "paths on standard input end in NUL"),
#undef GROUP
#define GROUP "Accepted for simpleperf's scripts"
    OPTION(IGNORED, "--ndk-path", "DIR", NAMES, "ignored: binaries are read in process"),
    OPTION(IGNORED, "--show-tracing-data", NULL, NAMES, "ignored: use jsonl with --each-sample"),
    OPTION(IGNORED, "--log", "LEVEL", NAMES, "ignored: use --report"),
};
// clang-format on

enum { OWN_COUNT = sizeof own_options / sizeof *own_options };

static struct pc_cli_option from_library(const struct pc_option_info *info) {
    unsigned commands = 0;
    commands |= info->jobs & PC_JOB_CONVERT ? PC_CLI_CONVERT | PC_CLI_BATCH | PC_CLI_PERF_TO_PROFILE : 0;
    commands |= info->jobs & PC_JOB_DIFF ? PC_CLI_DIFF : 0;
    commands |= info->jobs & PC_JOB_INFO ? PC_CLI_INFO : 0;
    commands |= info->jobs & PC_JOB_DUMP ? PC_CLI_DUMP : 0;
    if (info == pc_option_find("no-files") || info == pc_option_find("keep-going"))
        commands &= ~(unsigned)PC_CLI_BATCH;
    if (info == pc_option_find("to") || info->formats) // That command writes only pprof.
        commands &= ~(unsigned)PC_CLI_PERF_TO_PROFILE;
    struct pc_cli_option option = {.id = PC_CLI_OPTION_OF_LIBRARY, .commands = commands, .info = *info};
    if (commands & PC_CLI_CONVERT && info != pc_option_find("to"))
        for (const struct pc_cli_command_row *row = pc_cli_commands; row->word; row++)
            option.commands |= row->format && pc_cli_option_acts_on(&option, row->format) ? row->command : 0;
    return option;
}

bool pc_cli_option_at(size_t index, struct pc_cli_option *out) {
    const struct pc_option_info *info = index < OWN_COUNT ? NULL : pc_option_at(index - OWN_COUNT);
    if (index < OWN_COUNT || info)
        *out = info ? from_library(info) : own_options[index];
    return index < OWN_COUNT || info;
}

static bool has_name(const char *names, const char *name) {
    for (const char *at = names; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (length == strlen(name) && strncmp(at, name, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool pc_cli_find_option(const char *name, size_t size, struct pc_cli_option *out) {
    char usual[64] = {0};
    if (size >= sizeof usual)
        return false;
    for (size_t i = 0; i < size; i++)
        usual[i] = (char)(name[i] == '_' ? '-' : name[i]);
    for (size_t i = 0; i < OWN_COUNT; i++)
        if (has_name(own_options[i].info.names, usual))
            return pc_cli_option_at(i, out);
    const struct pc_option_info *info = pc_option_find(usual);
    if (info)
        *out = from_library(info);
    return info != NULL;
}

bool pc_cli_option_is_among(const struct pc_cli_option *option, const char *names) {
    char first[64] = {0};
    memcpy(first, option->info.names, PC_MIN(strcspn(option->info.names, " "), sizeof first - 1));
    return has_name(names, first);
}

bool pc_cli_option_acts_on(const struct pc_cli_option *option, const char *format) {
    return !option->info.formats || has_name(option->info.formats, format);
}
