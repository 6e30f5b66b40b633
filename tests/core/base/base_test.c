#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/sort.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "tests/support/test.h"

static void test_the_budget_holds_and_everything_is_returned(void) {
    struct pc_context ctx;
    pc_context_init(&ctx,
                    &(struct pc_options){.size = sizeof(struct pc_options), .max_memory_bytes = 20 << 20});
    struct pc_arena arena = {.ctx = &ctx};
    pc_u32_vec numbers = {0};
    while (PC_VEC_PUSH(&arena, &numbers, (uint32_t)numbers.count)) {
    }
    CHECK_INT(atomic_load(&ctx.status), PC_E_LIMIT);
    CHECK_CONTAINS(ctx.error, "--max-memory");
    size_t intact = 0;
    while (intact < numbers.count && numbers.at[intact] == intact)
        intact++;
    CHECK(intact == numbers.count && intact > 2000000 && intact * 4 <= 20 << 20);
    CHECK(!pc_arena_array(&arena, SIZE_MAX / 2, 4));
    pc_arena_release(&arena);
    CHECK_INT(atomic_load(&ctx.used_bytes), 0);
}

static void test_tables_find_what_was_put(void) {
    struct pc_arena *arena = pc_test_arena();
    struct pc_map map = {0};
    struct pc_strings strings = {0};
    unsigned wrong = 0;
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t i = 1; i <= 5000; i++) {
            wrong += pc_map_get(&map, (uint64_t)i << 40, i % 3) != i * pass;
            pc_map_put(arena, &map, (uint64_t)i << 40, i % 3, i);
            wrong +=
                pc_strings_intern(arena, &strings, pc_bytes_str(pc_arena_printf(arena, "%0300u", i))) != i;
        }
    }
    CHECK_INT(wrong, 0);
    CHECK_INT(pc_strings_find(arena, &strings, pc_bytes_str("absent")), 0);
}

static void test_sorting_is_stable(void) {
    uint64_t seed = 1;
    struct pc_keyed items[300];
    for (size_t count = 0; count < PC_COUNT(items); count += 7) {
        for (size_t i = 0; i < count; i++)
            items[i] = (struct pc_keyed){pc_test_random(&seed) % 20, i};
        bool sorted = pc_sort_keyed(pc_test_arena(), items, count);
        for (size_t i = 1; i < count; i++)
            sorted &= items[i - 1].key < items[i].key ||
                      (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value);
        CHECK(sorted);
    }
}

static void test_untrusted_text_stays_text(void) {
    static const struct {
        const char *input, *printable, *json;
    } cases[] = {
        {"caf\xc3\xa9", "caf\xc3\xa9", "\"caf\xc3\xa9\""},
        {"\x1b[2J\n", "\\x1b[2J\\x0a", "\"\\u001b[2J\\u000a\""},
        {"\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\""},
        {"</script>\"\\", "</script>\"\\", "\"\\u003c/script>\\\"\\\\\""},
        {"\xc0\x80", "\\xc0\\x80", "\"\uFFFD\uFFFD\""},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\"\uFFFD\uFFFD\uFFFD\""},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_buffer printable = {.arena = pc_test_arena()}, json = printable;
        pc_text_printable(&printable, pc_bytes_str(cases[i].input));
        pc_json_string(&(struct pc_json){.out = &json}, NULL, cases[i].input);
        CHECK_STR(pc_buffer_cstr(&printable), cases[i].printable);
        CHECK_STR(pc_buffer_cstr(&json), cases[i].json);
    }
}

static void test_numbers(void) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    pc_buffer_int(&out, INT64_MIN);
    pc_buffer_fixed(&out, -0.9996, 3);
    pc_buffer_fixed(&out, -0.0004, 3);
    CHECK_STR(pc_buffer_cstr(&out), "-9223372036854775808-1.0000.000");
    uint64_t value = 0;
    CHECK(pc_text_number(pc_bytes_str("18446744073709551615"), 10, &value) && value == UINT64_MAX);
    CHECK(!pc_text_number(pc_bytes_str("18446744073709551616"), 10, &value));
    CHECK(!pc_text_number(pc_bytes_str("1f"), 10, &value));
}

static void test_a_path_cannot_leave_its_root(void) {
    CHECK_STR(pc_path_under(pc_test_arena(), "root", pc_bytes_str("/a/../../../etc/./x//y")), "root/etc/x/y");
    CHECK_STR(pc_path_under(pc_test_arena(), "../root", pc_bytes_str("..")), "../root");
}

PC_TEST_MAIN(TEST(test_the_budget_holds_and_everything_is_returned), TEST(test_tables_find_what_was_put),
             TEST(test_sorting_is_stable), TEST(test_untrusted_text_stays_text), TEST(test_numbers),
             TEST(test_a_path_cannot_leave_its_root))
