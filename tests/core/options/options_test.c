// The table of options: setting by name, and the checks as a job starts.
#include "core/options/table.h"
#include "tests/support/recording_builder.h"

#include <math.h>

static const char FOLDED[] = "main;work 3\n";

/** The status of a job, whose message goes to `error`. */
static enum pc_status run(struct pc_converter *converter, const char **error) {
    struct pc_input *input = pc_input_from_memory(FOLDED, strlen(FOLDED), NULL);
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    enum pc_status status = pc_converter_convert(converter, &input, 1, output, &report);
    *error = pc_arena_printf(pc_test_arena(), "%s", pc_report_error(report));
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    return status;
}

static void test_values_reach_their_fields(void) {
    static const char *const settings[][2] = {
        {"max-memory", "1.5GiB"},
        {"--max_name_length", "64kb"},
        {"time", ".25,1.000000001"},
        {"fail_above", "2.5"},
        {"trace-offcpu", "off-cpu"},
        {"-j", "3"},
        {"raw", NULL},
        {"strict", "true"},
        {"strict", "false"},
        {"no-unwind", NULL},
        {"unwind", "false"},
        {"pids", "12,40-45"},
        {"comms", "a.b,,c"},
        {"to", "top"},
        {"to", "folded"},
    };
    struct pc_converter *converter = pc_converter_create(NULL);
    for (size_t i = 0; i < PC_COUNT(settings); i++)
        CHECK_ROW(settings[i][0], pc_converter_set(converter, settings[i][0], settings[i][1]) == PC_OK);
    const struct pc_options *options = pc_converter_options(converter);
    CHECK_INT(options->max_memory_bytes, 1610612736);
    CHECK_INT(options->max_name_bytes, 65536);
    CHECK(options->time_start_ns == 250000000 && options->time_end_ns == 1000000001);
    CHECK(options->has_fail_above && options->fail_above == 2.5);
    CHECK(options->trace_offcpu == PC_OFFCPU_OFF && options->unwind == PC_UNWIND_NEVER);
    CHECK(options->threads == 3 && options->raw && !options->strict);
    REQUIRE(options->include_pids.count == 2);
    CHECK(options->include_pids.at[0].last == 12 && options->include_pids.at[1].first == 40);
    CHECK_STR(options->include_thread_names[0], "^a\\.b$");
    CHECK_STR(options->include_thread_names[1], "^c$");
    CHECK(options->include_thread_names[2] == NULL);
    CHECK_STR(options->to, "folded");
    pc_converter_destroy(converter);
}

static void test_a_list_grows_from_the_callers_own(void) {
    static const char *const given[] = {"first", NULL};
    struct pc_converter *converter = pc_converter_create(
        &(struct pc_options){.size = sizeof(struct pc_options), .symdirs = given, .vmlinux = "image"});
    for (int i = 1; i < 40; i++)
        pc_converter_set(converter, "symdir", pc_arena_printf(pc_test_arena(), "%d", i));
    const struct pc_options *options = pc_converter_options(converter);
    const struct pc_option_info *option = NULL;
    CHECK_STR(pc_options_path_at(options, 0, NULL), "first");
    CHECK_STR(pc_options_path_at(options, 39, NULL), "39");
    CHECK_STR(pc_options_path_at(options, 40, &option), "image");
    CHECK(option == pc_option_find("vmlinux"));
    CHECK(pc_options_path_at(options, 41, NULL) == NULL);
    pc_converter_destroy(converter);
}

static void test_a_fault_fails_every_job(void) {
    static const char *const faults[][3] = {
        {"no-file", NULL, "unknown option no-file"},
        {"symfs", NULL, "symfs needs a value"},
        {"raw", "0", "true or false"},
        {"fail-above", "2,5", "a number"},
        {"max-memory", "1iB", "a size"},
    };
    for (size_t i = 0; i < PC_COUNT(faults); i++) {
        struct pc_converter *converter = pc_converter_create(NULL);
        const char *error = NULL;
        CHECK_INT(pc_converter_set(converter, faults[i][0], faults[i][1]), PC_E_USAGE);
        CHECK_CONTAINS(pc_converter_error(converter), faults[i][2]);
        for (int job = 0; job < 2; job++)
            CHECK_INT(run(converter, &error), PC_E_USAGE);
        CHECK_CONTAINS(error, faults[i][2]);
        pc_converter_destroy(converter);
    }
}

static void test_fields_that_were_filled_directly_are_checked(void) {
    static const struct pc_range backwards = {.first = 5, .last = 3};
    static const char *const tags[] = {"comm", "cpu", NULL};
    const struct {
        struct pc_options options;
        const char *message;
    } cases[] = {
        {.options = {.granularity = (enum pc_granularity)3}, .message = "--granularity"},
        {.options = {.trace_offcpu = (enum pc_offcpu_mode)5}, .message = "--trace-offcpu"},
        {.options = {.unwind = (enum pc_unwind_mode)3}, .message = "--unwind"},
        {.options = {.cpus = {.at = &backwards, .count = 1}}, .message = "--cpu"},
        {.options = {.tagroots = tags}, .message = "'cpu'"},
        {.options = {.time_start_ns = 2, .time_end_ns = 1}, .message = "--time"},
        {.options = {.has_fail_above = true, .fail_above = (double)NAN}, .message = "fail_above"},
        {.options = {.fail_above = 5}, .message = "has_fail_above"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_test_result result = pc_test_convert(cases[i].options, pc_bytes_str(FOLDED));
        CHECK_ROW(cases[i].message, result.status == PC_E_USAGE);
        CHECK_CONTAINS(result.error, cases[i].message);
    }
}

static void test_each_name_finds_its_own_row(void) {
    for (const struct pc_option *option = pc_option_table; option->info.names; option++) {
        for (const char *at = option->info.names; *at; at += strspn(at, " ")) {
            const char *name = pc_arena_text(pc_test_arena(), at, strcspn(at, " "));
            CHECK_ROW(name, pc_option_named(name) == option);
            at += strlen(name);
        }
    }
}

static void test_what_ends_a_plain_copy(void) {
    static const char *const none[] = {NULL}, *const one[] = {"x", NULL};
    CHECK(pc_options_allow_plain_copy(&(struct pc_options){
        .raw = true, .compress = true, .unwind = PC_UNWIND_NEVER, .focus = none, .host_files = true}));
    CHECK(!pc_options_allow_plain_copy(&(struct pc_options){.unwind = PC_UNWIND_ALWAYS}));
    CHECK(!pc_options_allow_plain_copy(&(struct pc_options){.focus = one}));
    CHECK(!pc_options_allow_plain_copy(&(struct pc_options){.time_end_ns = 1}));
}

PC_TEST_MAIN(TEST(test_values_reach_their_fields), TEST(test_a_list_grows_from_the_callers_own),
             TEST(test_a_fault_fails_every_job), TEST(test_fields_that_were_filled_directly_are_checked),
             TEST(test_each_name_finds_its_own_row), TEST(test_what_ends_a_plain_copy))
