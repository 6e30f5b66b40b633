#include "tests/support/transform_fixture.h"

#define SWITCH "sched:sched_switch "

/** The first wait ends before any sample tells what to mix it with, and the last never ends. */
static const char script[] = SWITCH "1/1 a 100 1: sleep\n"
                                    "!out 1/1 a 101\n"
                                    "!in 1/1 a 150\n"
                                    "cpu-clock 1/1 a 160 7: work\n" SWITCH "1/1 a 200 1: read\n"
                                    "cpu-clock 1/1 renamed 230 7: work\n" SWITCH "1/1 renamed 300 1: exit\n";
#define CHANGES "!out 1/1 a 101\n!in 1/1 a 150\n"

static const char *run(enum pc_offcpu_mode mode) {
    return transform_fixture_run(
        &(struct transform_fixture){.options.trace_offcpu = mode, .habit = PC_OFFCPU_UNTIL_SWITCH_IN},
        script);
}

static void test_modes(void) {
    CHECK_STR(run(PC_OFFCPU_DEFAULT), CHANGES "cpu-clock 1/1 a 100 50: sleep\n"
                                              "cpu-clock 1/1 a 160 7: work\n"
                                              "cpu-clock 1/1 a 200 30: read\n"
                                              "cpu-clock 1/1 renamed 230 7: work\n"
                                              "cpu-clock 1/1 renamed 300 0: exit\n");
    CHECK_STR(run(PC_OFFCPU_MIXED), run(PC_OFFCPU_DEFAULT));
    CHECK_STR(run(PC_OFFCPU_ON), CHANGES "cpu-clock 1/1 a 160 7: work\ncpu-clock 1/1 renamed 230 7: work\n");
    CHECK_STR(run(PC_OFFCPU_OFF), "!out 1/1 a 101\n" SWITCH "1/1 a 100 50: sleep\n!in 1/1 a 150\n" SWITCH
                                  "1/1 a 200 30: read\n" SWITCH "1/1 renamed 300 0: exit\n");
    CHECK_CONTAINS(run(PC_OFFCPU_BOTH), SWITCH "1/1 a 200 30: read\ncpu-clock 1/1 renamed 230 7: work\n");
}

static void test_unasked_only_for_viewers_and_by_habit(void) {
    const enum pc_offcpu_timing traced = PC_OFFCPU_UNTIL_SWITCH_IN;
    CHECK_STR(transform_fixture_run(&(struct transform_fixture){0}, script), script);
    CHECK_STR(
        transform_fixture_run(&(struct transform_fixture){.habit = traced, .options.raw = true}, script),
        script);
    CHECK_STR(
        transform_fixture_run(&(struct transform_fixture){.habit = traced, .to_recording = true}, script),
        script);
    CHECK_STR(
        transform_fixture_run(
            &(struct transform_fixture){.options = {.raw = true, .trace_offcpu = PC_OFFCPU_OFF}}, script),
        run(PC_OFFCPU_OFF));
    CHECK_STR(transform_fixture_run(
                  &(struct transform_fixture){.habit = traced, .options.events = LIST("sched:sched_switch")},
                  script),
              run(PC_OFFCPU_OFF));
}

static void test_a_filter_does_not_lengthen_a_wait(void) {
    struct transform_fixture fixture = {.habit = PC_OFFCPU_UNTIL_SWITCH_IN, .options.focus = LIST("read")};
    CHECK_STR(transform_fixture_run(&fixture, script), CHANGES "cpu-clock 1/1 a 200 30: read\n");
}

static void test_time_is_not_mixed_with_cycles(void) {
    struct transform_fixture fixture = {.options.trace_offcpu = PC_OFFCPU_MIXED};
    CHECK_STR(transform_fixture_run(&fixture, SWITCH "1/1 a 10 1: sleep\ncycles 1/1 a 15 900: work"),
              "cycles 1/1 a 15 900: work\n" SWITCH "1/1 a 10 5: sleep\n");
    CHECK_CONTAINS(fixture.notes, "off-CPU time stays under sched:sched_switch");
    transform_fixture_run(&fixture, "cycles 1/1 a 15 900: work");
    CHECK_CONTAINS(fixture.notes, "found no samples of sched:sched_switch");
}

static void test_switches_alone_are_not_held_for_ever(void) {
    struct transform_fixture fixture = {.habit = PC_OFFCPU_UNTIL_SWITCH_IN};
    REQUIRE(transform_fixture_start(&fixture));
    for (int i = 0; i < 20000; i++)
        transform_fixture_feed(&fixture, SWITCH "1/1 a 5 1:");
    CHECK_INT(fixture.job.report->samples.written, 19999);
    CHECK_CONTAINS(transform_fixture_finish(&fixture), SWITCH "1/1 a 5 1:\n");
}

static void test_every_sample_lasts_until_the_next(void) {
    struct transform_fixture fixture = {.habit = PC_OFFCPU_UNTIL_NEXT_SAMPLE};
    const char *hiperf =
        "hw-cpu-cycles 1/1 a 10 900: work\n" SWITCH "1/1 a 14 1: sleep\nhw-cpu-cycles 1/1 a 44 800: more";
    CHECK_STR(transform_fixture_run(&fixture, hiperf), "hw-cpu-cycles 1/1 a 10 4: work\n"
                                                       "hw-cpu-cycles 1/1 a 14 30: sleep\n"
                                                       "hw-cpu-cycles 1/1 a 44 0: more\n");
    fixture.merging = true;
    CHECK_CONTAINS(transform_fixture_run(&fixture, hiperf), "cpu-cycles-time 1/1 a 14 30: sleep\n");
}

static void test_without_switch_records_the_next_pid_ends_a_wait(void) {
    struct transform_fixture fixture = {.options.trace_offcpu = PC_OFFCPU_OFF,
                                        .switch_format =
                                            "\tfield:pid_t next_pid;\toffset:4;\tsize:4;\tsigned:1;\n"};
    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, SWITCH "1/7 a 10 1: sleep");
    fixture.payload = &(struct pc_sample_payload){.raw = pc_bytes_of("raw\0\7\0\0\0", 8)};
    transform_fixture_feed(&fixture, SWITCH "0/0 idle 25 1: halt\ncpu-clock 1/7 a 90 1: work");
    CHECK_STR(transform_fixture_finish(&fixture),
              SWITCH "0/0 idle 25 0: halt raw\n" SWITCH "1/7 a 10 15: sleep\n");
}

static void test_a_held_sample_keeps_its_payload_and_its_input(void) {
    char raw[] = "fields";
    struct transform_fixture fixture = {.options.trace_offcpu = PC_OFFCPU_BOTH, .merging = true};
    REQUIRE(transform_fixture_start(&fixture));
    fixture.payload = &(struct pc_sample_payload){.raw = pc_bytes_str(raw)};
    transform_fixture_feed(&fixture, SWITCH "1/1 a 10 1: sleep");
    memset(raw, 'x', strlen(raw));
    fixture.payload = NULL;
    transform_fixture_next_input(&fixture);
    transform_fixture_feed(&fixture, "!in 1/1 a 20");
    CHECK_STR(transform_fixture_finish(&fixture), SWITCH "1/1 a 10 0: sleep fields\n!in 1/1 a 20\n");
}

PC_TEST_MAIN(TEST(test_modes), TEST(test_unasked_only_for_viewers_and_by_habit),
             TEST(test_a_filter_does_not_lengthen_a_wait), TEST(test_time_is_not_mixed_with_cycles),
             TEST(test_switches_alone_are_not_held_for_ever), TEST(test_every_sample_lasts_until_the_next),
             TEST(test_without_switch_records_the_next_pid_ends_a_wait),
             TEST(test_a_held_sample_keeps_its_payload_and_its_input))
