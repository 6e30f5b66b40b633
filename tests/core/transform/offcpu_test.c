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
        &(struct transform_fixture){.options.trace_offcpu = mode, .timing = PC_OFFCPU_UNTIL_SWITCH_IN},
        script);
}

static void test_by_default_waits_are_only_in_wall_clock(void) {
    CHECK_STR(run(PC_OFFCPU_DEFAULT), CHANGES "wall-clock 1/1 a 100 50: sleep\n"
                                              "cpu-clock 1/1 a 160 7: work\n"
                                              "+wall-clock 1/1 a 160 7: work\n"
                                              "wall-clock 1/1 a 200 30: read\n"
                                              "cpu-clock 1/1 renamed 230 7: work\n"
                                              "+wall-clock 1/1 renamed 230 7: work\n"
                                              "wall-clock 1/1 renamed 300 0: exit\n");
}

static void test_a_sample_counts_once_whichever_events_are_selected(void) {
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_SWITCH_IN,
                                        .options.events = LIST("wall-clock")};
    CHECK_CONTAINS(transform_fixture_run(&fixture, script), "sleep\nwall-clock 1/1 a 160 7: work\n");
    CHECK_INT(fixture.samples.written, 5);
    CHECK_STR(fixture.notes, "");
    fixture.options.events = LIST("cpu-clock");
    CHECK_STR(transform_fixture_run(&fixture, script), run(PC_OFFCPU_ON));
    CHECK_STR(fixture.notes, "3 samples left out by --event\n");
    fixture.options.events = LIST("sched:sched_switch");
    CHECK_CONTAINS(transform_fixture_run(&fixture, script),
                   SWITCH "1/1 a 100 50: sleep\n" SWITCH "1/1 a 200 30: read\n");
    CHECK_INT(fixture.samples.written, 3);
}

static void test_modes(void) {
    CHECK_STR(run(PC_OFFCPU_MIXED), CHANGES "cpu-clock 1/1 a 100 50: sleep\n"
                                            "cpu-clock 1/1 a 160 7: work\n"
                                            "cpu-clock 1/1 a 200 30: read\n"
                                            "cpu-clock 1/1 renamed 230 7: work\n");
    CHECK_STR(run(PC_OFFCPU_ON), CHANGES "cpu-clock 1/1 a 160 7: work\ncpu-clock 1/1 renamed 230 7: work\n");
    CHECK_STR(run(PC_OFFCPU_OFF),
              "!out 1/1 a 101\n" SWITCH "1/1 a 100 50: sleep\n!in 1/1 a 150\n" SWITCH "1/1 a 200 30: read\n");
    CHECK_CONTAINS(run(PC_OFFCPU_BOTH), SWITCH "1/1 a 200 30: read\ncpu-clock 1/1 renamed 230 7: work\n");
}

static void test_waits_that_perf_has_measured(void) {
    const char *perf =
        "task-clock 1/1 a 10 7: work\ncpu-clock 1/1 a 11 7: work\n" SWITCH "1/1 a 20 1: sleep\n"
        "offcpu-time 1/1 a 50 30: sleep\n!in 1/1 a 51\n";
    struct transform_fixture fixture = {.measures_waits = true};
    CHECK_STR(transform_fixture_run(&fixture, perf),
              "task-clock 1/1 a 10 7: work\n+wall-clock 1/1 a 10 7: work\ncpu-clock 1/1 a 11 7: work\n"
              "offcpu-time 1/1 a 50 30: sleep\n+wall-clock 1/1 a 50 30: sleep\n" SWITCH
              "1/1 a 20 31: sleep\n!in 1/1 a 51\n");
    fixture.options.trace_offcpu = PC_OFFCPU_ON;
    CHECK_STR(transform_fixture_run(&fixture, "offcpu-time 1/1 a 0 30: sleep\nwall-clock 1/1 a 0 37: f"), "");
    CHECK_STR(fixture.notes, "2 samples left out by --trace-offcpu\n");
}

static void test_no_wall_clock_that_lacks_earlier_samples(void) {
    struct transform_fixture fixture = {0};
    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, "cpu-clock 1/1 a 10 7: work");
    pc_job_input(&fixture.job)->metadata.measures_waits = true;
    transform_fixture_feed(&fixture, "offcpu-time 1/1 a 50 30: sleep\ncpu-clock 1/1 a 60 7: work");
    CHECK_STR(transform_fixture_finish(&fixture),
              "cpu-clock 1/1 a 10 7: work\noffcpu-time 1/1 a 50 30: sleep\ncpu-clock 1/1 a 60 7: work\n");
}

static void test_no_wait_lasts_across_damage(void) {
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_SWITCH_IN};
    CHECK_STR(transform_fixture_run(&fixture,
                                    SWITCH "1/1 a 10 1: sleep\n!lost 0/0 x 20\n!in 1/1 a 900\n" SWITCH
                                           "1/1 a 910 1: read\n!in 1/1 a 915"),
              "!lost 0/0 x 20\n!in 1/1 a 900\n!in 1/1 a 915\n" SWITCH "1/1 a 10 0: sleep\n" SWITCH
              "1/1 a 910 5: read\n");
}

static void test_a_copy_does_not_lengthen_a_gap(void) {
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_SWITCH_IN, .options.remove_gaps = 1};
    CHECK_STR(transform_fixture_run(&fixture, "cpu-clock 1/1 a 1 7: *cut\ncpu-clock 1/1 a 2 7: main"),
              "cpu-clock 1/1 a 2 7: main\n+wall-clock 1/1 a 2 7: main\n");
}

static void test_unasked_only_for_viewers_and_traced_inputs(void) {
    const enum pc_offcpu_timing traced = PC_OFFCPU_UNTIL_SWITCH_IN;
    CHECK_STR(transform_fixture_run(&(struct transform_fixture){0}, script), script);
    CHECK_STR(
        transform_fixture_run(&(struct transform_fixture){.timing = traced, .options.raw = true}, script),
        script);
    CHECK_STR(
        transform_fixture_run(&(struct transform_fixture){.timing = traced, .to_recording = true}, script),
        script);
    CHECK_STR(
        transform_fixture_run(
            &(struct transform_fixture){.options = {.raw = true, .trace_offcpu = PC_OFFCPU_OFF}}, script),
        run(PC_OFFCPU_OFF));
}

static void test_a_filter_does_not_lengthen_a_wait(void) {
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_SWITCH_IN, .options.focus = LIST("read")};
    CHECK_STR(transform_fixture_run(&fixture, script), CHANGES "wall-clock 1/1 a 200 30: read\n");
}

static void test_time_is_not_mixed_with_cycles(void) {
    struct transform_fixture fixture = {.options.trace_offcpu = PC_OFFCPU_MIXED};
    CHECK_STR(transform_fixture_run(&fixture, SWITCH "1/1 a 10 1: sleep\ncycles 1/1 a 15 900: work"),
              "cycles 1/1 a 15 900: work\n" SWITCH "1/1 a 10 5: sleep\n");
    CHECK_CONTAINS(fixture.notes, "off-CPU time stays under its own event");
    transform_fixture_run(&fixture, "cycles 1/1 a 15 900: work");
    CHECK_CONTAINS(fixture.notes, "found no samples of sched:sched_switch");
}

static void test_switches_alone_are_not_held_for_ever(void) {
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_SWITCH_IN};
    REQUIRE(transform_fixture_start(&fixture));
    for (int i = 0; i < 20000; i++)
        transform_fixture_feed(&fixture, SWITCH "1/1 a 5 1:");
    CHECK_INT(fixture.job.report->samples.written, 19999);
    CHECK_CONTAINS(transform_fixture_finish(&fixture), SWITCH "1/1 a 5 1:\n");
}

static void test_every_sample_lasts_until_the_next(void) {
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_NEXT_SAMPLE};
    const char *hiperf =
        "hw-cpu-cycles 1/1 a 10 900: work\n" SWITCH "1/1 a 14 1: sleep\nhw-cpu-cycles 1/1 a 44 800: more";
    CHECK_STR(
        transform_fixture_run(&fixture, hiperf),
        "hw-cpu-cycles 1/1 a 10 900: work\n+wall-clock 1/1 a 10 4: work\nwall-clock 1/1 a 14 30: sleep\n"
        "hw-cpu-cycles 1/1 a 44 800: more\n+wall-clock 1/1 a 44 0: more\n");
    fixture.options.trace_offcpu = PC_OFFCPU_MIXED;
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
    struct transform_fixture fixture = {.timing = PC_OFFCPU_UNTIL_SWITCH_IN, .merging = true};
    REQUIRE(transform_fixture_start(&fixture));
    fixture.payload = &(struct pc_sample_payload){.raw = pc_bytes_str(raw)};
    transform_fixture_feed(&fixture, SWITCH "1/1 a 10 1: sleep");
    memset(raw, 'x', strlen(raw));
    fixture.payload = NULL;
    transform_fixture_next_input(&fixture);
    transform_fixture_feed(&fixture, "!in 1/1 a 20");
    CHECK_STR(transform_fixture_finish(&fixture), SWITCH "1/1 a 10 0: sleep fields\n!in 1/1 a 20\n");
}

PC_TEST_MAIN(TEST(test_by_default_waits_are_only_in_wall_clock),
             TEST(test_a_sample_counts_once_whichever_events_are_selected),
             TEST(test_waits_that_perf_has_measured), TEST(test_no_wall_clock_that_lacks_earlier_samples),
             TEST(test_no_wait_lasts_across_damage), TEST(test_a_copy_does_not_lengthen_a_gap),
             TEST(test_modes), TEST(test_unasked_only_for_viewers_and_traced_inputs),
             TEST(test_a_filter_does_not_lengthen_a_wait), TEST(test_time_is_not_mixed_with_cycles),
             TEST(test_switches_alone_are_not_held_for_ever), TEST(test_every_sample_lasts_until_the_next),
             TEST(test_without_switch_records_the_next_pid_ends_a_wait),
             TEST(test_a_held_sample_keeps_its_payload_and_its_input))
