#include "tests/support/transform_fixture.h"

static const char script[] = "cycles 10/10 main 1000 1: draw@/lib/ui.so;main\n"
                             "cycles 10/11 pool-1 2000 2: sum>add@/lib/math.so;run\n"
                             "faults 10/12 pool-22 3000 3: copy@/lib/c.so;draw@/lib/ui.so\n"
                             "cycles 20/21 other 4000 4: ?;main\n";

/** The periods of the samples that are kept, as digits. */
static const char *kept(struct pc_options options) {
    struct pc_buffer digits = {.arena = pc_test_arena()};
    for (const char *at = transform_fixture_run(&(struct transform_fixture){.options = options}, script); *at;
         at++)
        if (at[1] == ':')
            pc_buffer_char(&digits, *at);
    return pc_buffer_cstr(&digits);
}

static const char *notes(struct pc_options options) {
    struct transform_fixture fixture = {.options = options};
    transform_fixture_run(&fixture, script);
    return fixture.notes;
}

static const char *refusal(struct pc_options options) {
    struct transform_fixture fixture = {.options = options};
    REQUIRE(!transform_fixture_start(&fixture));
    return pc_arena_printf(pc_test_arena(), "%s", fixture.ctx.error);
}

#define KEPT(...) kept((struct pc_options){__VA_ARGS__})
#define NOTES(...) notes((struct pc_options){__VA_ARGS__})
#define REFUSAL(...) refusal((struct pc_options){__VA_ARGS__})

static void test_each_filter(void) {
    CHECK_STR(KEPT(.include_pids = IDS(10, 10)), "123");
    CHECK_STR(KEPT(.exclude_pids = IDS(10, 10)), "4");
    CHECK_STR(KEPT(.include_tids = IDS(11, 12)), "23");
    CHECK_STR(KEPT(.exclude_tids = IDS(11, 12)), "14");
    CHECK_STR(KEPT(.cpus = IDS(1, 1)), "24");
    CHECK_STR(KEPT(.include_process_names = LIST("p2")), "4");
    CHECK_STR(KEPT(.exclude_process_names = LIST("p2")), "123");
    CHECK_STR(KEPT(.include_thread_names = LIST("ool", "^o")), "234");
    CHECK_STR(KEPT(.exclude_thread_names = LIST("ool")), "14");
    CHECK_STR(KEPT(.dsos = LIST("/lib/ui.so", "math.so", "so")), "12");
    CHECK_STR(KEPT(.focus = LIST("draw", "^add$")), "123");
    CHECK_STR(KEPT(.ignore = LIST("main")), "23");
    CHECK_STR(KEPT(.events = LIST("faults")), "3");
    CHECK_STR(KEPT(.time_start_ns = 1000), "234");
    CHECK_STR(KEPT(.time_start_ns = 1, .time_end_ns = 2000), "2");
    CHECK_STR(KEPT(.include_pids = IDS(10, 10), .focus = LIST("main")), "1");
    CHECK_STR(KEPT(.focus = LIST("draw"), .max_chain_length = 1, .granularity = PC_BY_FUNCTION), "13");
}

static void test_patterns_in_simpleperfs_syntax(void) {
    CHECK_STR(KEPT(.include_thread_names = LIST("-\\d$")), "2");
    CHECK_STR(KEPT(.include_thread_names = LIST("^\\D+$")), "14");
    CHECK_STR(KEPT(.include_thread_names = LIST("^(?:pool)\\W[\\d]{2}")), "3");
    CHECK_STR(KEPT(.include_thread_names = LIST("^[][:alpha:]]+\\S$", "\\\\d")), "14");
    CHECK_STR(KEPT(.include_thread_names = LIST("[^\\w\\s]")), "23");
    CHECK_CONTAINS(REFUSAL(.focus = LIST("ok", "a[")), "--focus: bad pattern 'a['");
    CHECK_CONTAINS(REFUSAL(.remove_methods = LIST("a\\")), "--remove-method: bad pattern");
}

static void test_a_filter_that_matches_nothing_lists_what_there_is(void) {
    CHECK_STR(NOTES(.include_pids = IDS(5, 5)),
              "4 samples left out by --pid\n--pid matches no sample; the processes are 10 (p10), 20 (p20)\n");
    CHECK_STR(NOTES(.exclude_thread_names = LIST("x")),
              "--exclude-thread-name matches no sample; the threads are main, pool-1, pool-22, other\n");
    CHECK_CONTAINS(NOTES(.events = LIST("cycles", "x")),
                   "--event x matches no sample; the events are cycles, faults");
    CHECK_CONTAINS(NOTES(.cpus = IDS(7, 9)), "the CPUs are 0, 1\n");
    CHECK_CONTAINS(NOTES(.dsos = LIST("x")), "the modules are /lib/ui.so, /lib/math.so, /lib/c.so\n");
    CHECK_CONTAINS(NOTES(.focus = LIST("x")), "the functions are draw, sum, copy\n");
    CHECK_CONTAINS(NOTES(.time_start_ns = 9000), "--time matches no sample; the recording lasts 0.000 s");

    struct transform_fixture fixture = {.options = {.include_tids = IDS(99, 99), .dsos = LIST("x")}};
    REQUIRE(transform_fixture_start(&fixture));
    for (int tid = 1; tid <= 15; tid++)
        transform_fixture_feed(&fixture, pc_arena_printf(pc_test_arena(), "e 1/%d t 0 1: f", tid));
    transform_fixture_finish(&fixture);
    CHECK_CONTAINS(fixture.notes, "12 (t) and 3 more\n");
    CHECK_CONTAINS(fixture.notes, "the input names no modules\n");

    fixture = (struct transform_fixture){.options = {.include_tids = IDS(1, 1), .time_end_ns = 1}};
    transform_fixture_run(&fixture, "e 1/1 t 0 1: f");
    CHECK_STR(fixture.notes,
              "1 samples left out by --time\n--time matches no sample; the input has no times\n");
}

static const char *filter_file(const char *text) {
    const char *path = pc_test_scratch_path("filter");
    pc_test_write(path, pc_bytes_str(text));
    return path;
}

static void test_filter_file(void) {
    static const char *const cases[][2] = {
        {"CLOCK monotonic", "1234"},
        {"Ranges by CLOCK_MONOTONIC\n\n  THREAD_BEGIN\t11  5 \nTHREAD_BEGIN 12\t5", "23"},
        {"\xef\xbb\xbfGLOBAL_BEGIN 2000\rGLOBAL_END 4000\r", "23"},
        {"GLOBAL_BEGIN 2000\nGLOBAL_END 4000", "23"},
        {"12-25 I app: GLOBAL_BEGIN 4000\r\nnoise\nGLOBAL_BEGIN 1\n", "4"},
        {"GLOBAL_END 9\nGLOBAL_BEGIN 1500\nGLOBAL_END 1600\nGLOBAL_BEGIN 1000\nGLOBAL_END 2001", "12"},
        {"PROCESS_BEGIN 10 2000\nPROCESS_BEGIN 20 1\nPROCESS_END 20 2", "23"},
        {"GLOBAL_BEGIN 2500\nTHREAD_BEGIN 11 0\nTHREAD_BEGIN 12 0", "3"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(KEPT(.filter_file = filter_file(cases[i][0])), cases[i][1]);
    CHECK_CONTAINS(NOTES(.filter_file = filter_file("GLOBAL_BEGIN 5000")), "the times run from 1000 to 4000");
    CHECK_CONTAINS(REFUSAL(.filter_file = filter_file("\nGLOBAL_BEGIN soon")), "filter:2: expected a time");
    CHECK_CONTAINS(REFUSAL(.filter_file = filter_file("THREAD_BEGIN -1 2")),
                   "filter:1: expected a pid or tid");
    CHECK_CONTAINS(REFUSAL(.filter_file = filter_file("GLOBAL_BEGIN 2\nGLOBAL_END 2")), "does not end after");
    CHECK_CONTAINS(REFUSAL(.filter_file = filter_file("CLOCK")), "one clock");
    CHECK_CONTAINS(REFUSAL(.filter_file = filter_file("1000 2000\n")), "filter is no filter file");
    CHECK_CONTAINS(REFUSAL(.filter_file = filter_file("")), "filter is no filter file");

    struct transform_fixture fixture = {.options.filter_file = filter_file("CLOCK boottime"),
                                        .clock = "monotonic"};
    transform_fixture_run(&fixture, script);
    CHECK_CONTAINS(fixture.ctx.error, "its clock is 'monotonic'");
}

/** The samples run from 1000 to 4000. */
static const char *window(struct pc_options options) {
    struct transform_fixture fixture = {.options = options};
    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, script);
    transform_fixture_next_input(&fixture);
    const struct pc_input_info *input = &fixture.job.profile->inputs.at[0];
    const char *text = pc_arena_printf(pc_test_arena(), "%d to %d, for %d", (int)input->window_start_ns,
                                       (int)input->window_end_ns, (int)pc_input_duration_ns(input));
    transform_fixture_finish(&fixture);
    return text;
}

#define WINDOW(...) window((struct pc_options){__VA_ARGS__})

static void test_filters_by_time_set_the_window(void) {
    CHECK_STR(WINDOW(.include_pids = IDS(10, 10)), "0 to 0, for 3000");
    CHECK_STR(WINDOW(.time_start_ns = 500, .time_end_ns = 1700), "1500 to 2700, for 1200");
    CHECK_STR(WINDOW(.time_start_ns = 500, .time_end_ns = 9000), "1500 to 0, for 2500");
    const char *path = filter_file("GLOBAL_BEGIN 1\nGLOBAL_END 2\nGLOBAL_BEGIN 1800\nGLOBAL_END 3500\n"
                                   "THREAD_BEGIN 11 1900\nTHREAD_BEGIN 12 2500");
    CHECK_STR(WINDOW(.filter_file = path), "1900 to 3500, for 1600");
    CHECK_STR(WINDOW(.filter_file = path, .time_end_ns = 2000), "1900 to 3000, for 1100");
    CHECK_CONTAINS(WINDOW(.filter_file = filter_file("GLOBAL_BEGIN 5000")), "for 0");
}

static void test_changes_go_with_their_threads(void) {
    const char *changes = "!map 1/1 starting 1\n!map 2/2 other 2\n!fork 1/3 app 3\n!fork 2/4 other 4\n"
                          "e 2/2 other 5 1: f\ne 1/3 app 6 1: f\n!map 1/1 starting 7\n!map 2/2 other 8\n"
                          "!out 1/3 app 9\n!out 2/2 other 10\n!exit 2/2 other 11\n";
    struct transform_fixture fixture = {.options.include_thread_names = LIST("app"), .to_recording = true};
    CHECK_STR(
        transform_fixture_run(&fixture, changes),
        "!fork 1/3 app 3\n!map 1/1 starting 6\ne 1/3 app 6 1: f\n!map 1/1 starting 7\n!out 1/3 app 9\n");
    fixture = (struct transform_fixture){.options.time_end_ns = 5, .to_recording = true};
    CHECK_CONTAINS(transform_fixture_run(&fixture, changes),
                   "!map 2/2 other 8\n!out 1/3 app 9\n!exit 2/2 other 11\n");
}

static const char *random_script(uint64_t *seed) {
    static const char *const events[] = {"cpu-clock", "cycles", "hw-cpu-cycles", "sched:sched_switch",
                                         "samples"};
    static const char *const stacks[] = {"", "a@m;b", "*b;c>a", "c@m;__libc_init",
                                         "a@/lib/libart.so;J@a.dex"};
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (unsigned time = 1; time < 60; time++) {
        unsigned r = (unsigned)pc_test_random(seed), tid = r % 5;
        if (r >> 3 & 3)
            pc_buffer_printf(&text, "%s %u/%u t%u %u 3: %s\n", events[(r >> 8) % 5], tid / 2, tid, tid, time,
                             stacks[(r >> 16) % 5]);
        else
            pc_buffer_printf(&text, "%s %u/%u t%u %u\n", r & 256 ? "!in" : "!map", tid / 2, tid, tid, time);
    }
    return pc_buffer_cstr(&text);
}

/** transform_fixture_finish() checks that read = written + dropped. */
static void test_the_counts_balance_under_any_options(void) {
    const char *const *none = NULL, *const *a = LIST("a"), *const *digit = LIST("[12]");
    const struct pc_ranges no_ids = {0}, ids = IDS(1, 2);
    const char *ranges = filter_file("GLOBAL_BEGIN 9\nGLOBAL_END 50");
    uint64_t seed = 8, written = 0, dropped = 0;
#define SOMETIMES(given, otherwise) (pc_test_random(&seed) % 7 ? (otherwise) : (given))
    for (int round = 0; round < 400; round++) {
        struct transform_fixture fixture = {
            .merging = true, .timing = (enum pc_offcpu_timing)(round % 3), .to_recording = round % 7 == 0};
        struct pc_options *o = &fixture.options;
        o->trace_offcpu = (enum pc_offcpu_mode)(round % 5);
        struct pc_ranges *id_lists[] = {&o->include_pids, &o->exclude_pids, &o->include_tids,
                                        &o->exclude_tids, &o->cpus};
        const char *const **names[] = {&o->include_process_names, &o->exclude_process_names,
                                       &o->include_thread_names, &o->exclude_thread_names};
        const char *const **functions[] = {&o->focus, &o->ignore, &o->remove_methods};
        for (size_t i = 0; i < PC_COUNT(id_lists); i++)
            *id_lists[i] = SOMETIMES(ids, no_ids);
        for (size_t i = 0; i < PC_COUNT(names); i++)
            *names[i] = SOMETIMES(digit, none);
        for (size_t i = 0; i < PC_COUNT(functions); i++)
            *functions[i] = SOMETIMES(a, none);
        o->events = SOMETIMES(LIST("cycles", "samples"), SOMETIMES(LIST("wall-clock"), none));
        o->dsos = SOMETIMES(LIST("m"), none);
        o->aggregate_threads = SOMETIMES(LIST("t."), none);
        o->tagroots = SOMETIMES(LIST("comm"), none);
        o->filter_file = SOMETIMES(ranges, NULL);
        o->time_start_ns = SOMETIMES(20u, 0u);
        o->remove_gaps = SOMETIMES(2u, 0u);
        o->no_thread_labels = SOMETIMES(true, false);

        REQUIRE(transform_fixture_start(&fixture));
        transform_fixture_feed(&fixture, random_script(&seed));
        transform_fixture_next_input(&fixture);
        transform_fixture_feed(&fixture, random_script(&seed));
        transform_fixture_finish(&fixture);
        CHECK(pc_ok(&fixture.ctx));
        written += fixture.samples.written;
        dropped += fixture.samples.dropped;
    }
    CHECK(written > 2000 && dropped > 2000);
}

PC_TEST_MAIN(TEST(test_each_filter), TEST(test_patterns_in_simpleperfs_syntax),
             TEST(test_a_filter_that_matches_nothing_lists_what_there_is), TEST(test_filter_file),
             TEST(test_filters_by_time_set_the_window), TEST(test_changes_go_with_their_threads),
             TEST(test_the_counts_balance_under_any_options))
