#include "core/io/lines.h"
#include "tests/support/test.h"

#define TEXT(literal) \
    { .data = (const uint8_t *)(literal), .size = sizeof(literal) - 1 }

/** The lines, each followed by `|`; or the error. */
static const char *lines_of(struct pc_bytes text) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_buffer out = {.arena = pc_test_arena()};
    struct pc_line_reader reader;
    bool is_open = pc_line_reader_open(
        &reader, &ctx, &(struct pc_input){.kind = PC_INPUT_MEMORY, .name = "f", .memory = text});
    for (struct pc_bytes line; is_open && pc_line_reader_next(&reader, &line); pc_buffer_char(&out, '|'))
        pc_buffer_bytes(&out, line);
    pc_line_reader_close(&reader);
    return pc_ok(&ctx) ? pc_buffer_cstr(&out) : pc_arena_printf(out.arena, "%s", ctx.error);
}

static void test_each_way_of_saving_gives_the_same_lines(void) {
    static const struct pc_bytes texts[] = {
        TEXT("a\n\n\xf0\x9f\x94\xa5\n"),
        TEXT("a \t\r\n\r\n\xf0\x9f\x94\xa5"),
        TEXT("a\r\r\xf0\x9f\x94\xa5\r"),
        TEXT("\xef\xbb\xbf"
             "a\n\n\xef\xbb\xbf\xf0\x9f\x94\xa5\n"),
        TEXT("\xff\xfe"
             "a\0\r\0\n\0\r\0\n\0\x3d\xd8\x25\xdd"),
        TEXT("\xfe\xff\0a\0\n\0\n\xd8\x3d\xdd\x25\0\n"),
    };
    for (size_t i = 0; i < PC_COUNT(texts); i++)
        CHECK_STR(lines_of(texts[i]), "a||\xf0\x9f\x94\xa5|");
}

static void test_broken_utf16(void) {
    CHECK_STR(lines_of((struct pc_bytes)TEXT("\xff\xfe\x3d\xd8x\0\n\0")), "\xef\xbf\xbdx|");
    CHECK_CONTAINS(lines_of((struct pc_bytes)TEXT("\xff\xfex\0\n\0y")),
                   "f: offset 2: the text ends within a character");
}

static void test_a_line_may_be_longer_than_the_window(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_buffer_str(&text, "\xff\xfe");
    for (size_t i = 0; i < 200000; i++) // Some pairs of surrogates lie across the ends of windows.
        pc_buffer_add(&text, "\x3d\xd8\x25\xddx\0", 6);
    const char *lines = lines_of(pc_buffer_view(&text));
    CHECK_INT(strlen(lines), 5 * 200000 + 1);
    CHECK(!strstr(lines, "\xef\xbf\xbd"));
}

PC_TEST_MAIN(TEST(test_each_way_of_saving_gives_the_same_lines), TEST(test_broken_utf16),
             TEST(test_a_line_may_be_longer_than_the_window))
