#include "core/view/diff.h"
#include "core/view/diff_table.h"
#include "tests/support/transform_fixture.h"

struct outcome {
    const char *table, *notes, *error;
    double worst_regression;
};

static struct outcome diff(struct pc_options options, const char *base, const char *changed) {
    struct transform_fixture fixture = {.options = options, .merging = true};
    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, base);
    transform_fixture_next_input(&fixture);
    size_t base_totals = fixture.job.profile->totals.count;
    transform_fixture_feed(&fixture, changed);

    struct pc_sink *sink =
        pc_sink_open(&fixture.ctx, &(struct pc_output){.kind = PC_OUTPUT_MEMORY, .name = "table"});
    REQUIRE(sink);
    struct pc_run sides[] = {{.end_total = base_totals},
                             {.first_total = base_totals, .end_total = fixture.job.profile->totals.count}};
    fixture.job.runs = &(struct pc_runs){.of = {{.at = &sides[0], .count = 1}, {.at = &sides[1], .count = 1}},
                                         .base_totals = base_totals};
    struct pc_arena arena = {.ctx = &fixture.ctx};
    pc_comparison_vec comparisons = {0};
    pc_diff_judge(&fixture.job, &arena, &comparisons);
    if (pc_ok(&fixture.ctx))
        pc_diff_write_table(&fixture.job, &comparisons, sink);
    pc_arena_release(&arena);
    struct outcome outcome = {
        .table = pc_arena_text(pc_test_arena(), sink->out.data, sink->out.size),
        .error = pc_arena_printf(pc_test_arena(), "%s", fixture.ctx.error),
        .worst_regression = fixture.job.report->worst_regression,
    };
    pc_sink_close(sink);
    transform_fixture_finish(&fixture);
    outcome.notes = fixture.notes;
    return outcome;
}

#define DEFAULTS ((struct pc_options){0})
#define SAMPLES "samples 1/1 t 0 "

static const char before[] =
    SAMPLES "100: slow@old.so;main\n" SAMPLES "700: steady;main\n" SAMPLES "200: gone";
static const char after[] =
    SAMPLES "300: slow@new.so+9;main\n" SAMPLES "690: steady\n" SAMPLES "1: ?@/lib/x.so";

static void test_table(void) {
    struct outcome outcome = diff(DEFAULTS, before, after);
    CHECK_STR(outcome.table, "Base: 1000 samples\n"
                             "New:  991 samples (-0.90%)\n\n"
                             "Change  Base  New  Points   Base%    New%     Function\n"
                             "  +200   100  300  +20.27  10.00%  30.27%     slow\n"
                             "    +1     0    1   +0.10   0.00%   0.10%  ~  [x.so]\n"
                             "   -10   700  690   -0.37  70.00%  69.63%  ~  steady\n"
                             "  -200   200    0  -20.00  20.00%   0.00%     gone\n"
                             "\n~ The change is within sampling noise.\n"
                             "Slower: slow grew by 20% of the base's total. 100% of that growth is on the "
                             "call path main > slow\n");
    CHECK(outcome.worst_regression == 20); // 200 more, of 1000.
}

static void test_json_of_the_greatest_changes(void) {
    CHECK_STR(
        diff((struct pc_options){.json = true, .rows = 1, .normalize = true},
             SAMPLES "100: a\n" SAMPLES "100: b", SAMPLES "300: a\n" SAMPLES "100: b")
            .table,
        "{\"worst_regression\":25.0000,\"events\":[{"
        "\"base\":{\"event\":\"samples\",\"unit\":\"count\",\"total\":200,\"runs\":1},"
        "\"new\":{\"event\":\"samples\",\"unit\":\"count\",\"total\":400,\"runs\":1},\"normalized\":true,"
        "\"warnings\":[],\"cause\":{\"name\":\"a\",\"with_callees\":false,\"growth\":25.0000,"
        "\"path\":[\"a\"],\"path_percent\":100.0000},\"functions\":[{"
        "\"name\":\"a\",\"base\":200,\"new\":300,\"change\":100,\"change_is_noise\":false,"
        "\"base_share\":50.0000,\"new_share\":75.0000,\"points\":25.0000,\"points_are_noise\":false,"
        "\"base_with_callees\":200,\"new_with_callees\":300,\"change_with_callees\":100,"
        "\"change_with_callees_is_noise\":false,\"module\":null,\"file\":null}]}]}\n");
}

static void test_noise_goes_by_samples_and_not_by_periods(void) {
    const char *one_each = "cycles 1/1 t 1 1000000: a\ncycles 1/1 t 1 1000000: b\n";
    CHECK(diff(DEFAULTS, one_each, "cycles 1/1 t 1 1000000: a").worst_regression == 0);
}

static const char *draw(uint64_t *seed, unsigned percent_in_hot) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (int i = 0; i < 300; i++) {
        unsigned r = (unsigned)pc_test_random(seed);
        pc_buffer_printf(&text, "cycles 1/1 t 1 %u: f%u\n", 900 + (r >> 20) % 200,
                         r % 100 < percent_in_hot ? 0 : 1 + r % 7);
    }
    return pc_buffer_cstr(&text);
}

static void test_chance_seldom_counts_and_a_regression_does(void) {
    uint64_t seed = 1;
    int false_alarms = 0, found = 0;
    for (int i = 0; i < 60; i++) {
        const char *base = draw(&seed, 20);
        false_alarms += diff(DEFAULTS, base, draw(&seed, 20)).worst_regression > 0;
        found += diff(DEFAULTS, base, draw(&seed, 43)).worst_regression > 5;
    }
    CHECK(false_alarms <= 3);
    CHECK_INT(found, 60);
}

static void test_which_events_are_compared(void) {
    const char *both = "cs 1/1 t 1 1: a\nfaults 1/1 t 1 2: a\ncycles 1/1 t 1 3: a";
    const char *two = "faults 1/1 t 1 4: a\nhw-cpu-cycles 1/1 t 1 5: a";
    const char *table = diff(DEFAULTS, both, two).table;
    CHECK(strstr(table, "Base: 3 cpu-cycles") && !strstr(table, "page-faults"));
    table = diff((struct pc_options){.events = LIST("cycles", "faults")}, both, two).table;
    CHECK(strstr(table, "Base: 2 page-faults") && strstr(table, "\nBase: 3 cpu-cycles\nNew:  5 cpu-cycles"));

    struct outcome unlike = diff(DEFAULTS, before, "cpu-clock 1/1 t 1 5000: slow");
    CHECK_CONTAINS(unlike.table, "New:  0.005 ms of cpu-clock\nThe base is scaled");
    CHECK_CONTAINS(unlike.notes, "shares of samples are compared with shares of cpu-clock");
    CHECK_CONTAINS(diff(DEFAULTS, before, "").error, "the new input has no samples");
}

static void test_names_cannot_steer_a_terminal(void) {
    CHECK_CONTAINS(diff(DEFAULTS, before, SAMPLES "9: \033[2J").table, "\\x1b[2J");
}

PC_TEST_MAIN(TEST(test_table), TEST(test_json_of_the_greatest_changes),
             TEST(test_noise_goes_by_samples_and_not_by_periods),
             TEST(test_chance_seldom_counts_and_a_regression_does), TEST(test_which_events_are_compared),
             TEST(test_names_cannot_steer_a_terminal))
