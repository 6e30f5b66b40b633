// Perf maps and jitdumps.
#include "tests/support/symbols_fixture.h"

#include <inttypes.h>

static void test_perf_maps(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/tmp/perf-77.map", pc_bytes_str("7f0000001000 10 old\n"
                                                                "0x7f0000001000 0x40 JS:*draw app.js:3:1\n"
                                                                "7f0000001010 8 inside\n"
                                                                "nonsense\n"
                                                                "7f0000001040 0 empty\n"));
    uint32_t mapping = symbols_fixture_map(fixture, "//anon", NULL);
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START), "JS:*draw app.js:3:1");
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x10), "inside");
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x3f), "JS:*draw app.js:3:1");
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x40), "?");
    CHECK_STR(symbols_fixture_name(fixture,
                                   symbols_fixture_map(fixture, "/memfd:doublemapper (deleted)", NULL),
                                   FIXTURE_START + 0x10),
              "inside");
    CHECK_STR(symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/tmp/perf-77.map", NULL),
                                   FIXTURE_START + 0x10),
              "inside");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "its perf map has no line");
    symbols_fixture_destroy(fixture);
}

static void test_the_last_line_that_covers_an_address_names_it(void) {
    enum { LINES = 40, BYTES = 200 };
    for (uint64_t round = 0, seed = 1; round < 20; round++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        struct pc_buffer text = {.arena = pc_test_arena()};
        struct {
            unsigned line, offset;
        } painted[2 * BYTES] = {0};
        for (unsigned line = 1; line <= LINES; line++) {
            const unsigned start = (unsigned)(pc_test_random(&seed) % BYTES),
                           size = (unsigned)(pc_test_random(&seed) % (10 * round + 2));
            pc_buffer_printf(&text, "%" PRIx64 " %x f%u\n", FIXTURE_START + start, size, line);
            for (unsigned i = 0; i < size; i++) {
                painted[start + i].line = line;
                painted[start + i].offset = i;
            }
        }
        symbols_fixture_write("symfs/tmp/perf-77.map", pc_buffer_view(&text));
        const uint32_t mapping = symbols_fixture_map(fixture, "//anon", NULL);
        for (unsigned at = 0; at < PC_COUNT(painted); at++) {
            CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + at),
                      painted[at].line ? pc_arena_printf(pc_test_arena(), "f%u", painted[at].line) : "?");
            CHECK_INT(fixture->frame.symbol_offset, painted[at].offset);
        }
        symbols_fixture_destroy(fixture);
    }
}

static void test_a_perf_map_names_what_a_file_does_not(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/tmp/perf-77.map", pc_bytes_str("7f0000001000 40 listed\n"));
    symbols_fixture_write("symfs/App.dll", pc_bytes_str("MZ"));
    symbols_fixture_write("symfs/x.so", symbols_fixture_library(TEST_BINARY, NULL, "own"));
    CHECK_STR(symbols_fixture_first_name(fixture, "/App.dll", NULL), "listed");
    CHECK_STR(symbols_fixture_first_name(fixture, "/x.so", NULL), "own");
    fixture->options.raw = true;
    CHECK_STR(symbols_fixture_first_name(fixture, "/App.dll", NULL), "?");
    symbols_fixture_destroy(fixture);
}

static void test_a_map_in_a_container_bears_the_inner_pid(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->options.symfs = pc_test_scratch_path("proc/77/root/");
    symbols_fixture_write("proc/77/status",
                          pc_bytes_str("Name:\tjava\nNSpid:\t77\t12\t5\nNSpgid:\t77\t12\t1\n"));
    symbols_fixture_write("proc/77/root/tmp/perf-77.map",
                          pc_bytes_str("7f0000001000 40 of_another_process\n"));
    CHECK_STR(symbols_fixture_first_name(fixture, "//anon", NULL), "?");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "/tmp/perf-5.map was not found");
    symbols_fixture_write("proc/77/root/tmp/perf-5.map", pc_bytes_str("7f0000001000 40 inside\n"));
    symbols_fixture_next_input(fixture);
    CHECK_STR(symbols_fixture_first_name(fixture, "//anon", NULL), "inside");
    symbols_fixture_destroy(fixture);
}

struct dump {
    struct pc_buffer out;
    bool big_endian;
};

static void put(struct dump *dump, size_t bytes, const uint64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        test_put(&dump->out, values[i], bytes, dump->big_endian);
}

#define PUT(dump, bytes, ...) \
    put(dump, bytes, (const uint64_t[]){__VA_ARGS__}, PC_COUNT(((const uint64_t[]){__VA_ARGS__})))

static void put_load(struct dump *dump, uint64_t time, uint64_t address, uint64_t index, const char *name) {
    PUT(dump, 4, 0, 56 + strlen(name) + 1 + 16);
    PUT(dump, 8, time, 0, address, address, 16, index);
    pc_buffer_add(&dump->out, name, strlen(name) + 1);
    pc_buffer_fill(&dump->out, 0x90, 16);
}

/** "first" is replaced by "second", which is moved; "steady" stays; the last record is cut off. */
static struct pc_bytes jitdump(bool big_endian) {
    struct dump dump = {.out = {.arena = pc_test_arena()}, .big_endian = big_endian};
    PUT(&dump, 4, 0x4a695444, 1, 40, 62, 0, FIXTURE_PID);
    PUT(&dump, 8, 0, 0);
    put_load(&dump, 100, 0x5000, 1, "first");
    PUT(&dump, 4, 2, 24); // Debug information.
    PUT(&dump, 8, 150, 0);
    put_load(&dump, 200, 0x5000, 2, "second");
    PUT(&dump, 4, 1, 64);
    PUT(&dump, 8, 300, 0, 0x5008, 0x5000, 0x5008, 16, 2);
    put_load(&dump, 400, 0x7000, 3, "steady");
    put_load(&dump, 500, 0x8000, 4, "cut");
    dump.out.size -= 20;
    return pc_buffer_view(&dump.out);
}

/** The code that is loaded by then, as "name@address ...". */
static const char *loads_until(struct symbols_fixture *fixture, uint64_t time_ns) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (uint32_t mapping;
         (mapping = pc_symbolizer_next_code_load(fixture->symbolizer, FIXTURE_PID, time_ns));) {
        uint64_t start = fixture->job.profile->mappings.at[mapping].start;
        pc_buffer_printf(&text, "%s@%x ", symbols_fixture_name(fixture, mapping, start + 15),
                         (unsigned)start);
    }
    return pc_buffer_cstr(&text);
}

static void test_an_address_means_different_code_at_different_times(void) {
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->recording.metadata.text[PC_META_CLOCK] = "monotonic";
        symbols_fixture_write("symfs/srv/jit-77.dump", jitdump(big_endian));
        CHECK(!pc_symbolizer_has_code_loads(fixture->symbolizer, FIXTURE_PID));
        symbols_fixture_map(fixture, "/srv/jit-77.dump", NULL);
        CHECK(pc_symbolizer_has_code_loads(fixture->symbolizer, FIXTURE_PID));
        CHECK(!pc_symbolizer_has_code_loads(fixture->symbolizer, FIXTURE_PID + 1));
        CHECK_STR(loads_until(fixture, 99), "");
        CHECK_STR(loads_until(fixture, 199), "first@5000 ");
        CHECK_STR(loads_until(fixture, 1000), "second@5000 second@5008 steady@7000 ");
        symbols_fixture_destroy(fixture);
    }
}

static void test_with_another_clock_only_unshared_addresses_are_named(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->options.symfs = NULL;
    fixture->options.host_files = true;
    symbols_fixture_write("jit-77.dump", jitdump(false));
    symbols_fixture_map(fixture, "/srv/jit-77.dump", NULL);
    CHECK_STR(loads_until(fixture, 0), "steady@7000 ");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "-k monotonic");
    symbols_fixture_destroy(fixture);
}

static void test_a_missing_jitdump_is_reported(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_map(fixture, "/srv/jit-77.dump", NULL);
    CHECK_STR(loads_until(fixture, UINT64_MAX), "");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "/srv/jit-77.dump is missing");
    symbols_fixture_destroy(fixture);
}

static void put_line(struct dump *dump, uint64_t address, uint64_t line, const char *file) {
    PUT(dump, 8, address);
    PUT(dump, 4, line, 0);
    pc_buffer_add(&dump->out, file, 2);
}

static void test_code_gets_its_lines(void) {
    for (uint64_t shift = 0; shift <= 0x40; shift += 0x40) { // V8 shifts them.
        struct symbols_fixture *fixture = symbols_fixture_create();
        const struct pc_profile *profile = fixture->job.profile;
        struct dump dump = {.out = {.arena = pc_test_arena()}};
        PUT(&dump, 4, 0x4a695444, 1, 40, 62, shift ? 0xdeadbeef : 0, FIXTURE_PID);
        PUT(&dump, 8, 0, 0);
        PUT(&dump, 4, 2, 32 + 3 * 18);
        PUT(&dump, 8, 90, 0x5000, 3);
        put_line(&dump, 0x5000 + shift, 7, "a");
        put_line(&dump, 0x5004 + shift, 9, "\xff");
        put_line(&dump, 0x5008 + shift, 80, "b");
        put_load(&dump, 100, 0x5000, 1, "f");
        symbols_fixture_write("symfs/jit-77.dump", pc_buffer_view(&dump.out));
        symbols_fixture_map(fixture, "/jit-77.dump", NULL);
        const uint32_t mapping = pc_symbolizer_next_code_load(fixture->symbolizer, FIXTURE_PID, 100);
        for (uint32_t offset = 0; offset < 16; offset++) {
            CHECK_STR(symbols_fixture_name(fixture, mapping, 0x5000 + offset), "f");
            CHECK_STR(pc_profile_cstr(profile, profile->functions.at[fixture->frame.function].file), "a");
            CHECK_INT(fixture->frame.line, offset < 4 ? 7 : offset < 8 ? 9 : 0);
        }
        symbols_fixture_destroy(fixture);
    }
}

PC_TEST_MAIN(TEST(test_perf_maps), TEST(test_the_last_line_that_covers_an_address_names_it),
             TEST(test_a_perf_map_names_what_a_file_does_not),
             TEST(test_a_map_in_a_container_bears_the_inner_pid), TEST(test_code_gets_its_lines),
             TEST(test_an_address_means_different_code_at_different_times),
             TEST(test_with_another_clock_only_unshared_addresses_are_named),
             TEST(test_a_missing_jitdump_is_reported))
