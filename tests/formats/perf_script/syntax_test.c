#include "formats/perf_script/syntax.h"
#include "tests/support/test.h"

#include <inttypes.h>

#define TEXT(bytes) (int)(bytes).size, (bytes).size ? (const char *)(bytes).data : ""

/** "comm|pid/tid|cpu|time|period|event|rest", with -1 for what is absent. */
static const char *header_of(const char *line) {
    struct pc_script_header h;
    if (!pc_script_parse_header(pc_bytes_str(line), &h))
        return "no header";
    if (h.is_side_band)
        return "side-band";
    return pc_arena_printf(pc_test_arena(), "%.*s|%d/%d|%d|%" PRId64 "|%" PRId64 "|%.*s|%.*s", TEXT(h.comm),
                           h.pid, h.tid, h.cpu, h.has_time ? (int64_t)h.time_ns : -1,
                           h.has_period ? (int64_t)h.period : -1, TEXT(h.event), TEXT(h.rest));
}

static void test_headers(void) {
    static const char *const cases[][2] = {
        {"Audio Mixer 2 10/11 [003] 5.000006:     250000 cycles:ppp:",
         "Audio Mixer 2|10/11|3|5000006000|250000|cycles:ppp|"},
        {"      77    11  5.000000006: cycles:", "77|-1/11|-1|5000000006|-1|cycles|"},
        {"q/2 [007] 11 [001] 5.000000: 1 a:", "q/2 [007]|-1/11|1|5000000000|1|a|"},
        {"at 1 2.5: y 11 5.000000: 1 a:", "at 1 2.5: y|-1/11|-1|5000000000|1|a|"},
        {":-1 -1/-1 [-01] 5.000000: 0 raw 0x3c:", ":-1|-1/-1|-1|5000000000|0|raw 0x3c|"},
        {"a 4294967295/4294967295 5.000000: e:", "a|-1/-1|-1|5000000000|-1|e|"},
        {"a 10/11 KU 2031-02-03 04:05:06.000007 5.000000: 9 e:", "a|10/11|-1|5000000000|9|e|"},
        {"GM 5.000000: e:", "GM|-1/-1|-1|5000000000|-1|e|"},
        {"app\t11 [000] 5.42:\t\t9 e:", "app|-1/11|0|5000042000|9|e|"},
        {"a 11 9000000.123456789: e:", "a|-1/11|-1|9000000123456789|-1|e|"},
        {"a 11 5.000000: 1000000000000000000 e:", "a|-1/11|-1|5000000000|1000000000000000000|e|"},
        {"a 11 5.000000:            401000 f", "a|-1/11|-1|5000000000|-1||            401000 f"},
        {"a 11 5.000000: irq:entry: n=1 x: 2", "a|-1/11|-1|5000000000|-1|irq:entry| n=1 x: 2"},
        {"Worker 58 21836 cpu-clock:", "Worker 58|-1/21836|-1|-1|-1|cpu-clock|"},
        {"Worker 21836    1001001 cpu-clock:", "Worker|-1/21836|-1|-1|1001001|cpu-clock|"},
        {"a 10/11 [002] raw 0x3c:", "a|10/11|2|-1|-1|raw 0x3c|"},
        {"a 11 5.000000: PERF_RECORD_EXIT(1:1):(0:0)", "side-band"},
        {"a 11 PERF_RECORD_COMM exec: a:11/11", "side-band"},
        {"Warning: something", "no header"},
        {"\ta 11 5.000000: e:", "no header"},
        {"a 11 99999999999.000000:", "no header"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(header_of(cases[i][0]), cases[i][1]);
}

static const char *describe(bool parsed, const struct pc_script_frame *f) {
    return !parsed
               ? "no frame"
               : pc_arena_printf(pc_test_arena(), "%" PRIx64 "|%.*s|%x|%.*s%s", f->address, TEXT(f->function),
                                 f->symbol_offset, TEXT(f->module), f->inlined ? "inlined!" : "");
}

static void test_frames(void) {
    static const char *const cases[][2] = {
        {"\t  4010 dead+0x1a (/bin/a)", "4010|dead|1a|/bin/a"},
        {"\t  4010 f(int (*)()) const (/My (x86)/l (1).so (deleted))",
         "4010|f(int (*)()) const|0|/My (x86)/l (1).so (deleted)"},
        {"\t  4010 f (/smile :)/l.so)", "4010|f|0|/smile :)/l.so"},
        {"\t  4010 cut(short (/bin/a)", "4010|cut(short|0|/bin/a"},
        {"\t  4010 f(int)", "4010|f(int)|0|"},
        {"\t  4010 _start+0xffff018fd5dce000 (a)", "4010|_start|0|a"},
        {"\t  4010 f+0x2 (inlined)", "4010|f|2|inlined!"},
        {"\t  4010 [unknown] ([unknown])", "4010||0|"},
        {"\t  4010 l.so[+4010] (/l.so)", "4010||0|/l.so"},
        {"\t  4010 operator[] ()", "4010|operator[]|0|"},
        {"\t  4010", "4010||0|"},
        {"4010 f (a)", "4010|f|0|a"},
        {"                    4010 f", "4010|f|0|"},
        {"                fd : 3", "no frame"},
        {"4010 f", "no frame"},
        {"\t0x4010 f (a)", "no frame"},
        {"\t11112222333344445 f (a)", "no frame"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_script_frame frame;
        CHECK_STR(describe(pc_script_parse_frame(pc_bytes_str(cases[i][0]), &frame), &frame), cases[i][1]);
    }
}

static void test_frames_on_the_header_line(void) {
    static const char *const cases[][2] = {
        {"             4010 f+0x1 (a)", "4010|f|1|a"},
        {"             4010 f", "4010|f|0|"},
        {" 4010 squeezed (a)", "4010|squeezed|0|a"},
        {"             9000 data (b)             4010 f (a)", "4010|f|0|a"},
        {"             4010 f (a) =>             5000 g (a)", "4010|f|0|a"},
        {" NR 1 = 0 ffffffff81000000 k ([kernel.kallsyms])", "ffffffff81000000|k|0|[kernel.kallsyms]"},
        {" page ffff888000000000 order 5", "no frame"},
        {" => 4010 f (a)", "no frame"},
        {"", "no frame"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_bytes rest = pc_bytes_str(cases[i][0]);
        struct pc_script_frame frame;
        CHECK_STR(describe(pc_script_take_frame(&rest, &frame), &frame), cases[i][1]);
    }
}

PC_TEST_MAIN(TEST(test_headers), TEST(test_frames), TEST(test_frames_on_the_header_line))
