#include "tests/support/transform_fixture.h"

#define KEY "entry|entry|1.0.0|src/main/ets/a/b.ts"
#define SOURCE "entry/src/main/ets/pages/Till.ets"

/* Counted from 1, the compiled places 1:1, 1:21 and 2:5 come from 2:3, 7:3 and 13:1. From 2:9 on the compiler
 * made the code up, line 3 has none, and 4:1 comes from 31:1. */
static const char maps[] =
    "{\"" KEY "\": {\"version\": 3, \"sources\": [\"" SOURCE "\"], \"names\": [[]],\n"
    "  \"mappings\": \"AACE,oBAKAA;IAMF,I;;AAkBA\", \"entry-package-info\": \"entry|1.0.0\"}}";

static const char cache[] =
    "{\"" SOURCE "\": {\n"
    "   \"IdentifierCache\": {\"#pay:1:9\": \"g\", \"pay#round:6:8\": \"g\", \"pay#rate\": \"g\", \"#cb\": "
    "\"h\"},\n"
    "   \"MemberMethodCache\": {\"#total:12:14\": \"q\"}, \"obfName\": \"entry/src/main/ets/a/b.ets\"},\n"
    " \"compileSdkVersion\": \"5.0.0\", \"entryPackageInfo\": \"entry|1.0.0\",\n"
    " \"PropertyCache\": {\"onPress\": \"t\"}, \"FileNameCache\": {\"pages\": \"a\", \"Till\": \"b\"}}";

static const char *file_of(const char *name, const char *text) {
    const char *path = pc_test_scratch_path(name);
    pc_test_write(path, pc_bytes_str(text));
    return path;
}

static void check_cases(struct pc_options options, const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++)
        CHECK_STR(transform_fixture_stack((struct transform_fixture){.options = options}, cases[i][0]),
                  cases[i][1] ? cases[i][1] : cases[i][0]);
}

static void test_both_files(void) {
    static const char *const cases[][2] = {
        {"g:[url:" KEY ":1:20]", "pay:[url:" SOURCE ":2:3]"},
        {"g:[url:" KEY ":1:21]", "round:[url:" SOURCE ":7:3]"},
        {"g:[url:" KEY ":1:0]", "pay|round:[url:" SOURCE ":0:0]"},
        {"q:[url:" KEY ":2:1]", "#total:[url:" SOURCE ":13:1]"},
        {"q:[url:" KEY ":2:9]", "#total:[url:" SOURCE ":0:0]"},
        {"t:[url:" KEY ":4:0]", "onPress:[url:" SOURCE ":31:0]"},
        {"h:[url:" KEY ":4:7]", "cb:[url:" SOURCE ":31:1]"},
        {"anonymous:[url:" KEY ":3:1]", "anonymous:[url:" SOURCE ":0:0]"},
        {"t:[url:system/stateMgmt.js:1:1]", NULL},
        {"t", NULL},
    };
    check_cases((struct pc_options){.source_maps = LIST(file_of("maps", maps)),
                                    .name_caches = LIST(file_of("cache", cache))},
                cases, PC_COUNT(cases));
}

static void test_a_name_cache_alone_uses_no_compiled_line(void) {
    static const char *const cases[][2] = {
        {"g:[url:" KEY ":7:1]", "pay|round:[url:" SOURCE ":0:0]"},
        {"t:[url:" KEY "]", "onPress:[url:" SOURCE ":0:0]"},
        {"q:[url:" SOURCE ":13:1]", "#total:[url:" SOURCE ":13:1]"},
        {"q:[url:feature|feature|1.0.0|src/main/ets/a/b.ts:1:1]", NULL},
        {"q:[url:entry|library|2.0.0|src/main/ets/a/b.ts:1:1]", NULL},
    };
    check_cases((struct pc_options){.name_caches = LIST(file_of("cache", cache))}, cases, PC_COUNT(cases));
}

static const char *refusal(struct pc_options options) {
    struct transform_fixture fixture = {.options = options};
    REQUIRE(!transform_fixture_start(&fixture));
    return pc_arena_printf(pc_test_arena(), "%s", fixture.ctx.error);
}

static void test_wrong_files(void) {
    CHECK_CONTAINS(refusal((struct pc_options){.source_maps = LIST(file_of("cache", cache))}),
                   "cache is no sourceMaps.map");
    CHECK_CONTAINS(refusal((struct pc_options){.name_caches = LIST(file_of("maps", maps))}),
                   "maps is no nameCache.json");
    CHECK_CONTAINS(refusal((struct pc_options){.name_caches = LIST(file_of("cut", "{\"a\": {"))}),
                   "the JSON ends too early");

    struct transform_fixture fixture = {
        .options = {.source_maps =
                        LIST(file_of("bad", "{\"f\": {\"sources\": [\"s\"], \"mappings\": \"ACAA\"}}")),
                    .name_caches = LIST(file_of("cache", cache))}};
    transform_fixture_run(&fixture, "e 1/1 t 1 1: main");
    CHECK_CONTAINS(fixture.notes, "--source-map maps no file that was sampled");
    CHECK_CONTAINS(fixture.notes, "--name-cache has no file that was sampled");
    transform_fixture_run(&fixture, "e 1/1 t 1 1: a:[url:f:1:1]");
    CHECK_CONTAINS(fixture.ctx.error, "bad: the mappings at offset 37 are damaged");
}

PC_TEST_MAIN(TEST(test_both_files), TEST(test_a_name_cache_alone_uses_no_compiled_line),
             TEST(test_wrong_files))
