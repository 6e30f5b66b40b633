// Breakpad symbol files: real ones, as people save them, and damaged.
#include "core/symbols/breakpad/breakpad.h"

#include "tests/support/test.h"

#include <inttypes.h>

#define MODULE "MODULE Linux x86_64 E4B66F5AFA2063163A84213C82CCEAEB0 a b.so\n"
#define NAMES MODULE "FILE 7 /src/a b.c\nINLINE_ORIGIN 3 inner(int, int)\nINLINE_ORIGIN 4 middle\n"

/** "function [start+size]: frames", and the first damaged line. */
static const char *look_up(struct pc_bytes text, uint64_t address) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_breakpad *breakpad = pc_breakpad_create(&ctx, pc_byte_range_of(text));
    if (!breakpad)
        return "no symbol file";
    struct pc_buffer out = {.arena = pc_test_arena()};
    const char *name = NULL;
    uint64_t start = 0;
    uint64_t size = 0;
    if (pc_breakpad_function(breakpad, address, &name, &start, &size))
        pc_buffer_printf(&out, "%s [%" PRIx64 "+%" PRIx64 "]", name, start, size);
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    size_t count = pc_breakpad_frames(breakpad, address, frames);
    for (size_t i = 0; i < count; i++)
        pc_buffer_printf(&out, "%s %s %s:%u", i ? " <" : ":", frames[i].function ? frames[i].function : "?",
                         frames[i].file ? frames[i].file : "?", frames[i].line);
    if (pc_breakpad_damaged_line(breakpad))
        pc_buffer_printf(&out, "!%" PRIu64, pc_breakpad_damaged_line(breakpad));
    pc_breakpad_destroy(breakpad);
    CHECK(pc_ok(&ctx) && ctx.used_bytes == 0);
    return pc_buffer_cstr(&out);
}

static struct pc_bytes seed(const char *name) {
    return pc_test_read(
        pc_test_source_path(pc_arena_printf(pc_test_arena(), "fuzz/seeds/breakpad/%s", name)));
}

/** The frames are those that llvm-symbolizer gave for the library. */
static void test_real_files_however_they_were_saved(void) {
    const char *wanted =
        "shapes::Box::volume() const [620+42]: shapes::checked(int) /source/include/shapes.hpp:9 < "
        "shapes::Box::side() const /source/include/shapes.hpp:24 < "
        "shapes::Box::volume() const /source/include/shapes.hpp:28";
    struct pc_bytes text = seed("inlined-calls");
    CHECK_STR(look_up(text, 0x62c), wanted);
    CHECK_STR(look_up(pc_bytes_first(text, text.size - 1), 0x62c), wanted);
    struct pc_buffer on_windows = {.arena = pc_test_arena()};
    pc_buffer_str(&on_windows, "\xef\xbb\xbf");
    for (size_t i = 0; i < text.size; i++) {
        pc_buffer_str(&on_windows, text.data[i] == '\n' ? "\r" : "");
        pc_buffer_add(&on_windows, text.data + i, 1);
    }
    CHECK_STR(look_up(pc_buffer_view(&on_windows), 0x62c), wanted);
    bool is_whole = false;
    CHECK_INT(strlen(pc_breakpad_build_id(pc_test_arena(), pc_buffer_view(&on_windows), &is_whole)), 40);

    CHECK_STR(look_up(seed("public-symbols"), 0x62c), "shapes::Box::volume() const [620+42]");
    CHECK_STR(look_up(seed("public-symbols"), 0x680), ""); // In a static function after that.
}

static void test_build_ids(void) {
    bool is_whole = false;
    struct pc_arena *arena = pc_test_arena();
    CHECK_STR(pc_breakpad_build_id(arena, seed("public-symbols"), &is_whole),
              "5a6fb6e420fa16633a84213c82cceaeb08dcceb2");
    CHECK(is_whole);
    CHECK_STR(pc_breakpad_build_id(arena, pc_bytes_str(MODULE "INFO GENERATOR x\n"), &is_whole),
              "5a6fb6e420fa16633a84213c82cceaeb");
    CHECK(!is_whole);
    CHECK(!pc_breakpad_build_id(arena, pc_bytes_str("MODULE Linux x86_64 E4B6 a.so\n"), &is_whole));
    CHECK(!pc_breakpad_build_id(arena, pc_bytes_str("00001000 T main\n"), &is_whole));
}

static void test_records(void) {
    static const struct {
        const char *text, *at_0x14;
    } rows[] = {
#define ROW(text_, at_0x14_) {.text = (text_), .at_0x14 = (at_0x14_)}
        ROW(NAMES "FUNC m 10 8 0 f\n14 4 2 7\n10 4 1 7\n", "f [10+8]: f /src/a b.c:2"),
        ROW(NAMES "FUNC 10 8 0 f\nINLINE 1 30 7 3 14 1\nINLINE 0 20 7 4 10 1 14 2\n10 8 5 7\n",
            "f [10+8]: inner(int, int) /src/a b.c:5 < middle /src/a b.c:30 < f /src/a b.c:20"),
        ROW(NAMES "FUNC 10 8 0 f\nINLINE 0 20 -1 9 0 99\n10 4 5 7\n", "f [10+8]: ? ?:0 < f ?:20"),
        ROW(NAMES "LATER_RECORD 1\n\nFUNC 10 8 0 <name omitted>\n10 8 5 7\n", ": ? /src/a b.c:5"),
        ROW(MODULE "PUBLIC 10 0 p\nFUNC 10 8 0 f\n", "f [10+8]"),
        ROW(MODULE "PUBLIC m 10 0 p\nFUNC 20 8 0 f\n", "p [10+10]"),
        ROW(MODULE "PUBLIC 8 0 p\nFUNC 10 2 0 f\nFUNC 20 2 0 g\n", ""),
        ROW("MODULE Linux arm 0 a.so\nPUBLIC 15 0 thumb\nPUBLIC 21 0 next\n", "thumb [14+c]"),
        /* Damage. */
        ROW(NAMES "FUNC 10 8 0 f\nINLINE 0 20 7 4 14\n10 8 5 7\n", "f [10+8]!6"),
        ROW(NAMES "FUNC 10 8 0 f\n10 8 5 7\nFUNC 2x 8 0 g\n14 1 9 7\n", "f [10+8]: f /src/a b.c:5!7"),
        ROW(NAMES "FUNC 10 8 0 f\n10 8 5 7", "f [10+8]!6"),
        ROW(MODULE "FUNC 10 8 0 cut_sho", "!2"),
        ROW(MODULE MODULE "FUNC 10 8 0 of_another\n", "!2"),
        ROW("FUNC 10 8 0 f\n", "no symbol file"),
#undef ROW
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++)
        CHECK_STR(look_up(pc_bytes_str(rows[i].text), 0x14), rows[i].at_0x14);
}

static void test_a_file_that_is_too_large_is_left_out_without_failing(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_buffer_str(&text, NAMES "FUNC 0 ffffff 0 f\n");
    for (unsigned i = 0; i < 400000; i++)
        pc_buffer_str(&text, "1 1 1 7\n");
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = 16 << 20});
    CHECK(!pc_breakpad_create(&ctx, pc_byte_range_of(pc_buffer_view(&text))));
    CHECK(pc_ok(&ctx) && ctx.went_without == PC_WITHOUT_TOO_LARGE && ctx.used_bytes == 0);
}

PC_TEST_MAIN(TEST(test_real_files_however_they_were_saved), TEST(test_build_ids), TEST(test_records),
             TEST(test_a_file_that_is_too_large_is_left_out_without_failing))
