#include "core/io/json_reader.h"
#include "tests/support/test.h"

#include <inttypes.h>

enum { MAX_DEPTH = 4 };

struct fixture {
    struct pc_context ctx;
    struct pc_bytes rest;
    size_t step; // The most bytes that one read gives.
    struct pc_source *source;
    struct pc_json_reader json;
};

static ptrdiff_t read_some(void *user, void *data, size_t size) {
    struct fixture *fixture = user;
    const struct pc_bytes part = pc_bytes_first(fixture->rest, PC_MIN(size, fixture->step));
    memcpy(data, part.data, part.size);
    fixture->rest = pc_bytes_after(fixture->rest, part.size);
    return (ptrdiff_t)part.size;
}

static void start(struct fixture *fixture, struct pc_bytes text, size_t step) {
    pc_context_init(&fixture->ctx, NULL);
    fixture->rest = text;
    fixture->step = step;
    fixture->source = pc_source_open(
        &fixture->ctx,
        &(struct pc_input){.kind = PC_INPUT_CALLBACK, .name = "a.json", .read = read_some, .user = fixture});
    REQUIRE(fixture->source);
    pc_json_reader_init(&fixture->json, fixture->source, &fixture->source->arena, MAX_DEPTH);
}

/** A letter for each token, with its text. After a fault, ! and its offset, or ? if the text is only cut. */
static const char *tokens_in_steps(struct pc_bytes text, size_t step) {
    struct fixture fixture;
    start(&fixture, text, step);
    struct pc_buffer out = {.arena = pc_test_arena()};
    while (pc_json_next(&fixture.json) != PC_JSON_END) {
        pc_buffer_char(&out, " )K{[S#TFN"[fixture.json.token]);
        pc_buffer_bytes(&out, fixture.json.text);
        pc_buffer_char(&out, ' ');
    }
    if (fixture.json.fault)
        pc_buffer_printf(&out, "%c%" PRIu64, fixture.json.is_cut ? '?' : '!', fixture.json.offset);
    CHECK(pc_json_reader_finish(&fixture.json) == !fixture.json.fault);
    pc_source_close(fixture.source);
    return pc_buffer_cstr(&out);
}

static const char *tokens(struct pc_bytes text) {
    const char *whole = tokens_in_steps(text, SIZE_MAX);
    for (size_t step = 1; step <= 9; step += 4)
        CHECK_STR(tokens_in_steps(text, step), whole);
    return whole;
}

static void test_tokens_and_faults(void) {
    static const char *const cases[][2] = {
        {" {\"a\" : [1, -0.5e+3,true ,false,null],\r\n\t\"\":{}, \"b\":[[]]} \n",
         "{ Ka [ #1 #-0.5e+3 T F N ) K { ) Kb [ [ ) ) ) "},
        {"12", "#12 "},
        {"\"longer than a word \\\"\\\\\\/\\b\\f\\n\\r\\t \xe4\xb8\xad\xff\"",
         "Slonger than a word \"\\/\b\f\n\r\t \xe4\xb8\xad\xff "},
        {"\"\\u00e9\\uD83D\\ude00\\ud83d\\u0041\\udc00\"", "S\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbd"
                                                           "A\xef\xbf\xbd "},
        {"", "?0"},
        {"[1,]", "[ #1 !3"},
        {"{\"a\":1,}", "{ Ka #1 !7"},
        {"{\"a\" 1}", "{ Ka !5"},
        {"{a:1}", "{ !1"},
        {"[1 2]", "[ #1 !3"},
        {"[1}", "[ #1 !2"},
        {"[,1]", "[ !1"},
        {"[] []", "[ ) !3"},
        {"[01]", "[ !2"},
        {"[1.]", "[ !3"},
        {"[-]", "[ !2"},
        {"[1e]", "[ !3"},
        {"[+1]", "[ !1"},
        {"[nul]", "[ !4"},
        {"\"a long line\nend\"", "!12"},
        {"\"ab\\x\"", "!3"},
        {"\"\\u12g4\"", "!1"},
        {"[[[[]]]]", "[ [ [ [ ) ) ) ) "},
        {"[[[[[]]]]]", "[ [ [ [ !4"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(tokens(pc_bytes_str(cases[i][0])), cases[i][1]);
}

static void test_a_cut_text_gives_only_tokens_of_the_whole(void) {
    const struct pc_bytes text = pc_bytes_str("{\"k\\u0041\": [123, -4.5e6, \"a\\\\\", true], \"n\": null}");
    const char *whole = tokens(text);
    for (size_t size = 0; size < text.size; size++) {
        const char *cut = tokens(pc_bytes_first(text, size)), *mark = strchr(cut, '?');
        REQUIRE(mark);
        CHECK(strncmp(cut, whole, (size_t)(mark - cut)) == 0);
        CHECK_STR(mark, pc_arena_printf(pc_test_arena(), "?%zu", size));
    }
}

static void test_skipping_and_refusing(void) {
    struct fixture fixture;
    start(&fixture, pc_bytes_str("[{\"a\": [\"]\", {}]}, 7, [8], \"x\", 9]"), 3);
    struct pc_buffer offsets = {.arena = pc_test_arena()};
    CHECK_INT(pc_json_next(&fixture.json), PC_JSON_ARRAY);
    for (; pc_json_next_item(&fixture.json); pc_json_skip(&fixture.json)) {
        pc_buffer_printf(&offsets, "%" PRIu64 " ", fixture.json.offset);
        if (fixture.json.token == PC_JSON_STRING)
            pc_json_refuse(&fixture.json, "expected no string");
    }
    CHECK_STR(pc_buffer_cstr(&offsets), "1 19 22 27 ");
    CHECK(pc_ok(&fixture.ctx) && !pc_json_reader_finish(&fixture.json));
    CHECK_CONTAINS(fixture.ctx.error, "a.json");
    CHECK_CONTAINS(fixture.ctx.error, "27");
    CHECK_CONTAINS(fixture.ctx.error, "expected no string");
    pc_source_close(fixture.source);
}

static void test_memory_does_not_follow_the_text(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (int i = 0; i < 200000; i++)
        pc_buffer_printf(&text, "%c{\"name\\t\": [%d, \"function\"]}", i ? ',' : '[', i);
    pc_buffer_char(&text, ']');
    struct fixture fixture;
    start(&fixture, pc_buffer_view(&text), SIZE_MAX);
    int64_t sum = 0, number = 0;
    while (pc_json_next(&fixture.json) != PC_JSON_END)
        sum += pc_json_number(&fixture.json, 0, &number) ? number : 0;
    CHECK_INT(sum, INT64_C(199999) * 200000 / 2);
    CHECK(atomic_load(&fixture.ctx.used_bytes) < text.size / 4);
    pc_source_close(fixture.source);
}

static const char *number(const char *text, int decimals) {
    struct fixture fixture;
    start(&fixture, pc_bytes_str(text), SIZE_MAX);
    int64_t value = 0;
    pc_json_next(&fixture.json);
    const bool fits = pc_json_number(&fixture.json, decimals, &value);
    pc_source_close(fixture.source);
    return fits ? pc_arena_printf(pc_test_arena(), "%" PRId64, value) : "none";
}

static void test_numbers(void) {
    CHECK_STR(number("1767050000123456.789", 3), "1767050000123456789");
    CHECK_STR(number("12", 3), "12000");
    CHECK_STR(number("1250", -2), "13");
    CHECK_STR(number("-2.5", 0), "-3");
    CHECK_STR(number("0.49", 0), "0");
    CHECK_STR(number("5e-1", 0), "1");
    CHECK_STR(number("9e-2", 0), "0");
    CHECK_STR(number("0.0025E+6", 0), "2500");
    CHECK_STR(number("0e99999999999999999999", 0), "0");
    CHECK_STR(number("1e99999999999999999999", 0), "none");
    CHECK_STR(number("9223372036854775807", 0), "9223372036854775807");
    CHECK_STR(number("9223372036854775807.5", 0), "none");
    CHECK_STR(number("-9223372036854775808", 0), "-9223372036854775808");
    CHECK_STR(number("18446744073709551617", 0), "none");
    CHECK_STR(number("\"1\"", 0), "none");
}

PC_TEST_MAIN(TEST(test_tokens_and_faults), TEST(test_a_cut_text_gives_only_tokens_of_the_whole),
             TEST(test_skipping_and_refusing), TEST(test_memory_does_not_follow_the_text), TEST(test_numbers))
