#include "tests/support/symbols_fixture.h"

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
    CHECK_STR(
        symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/lib/x.so", NULL), FIXTURE_START + 0x10),
        "?");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "perf-PID.map");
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
    struct dump dump = {{.arena = pc_test_arena()}, big_endian};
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

PC_TEST_MAIN(TEST(test_perf_maps), TEST(test_an_address_means_different_code_at_different_times),
             TEST(test_with_another_clock_only_unshared_addresses_are_named),
             TEST(test_a_missing_jitdump_is_reported))
