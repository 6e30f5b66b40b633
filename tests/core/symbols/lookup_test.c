// Return addresses, and code that was moved onto huge pages.
#include "tests/support/symbols_fixture.h"

#define HUGE_SIZE UINT64_C(0x200000)

static void test_a_return_address_is_named_after_its_call(void) {
    const struct test_symbol *symbols =
        TEST_SYMBOLS(TEST_FUNCTION("dies", 0, 0x10), TEST_FUNCTION("next", 0x10, 0x10),
                     TEST_FUNCTION("__restore_rt", 0x20, 8), TEST_FUNCTION("after_a_gap", 0x40, 8),
                     TEST_FUNCTION("__pfx_entered", 0x50, 0x10), TEST_FUNCTION("entered", 0x60, 8));
    static const struct {
        const char *arch;
        uint64_t offset;
        const char *want, *want_raw;
    } rows[] = {
        {"x86_64", 0x08, "dies", "dies"},
        {"x86_64", 0x10, "dies", "next"},
        {"x86_64", 0x11, "next", "next"},
        {"armv7l", 0x11, "dies", "next"},
        {"x86_64", 0x20, "__restore_rt", "__restore_rt"},
        {"x86_64", 0x40, "?", "after_a_gap"},
        {"x86_64", 0x48, "after_a_gap", "?"},
        {"x86_64", 0x60, "entered", "entered"},
    };
    symbols_fixture_write("symfs/x.so", test_elf((struct test_elf){.symtab = symbols}));
    for (size_t i = 0; i < 2 * PC_COUNT(rows); i++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->options.raw = i % 2;
        fixture->frame_flags = PC_FRAME_RETURN_ADDRESS;
        fixture->recording.metadata.text[PC_META_ARCH] = rows[i / 2].arch;
        const uint32_t mapping = symbols_fixture_map(fixture, "/x.so", NULL);
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + rows[i / 2].offset),
                  i % 2 ? rows[i / 2].want_raw : rows[i / 2].want);
        CHECK_INT(fixture->frame.address, FIXTURE_START + rows[i / 2].offset);
        CHECK_INT(pc_frame_vaddr(fixture->job.profile, &fixture->frame),
                  TEST_TEXT_VADDR + rows[i / 2].offset);
        if (strcmp(rows[i / 2].want, "dies") == 0 && !fixture->options.raw)
            CHECK_INT(fixture->frame.symbol_offset, rows[i / 2].offset);
        symbols_fixture_destroy(fixture);
    }
}

static void test_a_stub_may_have_only_the_function_at_a_return_address(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    const struct test_symbol *symbols =
        TEST_SYMBOLS(TEST_SYMBOL("next", TEST_TEXT_OFFSET + 0x10, 8, TEST_FUNC, 1));
    symbols_fixture_write("perf.data.symfs/x.so",
                          test_elf((struct test_elf){.kind = TEST_STUB, .symtab = symbols}));
    fixture->frame_flags = PC_FRAME_RETURN_ADDRESS;
    CHECK_STR(
        symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/x.so", NULL), FIXTURE_START + 0x10),
        "next");
    symbols_fixture_destroy(fixture);
}

static uint32_t map(struct symbols_fixture *fixture, const char *path, uint64_t start, uint64_t length,
                    uint64_t pgoff) {
    return symbols_fixture_add(fixture, (struct pc_map_event){.start = start,
                                                              .length = length,
                                                              .pgoff = pgoff,
                                                              .path = pc_bytes_str(path),
                                                              .executable = true});
}

/** Its file begins at 2 huge pages, and has a function at 4. */
static struct symbols_fixture *fixture_with_program(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    struct pc_stored_file *file = pc_recording_file(&fixture->recording, pc_bytes_str("/app"));
    file->has_symbols = true;
    REQUIRE(PC_VEC_PUSH(&fixture->recording.arena, &file->symbols,
                        (struct pc_symbol){.address = 2 * HUGE_SIZE, .size = 4 * HUGE_SIZE, .name = "hot"}));
    return fixture;
}

static void test_huge_pages_over_a_program(void) {
    struct symbols_fixture *fixture = fixture_with_program();
    map(fixture, "/app", 3 * HUGE_SIZE, 3 * HUGE_SIZE + 4096, HUGE_SIZE);
    CHECK_STR(
        symbols_fixture_name(fixture, map(fixture, "//anon", 4 * HUGE_SIZE, HUGE_SIZE, 0), 4 * HUGE_SIZE),
        "hot");
    const struct pc_profile *profile = fixture->job.profile;
    CHECK_STR(pc_profile_cstr(profile, profile->modules.at[pc_frame_module(profile, &fixture->frame)].path),
              "/app");
    CHECK_INT(pc_frame_file_offset(profile, &fixture->frame), 2 * HUGE_SIZE);
    CHECK_STR(symbols_fixture_name(fixture,
                                   map(fixture, "/anon_hugepage (deleted)", 4 * HUGE_SIZE, HUGE_SIZE, 0),
                                   4 * HUGE_SIZE),
              "hot");
    CHECK_STR(symbols_fixture_name(fixture, map(fixture, "//anon", 5 * HUGE_SIZE, 4096, 0), 5 * HUGE_SIZE),
              "?");
    CHECK_STR(
        symbols_fixture_name(fixture, map(fixture, "//anon", 7 * HUGE_SIZE, HUGE_SIZE, 0), 7 * HUGE_SIZE),
        "?");
    pc_symbolizer_fork(fixture->symbolizer, FIXTURE_PID, FIXTURE_PID + 1);
    pc_symbolizer_exec(fixture->symbolizer, FIXTURE_PID);
    CHECK_STR(
        symbols_fixture_name(fixture, map(fixture, "//anon", 4 * HUGE_SIZE, 2 * HUGE_SIZE, 0), 4 * HUGE_SIZE),
        "?");
    pc_symbolizer_fork(fixture->symbolizer, FIXTURE_PID + 1, FIXTURE_PID);
    CHECK_STR(
        symbols_fixture_name(fixture, map(fixture, "//anon", 4 * HUGE_SIZE, 2 * HUGE_SIZE, 0), 4 * HUGE_SIZE),
        "hot");
    symbols_fixture_destroy(fixture);
}

static void test_huge_pages_between_two_pieces_of_a_program(void) {
    struct symbols_fixture *fixture = fixture_with_program();
    map(fixture, "/app", 3 * HUGE_SIZE, HUGE_SIZE, HUGE_SIZE);
    const uint32_t anonymous = map(fixture, "//anon", 4 * HUGE_SIZE, HUGE_SIZE, 0);
    CHECK_STR(symbols_fixture_name(fixture, anonymous, 4 * HUGE_SIZE), "?");
    map(fixture, "/app", 5 * HUGE_SIZE, 4096, 3 * HUGE_SIZE);
    CHECK_STR(symbols_fixture_name(fixture, anonymous, 4 * HUGE_SIZE), "hot");
    symbols_fixture_destroy(fixture);
}

static void test_huge_pages_at_the_end_of_a_programs_code(void) {
    symbols_fixture_write(
        "symfs/app", test_elf((struct test_elf){.symtab = TEST_SYMBOLS(TEST_FUNCTION("last", 0x800, 8))}));
    struct symbols_fixture *fixture = symbols_fixture_create();
    map(fixture, "/app", 4 * HUGE_SIZE - 0x800, 0x800, TEST_TEXT_OFFSET);
    CHECK_STR(
        symbols_fixture_name(fixture, map(fixture, "//anon", 4 * HUGE_SIZE, HUGE_SIZE, 0), 4 * HUGE_SIZE),
        "last");
    map(fixture, "/app", 8 * HUGE_SIZE - TEST_TEXT_BYTES, TEST_TEXT_BYTES, TEST_TEXT_OFFSET);
    const uint32_t generated = map(fixture, "//anon", 8 * HUGE_SIZE, HUGE_SIZE, 0);
    symbols_fixture_name(fixture, generated, 8 * HUGE_SIZE);
    CHECK_INT(fixture->frame.mapping, generated);
    symbols_fixture_destroy(fixture);
}

PC_TEST_MAIN(TEST(test_a_return_address_is_named_after_its_call),
             TEST(test_a_stub_may_have_only_the_function_at_a_return_address),
             TEST(test_huge_pages_over_a_program), TEST(test_huge_pages_between_two_pieces_of_a_program),
             TEST(test_huge_pages_at_the_end_of_a_programs_code))
