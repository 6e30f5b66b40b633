#include "core/transform/event_names.h"
#include "tests/support/transform_fixture.h"

static void test_roots(void) {
    struct transform_fixture fixture = {.options.tagroots = LIST("comm", "thread_comm")};
    CHECK_STR(transform_fixture_run(&fixture, "e 1/2 a 1 1: f;g\ne 3/4 b 2 1: f;g\ne 3/5  3 1:"),
              "e 1/2 a 1 1: f;g;thread:a;process:p1\ne 3/4 b 2 1: f;g;thread:b;process:p3\n"
              "e 3/5  3 1: thread:unknown;process:p3\n");
    fixture.options.tagroots = LIST("pid");
    CHECK(!transform_fixture_start(&fixture));
    CHECK_CONTAINS(fixture.ctx.error, "--tagroot takes comm or thread_comm");

    fixture = (struct transform_fixture){.options.max_chain_length = 2};
    CHECK_STR(transform_fixture_stack(fixture, "leaf;a;b;c;root"), "leaf;c;root");
    CHECK_STR(transform_fixture_stack(fixture, "leaf;root"), "leaf;root");
}

static void test_incomplete_stacks_are_marked(void) {
    struct transform_fixture fixture = {.options.mark_incomplete = true};
    CHECK_STR(transform_fixture_run(&fixture, "e 1/1 t 1 1: f;g\ne 1/1 t 2 1: *f;g"),
              "e 1/1 t 1 1: f;g\ne 1/1 t 2 1: f;g;[incomplete stack]\n");
    CHECK_STR(transform_fixture_stack(fixture, "f@/system/lib/libc.so"),
              "f@/system/lib/libc.so;[incomplete stack]");
    CHECK_STR(transform_fixture_stack(fixture, "*f@/apex/libc.so;__start_thread"),
              "f@/apex/libc.so;__start_thread");
}

static void test_gaps(void) {
    struct transform_fixture fixture = {.options.remove_gaps = 2};
    CHECK_STR(transform_fixture_run(
                  &fixture, "e 1/1 a 1 1: __libc_init\n"
                            "e 1/1 a 2 1: gap\ne 1/2 b 3 1: long\ne 1/1 a 4 1: gap\ne 1/2 b 5 1: long\n"
                            "e 1/1 a 6 1: __libc_init\n"
                            "e 1/2 b 7 1: long\ne 1/2 b 8 1: long\ne 1/1 a 9 1: last"),
              "e 1/1 a 1 1: __libc_init\ne 1/1 a 6 1: __libc_init\n"
              "e 1/2 b 3 1: long\ne 1/2 b 5 1: long\ne 1/2 b 7 1: long\ne 1/2 b 8 1: long\n");
    CHECK_STR(fixture.notes, "3 samples left out by --remove-gaps\n");
    CHECK_STR(transform_fixture_stack(fixture, "main"), "main");
}

static void test_threads_are_aggregated(void) {
    const char *script =
        "e 1/2 pool-1 1 1: f\n!out 1/2 pool-1 2\ne 1/3 pool-2 3 1: f\ne 1/4 my-pool-3 4 1: f\n"
        "!out 1/4 my-pool-3 5\n!map 1/3 pool-2 6\n";
    struct transform_fixture fixture = {.options.aggregate_threads = LIST("pool-.*")};
    CHECK_STR(transform_fixture_run(&fixture, script),
              "e 1/2 pool-.* 1 1: f\ne 1/2 pool-.* 3 1: f\ne 1/4 my-pool-3 4 1: f\n"
              "!out 1/4 my-pool-3 5\n!map 1/3 pool-2 6\n");
    fixture.options.aggregate_threads = LIST("pool");
    CHECK_STR(transform_fixture_run(&fixture, script), script);
    CHECK_CONTAINS(fixture.notes, "the threads are pool-1, pool-2, my-pool-3");
}

static void test_no_thread_labels_comes_last(void) {
    struct transform_fixture fixture = {
        .options = {.no_thread_labels = true, .tagroots = LIST("comm"), .include_pids = IDS(1, 1)}};
    CHECK_STR(transform_fixture_run(&fixture, "e 1/2 a 1 1: f\n!out 1/2 a 2\ne 3/3 b 3 1: f"),
              "e -1/-1  1 1: f;process:p1\n");
}

static const char *common_name(const char *name) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    pc_common_event_name(pc_bytes_str(name), &out);
    return pc_buffer_cstr(&out);
}

static void test_common_names(void) {
    static const char *const cases[][2] = {
        {"cycles", "cpu-cycles"},
        {"hw-cpu-cycles", "cpu-cycles"},
        {"cycles:ppp", "cpu-cycles"},
        {"cycles:uk", "cpu-cycles"},
        {"cycles:Pu", "cpu-cycles:u"},
        {"cpu_core/cycles:ppp/", "cpu-cycles"},
        {"cpu_atom/cycles/k", "cpu-cycles:k"},
        {"armv8_pmuv3_0/instructions,period=9/", "instructions"},
        {"page-faults/period=7,call-graph=no/", "page-faults"},
        {"sw-task-clock", "task-clock"},
        {"sw-page-faults-maj", "major-faults"},
        {"cycles:G", "cycles:G"},
        {"cpu/cycles,cmask=1/", "cpu/cycles,cmask=1/"},
        {"uncore_imc/cycles/", "uncore_imc/cycles/"},
        {"cpu_core/r1a/", "cpu_core/r1a/"},
        {"sched:sched_switch", "sched:sched_switch"},
        {"", ""},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        CHECK_STR(common_name(cases[i][0]), cases[i][1]);
        CHECK_STR(common_name(cases[i][1]), cases[i][1]);
    }
}

static void test_events_are_unified_in_a_merge_or_on_request(void) {
    const char *script = "cpu_core/cycles/ 1/1 t 1 1:\nhw-cpu-cycles 1/1 t 2 1:\ncpu-clock 1/1 t 3 1:\n";
    const char *unified = "cpu-cycles 1/1 t 1 1:\ncpu-cycles 1/1 t 2 1:\ncpu-clock 1/1 t 3 1:\n";
    CHECK_STR(transform_fixture_run(&(struct transform_fixture){0}, script), script);
    CHECK_STR(transform_fixture_run(&(struct transform_fixture){.merging = true}, script), unified);
    CHECK_STR(transform_fixture_run(&(struct transform_fixture){.options.unify_events = true}, script),
              unified);
    CHECK_STR(transform_fixture_run(
                  &(struct transform_fixture){.merging = true, .options.events = LIST("cycles")}, script),
              "cpu-cycles 1/1 t 1 1:\ncpu-cycles 1/1 t 2 1:\n");
    CHECK_STR(
        transform_fixture_run(
            &(struct transform_fixture){.merging = true, .options.events = LIST("cpu_core/cycles/")}, script),
        "cpu-cycles 1/1 t 1 1:\n");
}

/** The names of the events of one sample for each of those, as they are in the end. */
static const char *shown_events(struct transform_fixture fixture, const char *const *recorded) {
    REQUIRE(transform_fixture_start(&fixture));
    for (; *recorded; recorded++)
        transform_fixture_feed(&fixture, pc_arena_printf(pc_test_arena(), "%s 1/1 t 1 1:", *recorded));
    const struct pc_profile *profile = fixture.job.profile;
    struct pc_buffer names = {.arena = pc_test_arena()};
    for (size_t i = 0; i < profile->totals.count; i++) {
        const uint32_t event = profile->totals.at[i].event;
        pc_buffer_printf(&names, "%s%s", i ? " " : "",
                         pc_profile_cstr(profile, profile->events.at[event].name));
        for (size_t k = 0; k < i; k++) // Events of one name have to be one.
            CHECK((profile->totals.at[k].event == event) ==
                  (profile->events.at[profile->totals.at[k].event].name == profile->events.at[event].name));
    }
    transform_fixture_finish(&fixture);
    return pc_buffer_cstr(&names);
}

static void test_the_halves_of_a_hybrid_event_are_one(void) {
    const struct transform_fixture plain = {0};
    const char *const *halves = LIST("cpu_atom/cycles/Pu", "cpu_core/cycles/Pu", "cpu_atom/cycles/Pu");
    CHECK_STR(shown_events(plain, halves), "cpu-cycles:u cpu-cycles:u cpu-cycles:u");
    CHECK_STR(shown_events((struct transform_fixture){.options.events = LIST("cycles:u")}, halves),
              "cpu-cycles:u cpu-cycles:u cpu-cycles:u");
    CHECK_STR(shown_events((struct transform_fixture){.options.events = LIST(halves[0])}, halves),
              "cpu_atom/cycles/Pu cpu_atom/cycles/Pu");
    CHECK_STR(shown_events((struct transform_fixture){.options.raw = true}, halves),
              "cpu_atom/cycles/Pu cpu_core/cycles/Pu cpu_atom/cycles/Pu");

    const char *const *loads = LIST("cpu_core/mem-loads,ldlat=30/P", "cpu_atom/mem-loads,ldlat=30/P");
    CHECK_STR(shown_events(plain, loads), "mem-loads/ldlat=30/P mem-loads/ldlat=30/P");
    CHECK_STR(shown_events((struct transform_fixture){.merging = true}, loads), shown_events(plain, loads));
    CHECK_STR(shown_events(plain, LIST("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/", "cpu-cycles")),
              "cpu-cycles cpu-cycles cpu-cycles");
    CHECK_STR(shown_events(plain, LIST("cpu_core/cycles/", "cpu_core/cycles/p", "cpu_atom/instructions/")),
              "cpu_core/cycles/ cpu_core/cycles/p cpu_atom/instructions/");
    CHECK_STR(shown_events(plain, LIST("cpu_core/r1a/", "cpu_atom/r1a/")), "cpu_core/r1a/ cpu_atom/r1a/");
}

static void test_counters_are_no_samples(void) {
    uint8_t counters[32] = {1, [8] = 40, [16] = 99}; // The second is of no event.
    struct transform_fixture fixture = {
        .options.show_event_counters = true,
        .payload = &(struct pc_sample_payload){.counters = pc_bytes_of(counters, sizeof counters)}};
    CHECK_STR(transform_fixture_run(&fixture, "cycles 1/1 t 1 5: f"),
              "cycles 1/1 t 1 5: f\ncycles_counter 1/1 t 1 40: f\n");
    CHECK(fixture.samples.read == 1 && fixture.samples.written == 1);
    fixture.payload = NULL;
    transform_fixture_run(&fixture, "cycles 1/1 t 1 5: f");
    CHECK_CONTAINS(fixture.notes, "found no counters");
}

PC_TEST_MAIN(TEST(test_roots), TEST(test_incomplete_stacks_are_marked), TEST(test_gaps),
             TEST(test_threads_are_aggregated), TEST(test_no_thread_labels_comes_last),
             TEST(test_common_names), TEST(test_events_are_unified_in_a_merge_or_on_request),
             TEST(test_the_halves_of_a_hybrid_event_are_one), TEST(test_counters_are_no_samples))
