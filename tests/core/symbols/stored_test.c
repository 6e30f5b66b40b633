#include "tests/support/symbols_fixture.h"

static struct pc_stored_file *store(struct symbols_fixture *fixture, const char *path,
                                    struct pc_symbol symbol) {
    pc_recording_edit(&fixture->recording);
    struct pc_stored_file *file = pc_recording_file(&fixture->recording, pc_bytes_str(path));
    REQUIRE(file && PC_VEC_PUSH(&fixture->recording.arena, &file->symbols, symbol));
    file->has_symbols = true;
    return file;
}

static void test_each_rule(void) {
    static const struct {
        enum pc_symbol_rule rule;
        uint64_t bias, address;
        const char *one_further;
    } rows[] = {
        {PC_SYMBOLS_BY_FILE_OFFSET, 0x500, TEST_TEXT_OFFSET + 0x510, "f"},
        {PC_SYMBOLS_BY_MAP_OFFSET, UINT64_MAX, 0xf, "f"},
        {PC_SYMBOLS_BY_ADDRESS, 0, FIXTURE_START + 0x10, "f"},
        {PC_SYMBOLS_BY_EXACT_ADDRESS, 0, FIXTURE_START + 0x10, "?"},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        struct pc_stored_file *file =
            store(fixture, "/x.so", (struct pc_symbol){.address = rows[i].address, .size = 8, .name = "f"});
        file->rule = rows[i].rule;
        file->bias = rows[i].bias;
        uint32_t mapping = symbols_fixture_map(fixture, "/x.so", NULL);
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0xf), "?");
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x10), "f");
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x11), rows[i].one_further);
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x18), "?");
        symbols_fixture_destroy(fixture);
    }
}

static void test_quirks_settle_aliases_and_sizes(void) {
    for (int quirk = 0; quirk < 2; quirk++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->recording.quirks = (struct pc_quirks){
            .first_stored_alias_wins = quirk, .sizeless_symbols_extend = quirk, .linker_prefix = quirk};
        store(fixture, "/x.so", (struct pc_symbol){.address = 0x1100, .size = 0, .name = "sizeless"});
        store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 8, .name = "first"});
        store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 8, .name = "last"});
        store(fixture, "/x.so", (struct pc_symbol){.address = 0x1010, .size = 8, .name = "__dl_strlen"});
        uint32_t mapping = symbols_fixture_map(fixture, "/x.so", NULL);
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 3), quirk ? "first" : "last");
        CHECK_INT(fixture->frame.symbol_offset, 3);
        CHECK_INT(fixture->frame.symbol_size, 8);
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x200), quirk ? "sizeless" : "?");
        CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x10),
                  quirk ? "[linker]strlen" : "__dl_strlen");
        symbols_fixture_destroy(fixture);
    }
}

static void test_symbols_that_arrive_after_their_mapping(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    uint32_t mapping = symbols_fixture_map(fixture, "/x.so", NULL);
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START), "?");
    store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 8, .name = "late"});
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START), "late");
    store(fixture, "/x.so", (struct pc_symbol){.address = 0x1008, .size = 8, .name = "later"});
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 8), "later");
    symbols_fixture_destroy(fixture);
}

static void test_a_binary_improves_on_stored_symbols(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 0x20, .name = "stored"});
    symbols_fixture_write("symfs/x.so", test_elf((struct test_elf){
                                            .symtab = TEST_SYMBOLS(TEST_FUNCTION("alias", 0, 0x10),
                                                                   TEST_FUNCTION("nearer", 0x10, 0x10),
                                                                   TEST_FUNCTION("beyond", 0x20, 0x10))}));
    uint32_t mapping = symbols_fixture_map(fixture, "/x.so", NULL);
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START), "stored");
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x10), "nearer");
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START + 0x20), "beyond");
    symbols_fixture_destroy(fixture);
}

static void test_another_build_is_reported_even_if_all_has_a_name(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 8, .name = "stored"});
    symbols_fixture_write("symfs/x.so", test_elf((struct test_elf){.build_id = "IJKLMNOP"}));
    CHECK_STR(symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/x.so", "ABCDEFGH"), FIXTURE_START),
              "stored");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "was not used for /x.so: it has the build id 494a");
    symbols_fixture_destroy(fixture);
}

static void test_demangling_keeps_the_system_name(void) {
    static const char mangled[] = "_RNvC4shop4main";
    for (int off = 0; off < 2; off++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        const struct pc_profile *profile = fixture->job.profile;
        fixture->options.no_demangle = off;
        store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 8, .name = mangled});
        CHECK_STR(symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/x.so", NULL), FIXTURE_START),
                  off ? mangled : "shop::main");
        CHECK_STR(pc_profile_cstr(profile, profile->functions.at[fixture->frame.function].system_name),
                  off ? "" : mangled);
        symbols_fixture_destroy(fixture);
    }
}

static void test_raw_keeps_what_a_demangling_recorder_left(void) {
    for (int raw = 0; raw < 2; raw++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->options.raw = raw;
        fixture->recording.quirks.stored_names_are_demangled = true;
        store(fixture, "/x.so", (struct pc_symbol){.address = 0x1000, .size = 8, .name = "_RNvC1a1b"});
        CHECK_STR(symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/x.so", NULL), FIXTURE_START),
                  raw ? "_RNvC1a1b" : "a::b");
        symbols_fixture_destroy(fixture);
    }
}

static void test_script_positions(void) {
    static const struct {
        const char *stored, *name, *file;
        uint32_t line;
        bool raw;
    } rows[] = {
        {"build:[url:entry/src/Index.ts:12:7]", "build", "entry/src/Index.ts", 12, false},
        {":[https://example.com:80/a.js:3:-1]", "(anonymous)", "https://example.com:80/a.js", 3, false},
        {"build:[url:Index.ts:12:7]", "build:[url:Index.ts:12:7]", "", 0, true},
        {"odd:[no position]", "odd:[no position]", "", 0, false},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        const struct pc_profile *profile = fixture->job.profile;
        fixture->options.raw = rows[i].raw;
        fixture->recording.quirks.script_names_hold_position = true;
        store(fixture, "/app.hap", (struct pc_symbol){.address = 0x1000, .size = 8, .name = rows[i].stored})
            ->kind = PC_MODULE_SCRIPT;
        CHECK_STR(
            symbols_fixture_name(fixture, symbols_fixture_map(fixture, "/app.hap", NULL), FIXTURE_START),
            rows[i].name);
        CHECK_STR(pc_profile_cstr(profile, profile->functions.at[fixture->frame.function].file),
                  rows[i].file);
        CHECK_INT(fixture->frame.line, rows[i].line);
        symbols_fixture_destroy(fixture);
    }
}

PC_TEST_MAIN(TEST(test_each_rule), TEST(test_quirks_settle_aliases_and_sizes),
             TEST(test_symbols_that_arrive_after_their_mapping),
             TEST(test_a_binary_improves_on_stored_symbols),
             TEST(test_another_build_is_reported_even_if_all_has_a_name),
             TEST(test_demangling_keeps_the_system_name),
             TEST(test_raw_keeps_what_a_demangling_recorder_left), TEST(test_script_positions))
