#include "core/model/command_line.h"
#include "tests/support/test.h"

static void test_the_line_ends_with_the_programs_name(void) {
    static const struct {
        const char *kept, *rest;
    } cases[] = {
        {.kept = "/usr/bin/perf record ./app", .rest = " --password=secret"},
        {.kept = "perf_6.1 record -F 99 -g -o out.data -- app", .rest = " -p secret"},
        {.kept = "perf record -d -s app", .rest = " secret"}, // Unlike hiperf's, these have no value.
        {.kept = "perf sched record --call-graph=dwarf sh", .rest = " -c 'record secret'"},
        {.kept = "perf c2c record -u app", .rest = " --password=secret"},
        {.kept = "perf mem record -e ldlat-loads -p app", .rest = " secret"},
        {.kept = "perf --no-pager record -c 1000 app", .rest = " secret"},
        {.kept = "perf record -- -app", .rest = " --password=secret"},
        {.kept = "perf", .rest = " trace app --password=secret record"},
        {.kept = "perf record -gF 99", .rest = " app secret"},
        {.kept = "perf record -a -g", .rest = ""},
        {.kept = "/data/local/tmp/simpleperf record --app demo.shop -f 1000 --duration 3", .rest = ""},
        {.kept = "simpleperf record -e cpu-clock env", .rest = " TOKEN=secret app"},
        {.kept = "hiperf record -d 5 -s dwarf app", .rest = " secret"},
        {.kept = "./perfect", .rest = " record --key secret"},
        {.kept = "perf", .rest = " top secret"},
        {.kept = "", .rest = ""},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        const char *command = pc_arena_printf(pc_test_arena(), "%s%s", cases[i].kept, cases[i].rest);
        CHECK_ROW(command, pc_bytes_is(pc_command_without_arguments(pc_bytes_str(command)), cases[i].kept));
    }
}

PC_TEST_MAIN(TEST(test_the_line_ends_with_the_programs_name))
