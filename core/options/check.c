#include "core/options/check.h"

#include "core/base/text.h"
#include "core/options/table.h"
#include "core/options/values.h"

/** The first of its names that has two dashes, for "%.*s". */
#define LONG_NAME(info) (int)strcspn(strstr((info)->names, "--"), " "), strstr((info)->names, "--")

static unsigned count_words(const char *words) {
    unsigned count = 1;
    for (; *words; words++)
        count += *words == '|';
    return count;
}

static bool are_in_order(const struct pc_ranges *ranges) {
    for (size_t i = 0; i < ranges->count; i++)
        if (!ranges->at || ranges->at[i].first > ranges->at[i].last)
            return false;
    return true;
}

/** Of a list whose help spells out the words that it may hold. */
static void check_words(const struct pc_option *option, const char *const *list, struct pc_context *ctx) {
    for (unsigned index = 0; *list; list++)
        if (!pc_parse_choice(pc_bytes_str(*list), option->info.value, &index))
            pc_fail(ctx, PC_E_USAGE, "%.*s takes %s, not '%s'", LONG_NAME(&option->info), option->info.value,
                    *list);
}

static void check_field(const struct pc_option *option, const struct pc_options *options,
                        struct pc_context *ctx) {
    const struct pc_option_info *info = &option->info;
    const void *field = pc_option_field(option, options);
    if (option->kind == PC_OPTION_CHOICE &&
        *(const unsigned *)field >= option->least + count_words(info->value))
        pc_fail(ctx, PC_E_USAGE, "%.*s has no mode %u", LONG_NAME(info), *(const unsigned *)field);
    else if (option->kind == PC_OPTION_IDS && !are_in_order(field))
        pc_fail(ctx, PC_E_USAGE, "%.*s has a range that ends before it starts", LONG_NAME(info));
    else if (option->kind == PC_OPTION_COMMA_STRINGS && strchr(info->value, '|'))
        check_words(option, *(const char *const *const *)field, ctx);
}

static void check_label(const char *pair, struct pc_context *ctx) {
    struct pc_bytes value = pc_bytes_str(pair);
    const struct pc_bytes key = pc_text_split(&value, '=');
    unsigned index = 0;
    if (!key.size || !value.size) // pprof takes an empty text for no label.
        pc_fail(ctx, PC_E_USAGE, "--label takes KEY=VALUE, such as service_name=shop, not '%s'", pair);
    else if (pc_parse_choice(key, "pid|tid|thread|threadpool|process|recording", &index))
        pc_fail(ctx, PC_E_USAGE, "--label %s: perfconv sets that label itself; take another key", pair);
}

static void check_without_files(const struct pc_options *options, struct pc_context *ctx) {
    const struct pc_option_info *option = NULL;
    if (!pc_options_path_at(options, 0, &option) && (options->debuginfod || options->host_files))
        option = pc_option_find(options->debuginfod ? "debuginfod" : "host-files");
    if (option)
        pc_fail(ctx, PC_E_USAGE, "%.*s needs files, which are forbidden by --no-files; leave out one",
                LONG_NAME(option));
}

bool pc_options_check(const struct pc_options *options, struct pc_context *ctx) {
    for (const struct pc_option *option = pc_option_table; option->info.names; option++)
        if (pc_option_is_set(option, options))
            check_field(option, options, ctx);
    if ((unsigned)options->unwind > PC_UNWIND_NEVER)
        pc_fail(ctx, PC_E_USAGE, "--unwind has no mode %u", (unsigned)options->unwind);
    if (options->time_end_ns && options->time_end_ns <= options->time_start_ns)
        pc_fail(ctx, PC_E_USAGE, "--time must end after it starts");
    if (options->has_fail_above ? !(options->fail_above >= 0) : options->fail_above != 0)
        pc_fail(ctx, PC_E_USAGE, "fail_above takes a number from 0 on, and needs has_fail_above");
    if (options->json + options->csv + options->markdown > 1)
        pc_fail(ctx, PC_E_USAGE, "%s and %s contradict each other; leave out one",
                options->json ? "--json" : "--csv", options->markdown ? "--markdown" : "--csv");
    if (options->compress && options->decompress)
        pc_fail(ctx, PC_E_USAGE, "--compress and --decompress contradict each other; leave out one");
    for (const char *const *pair = options->labels; pair && *pair; pair++)
        check_label(*pair, ctx);
    if (options->no_files)
        check_without_files(options, ctx);
    return pc_ok(ctx);
}
