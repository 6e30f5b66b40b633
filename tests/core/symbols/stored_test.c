#include "tests/support/symbols_rig.h"

static struct pc_stored_file *store(struct symbols_rig *rig, const char *path, struct pc_symbol symbol) {
    pc_recording_edit(&rig->recording);
    struct pc_stored_file *file = pc_recording_file(&rig->recording, pc_bytes_str(path));
    REQUIRE(file && PC_VEC_PUSH(&rig->recording.arena, &file->symbols, symbol));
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
        {PC_SYMBOLS_BY_ADDRESS, 0, RIG_START + 0x10, "f"},
        {PC_SYMBOLS_BY_EXACT_ADDRESS, 0, RIG_START + 0x10, "?"},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct symbols_rig *rig = symbols_rig_create();
        struct pc_stored_file *file = store(rig, "/x.so", (struct pc_symbol){rows[i].address, 8, "f"});
        file->rule = rows[i].rule;
        file->bias = rows[i].bias;
        uint32_t mapping = symbols_rig_map(rig, "/x.so", NULL);
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0xf), "?");
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x10), "f");
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x11), rows[i].one_further);
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x18), "?");
        symbols_rig_destroy(rig);
    }
}

static void test_habits_settle_aliases_and_sizes(void) {
    for (int habit = 0; habit < 2; habit++) {
        struct symbols_rig *rig = symbols_rig_create();
        rig->recording.habits = (struct pc_habits){
            .first_stored_alias_wins = habit, .sizeless_symbols_extend = habit, .linker_prefix = habit};
        store(rig, "/x.so", (struct pc_symbol){0x1100, 0, "sizeless"});
        store(rig, "/x.so", (struct pc_symbol){0x1000, 8, "first"});
        store(rig, "/x.so", (struct pc_symbol){0x1000, 8, "last"});
        store(rig, "/x.so", (struct pc_symbol){0x1010, 8, "__dl_strlen"});
        uint32_t mapping = symbols_rig_map(rig, "/x.so", NULL);
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 3), habit ? "first" : "last");
        CHECK_INT(rig->frame.symbol_offset, 3);
        CHECK_INT(rig->frame.symbol_size, 8);
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x200), habit ? "sizeless" : "?");
        CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x10), habit ? "[linker]strlen" : "__dl_strlen");
        symbols_rig_destroy(rig);
    }
}

static void test_symbols_that_arrive_after_their_mapping(void) {
    struct symbols_rig *rig = symbols_rig_create();
    uint32_t mapping = symbols_rig_map(rig, "/x.so", NULL);
    CHECK_STR(symbols_rig_name(rig, mapping, RIG_START), "?");
    store(rig, "/x.so", (struct pc_symbol){0x1000, 8, "late"});
    CHECK_STR(symbols_rig_name(rig, mapping, RIG_START), "late");
    store(rig, "/x.so", (struct pc_symbol){0x1008, 8, "later"});
    CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 8), "later");
    symbols_rig_destroy(rig);
}

static void test_a_binary_improves_on_stored_symbols(void) {
    struct symbols_rig *rig = symbols_rig_create();
    store(rig, "/x.so", (struct pc_symbol){0x1000, 0x20, "stored"});
    symbols_rig_write("symfs/x.so", test_elf((struct test_elf){
                                        .symtab = TEST_SYMBOLS(TEST_FUNCTION("alias", 0, 0x10),
                                                               TEST_FUNCTION("nearer", 0x10, 0x10),
                                                               TEST_FUNCTION("beyond", 0x20, 0x10))}));
    uint32_t mapping = symbols_rig_map(rig, "/x.so", NULL);
    CHECK_STR(symbols_rig_name(rig, mapping, RIG_START), "stored");
    CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x10), "nearer");
    CHECK_STR(symbols_rig_name(rig, mapping, RIG_START + 0x20), "beyond");
    symbols_rig_destroy(rig);
}

static void test_another_build_is_reported_even_if_all_has_a_name(void) {
    struct symbols_rig *rig = symbols_rig_create();
    store(rig, "/x.so", (struct pc_symbol){0x1000, 8, "stored"});
    symbols_rig_write("symfs/x.so", test_elf((struct test_elf){.build_id = "IJKLMNOP"}));
    CHECK_STR(symbols_rig_name(rig, symbols_rig_map(rig, "/x.so", "ABCDEFGH"), RIG_START), "stored");
    CHECK_CONTAINS(symbols_rig_report(rig), "was not used for /x.so: it has the build id 494a");
    symbols_rig_destroy(rig);
}

static void test_demangling_keeps_the_system_name(void) {
    static const char mangled[] = "_RNvC4shop4main";
    for (int off = 0; off < 2; off++) {
        struct symbols_rig *rig = symbols_rig_create();
        const struct pc_profile *profile = rig->job.profile;
        rig->ctx.options.no_demangle = off;
        store(rig, "/x.so", (struct pc_symbol){0x1000, 8, mangled});
        CHECK_STR(symbols_rig_name(rig, symbols_rig_map(rig, "/x.so", NULL), RIG_START),
                  off ? mangled : "shop::main");
        CHECK_STR(pc_profile_cstr(profile, profile->functions.at[rig->frame.function].system_name),
                  off ? "" : mangled);
        symbols_rig_destroy(rig);
    }
}

static void test_raw_keeps_what_a_demangling_recorder_left(void) {
    for (int raw = 0; raw < 2; raw++) {
        struct symbols_rig *rig = symbols_rig_create();
        rig->ctx.options.raw = raw;
        rig->recording.habits.stored_names_are_demangled = true;
        store(rig, "/x.so", (struct pc_symbol){0x1000, 8, "_RNvC1a1b"});
        CHECK_STR(symbols_rig_name(rig, symbols_rig_map(rig, "/x.so", NULL), RIG_START),
                  raw ? "_RNvC1a1b" : "a::b");
        symbols_rig_destroy(rig);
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
        struct symbols_rig *rig = symbols_rig_create();
        const struct pc_profile *profile = rig->job.profile;
        rig->ctx.options.raw = rows[i].raw;
        rig->recording.habits.script_names_hold_position = true;
        store(rig, "/app.hap", (struct pc_symbol){0x1000, 8, rows[i].stored})->kind = PC_MODULE_SCRIPT;
        CHECK_STR(symbols_rig_name(rig, symbols_rig_map(rig, "/app.hap", NULL), RIG_START), rows[i].name);
        CHECK_STR(pc_profile_cstr(profile, profile->functions.at[rig->frame.function].file), rows[i].file);
        CHECK_INT(rig->frame.line, rows[i].line);
        symbols_rig_destroy(rig);
    }
}

PC_TEST_MAIN(TEST(test_each_rule), TEST(test_habits_settle_aliases_and_sizes),
             TEST(test_symbols_that_arrive_after_their_mapping),
             TEST(test_a_binary_improves_on_stored_symbols),
             TEST(test_another_build_is_reported_even_if_all_has_a_name),
             TEST(test_demangling_keeps_the_system_name),
             TEST(test_raw_keeps_what_a_demangling_recorder_left), TEST(test_script_positions))
