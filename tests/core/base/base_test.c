#include "core/base/sort.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/gzip.h"
#include "core/io/gzip_writer.h"
#include "core/io/json.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdio.h>

static void test_the_budget_holds_and_everything_is_returned(void) {
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = 20 << 20});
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

/** Each seed puts other runs of entries across the end of the table, which growing in place has to undo. */
static void test_tables_lose_nothing_as_they_grow(void) {
    struct pc_arena *arena = pc_test_arena();
    uint64_t random = 1;
    unsigned lost = 0;
    for (int round = 0; round < 300; round++) {
        struct pc_index index = {0};
        struct pc_map map = {0};
        uint64_t keys[200];
        for (uint32_t id = 1; id < PC_COUNT(keys); id++) {
            keys[id] = pc_test_random(&random) | (id % 2 ? 0x3c : 0);
            pc_index_add(arena, &index, keys[id], id);
            pc_map_put(arena, &map, keys[id], 0, id);
        }
        for (uint32_t id = 1; id < PC_COUNT(keys); id++) {
            struct pc_probe probe = pc_index_probe(&index, keys[id]);
            lost += pc_probe_next(&probe) != id || pc_map_get(&map, keys[id], 0) != id;
        }
    }
    CHECK_INT(lost, 0);
}

static void test_numbers_are_written_as_printf_does(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    uint64_t random = 1;
    unsigned wrong = 0;
    for (uint64_t i = 0; i < 30000; i++) {
        const uint64_t value = i < 10000 ? i * 10001 : pc_test_random(&random) * (UINT64_MAX / 3) >> i % 64;
        char expected[48];
        (void)snprintf(expected, sizeof expected, "%" PRIu64 " 0.%09u", value, (unsigned)i);
        text.size = 0;
        pc_buffer_uint(&text, value);
        pc_buffer_char(&text, ' ');
        pc_buffer_fixed(&text, (double)i / 1e9, 9);
        wrong += !pc_bytes_is(pc_buffer_view(&text), expected);
    }
    CHECK_INT(wrong, 0);
}

static void check_stable_sort(bool (*sort)(struct pc_arena *arena, struct pc_keyed *items, size_t count)) {
    uint64_t seed = 1;
    struct pc_keyed items[1000];
    for (size_t count = 0; count < PC_COUNT(items); count += 7) {
        for (size_t i = 0; i < count; i++)
            items[i] = (struct pc_keyed){pc_test_random(&seed) % 20 << pc_test_random(&seed) % 5 * 15, i};
        bool sorted = sort(pc_test_arena(), items, count);
        for (size_t i = 1; i < count; i++)
            sorted &= items[i - 1].key < items[i].key ||
                      (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value);
        CHECK(sorted);
    }
}

static void test_sorting_is_stable(void) {
    check_stable_sort(pc_sort_keyed);
    check_stable_sort(pc_radix_sort_keyed);
}

static void test_an_arena_gives_back_only_what_is_before_the_mark(void) {
    enum { ITEMS = 300, ITEM_BYTES = 40000 };
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = 64 << 20});
    struct pc_arena arena = {.ctx = &ctx};
    uint8_t *items[ITEMS];
    struct pc_block *marks[ITEMS];
    for (size_t i = 0; i < ITEMS; i++) {
        items[i] = pc_arena_take(&arena, i % 7 ? 1 : 2, ITEM_BYTES);
        REQUIRE(items[i]);
        memset(items[i], (uint8_t)i, ITEM_BYTES);
        marks[i] = pc_arena_mark(&arena);
    }
    for (size_t i = 0; i < ITEMS; i++) {
        CHECK(items[i][0] == (uint8_t)i && items[i][ITEM_BYTES - 1] == (uint8_t)i);
        pc_arena_give_back(&arena, marks[i]);
    }
    CHECK(ctx.used_bytes < ITEMS * ITEM_BYTES / 4);
    pc_arena_release(&arena);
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

static void append(void *out, struct pc_bytes bytes) {
    pc_buffer_bytes(out, bytes);
}

static struct pc_bytes gzipped(struct pc_bytes plain) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    struct pc_gzip_writer *writer = pc_gzip_writer_create(out.arena->ctx, append, &out);
    REQUIRE(writer);
    pc_gzip_write(writer, plain);
    pc_gzip_finish(writer);
    pc_gzip_writer_destroy(writer);
    return pc_buffer_view(&out);
}

static void test_gzip_is_whole_and_the_same_each_time(void) {
    static const size_t sizes[] = {0, 1, 16, 17, 20, 100, 70000, (1 << 20) + 3};
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * PC_COUNT(sizes); i++) {
        size_t size = sizes[i / 2];
        uint8_t *plain = pc_arena_array(pc_test_arena(), size, 1),
                *back = pc_arena_array(pc_test_arena(), size + 1, 1);
        for (size_t at = 0; at < size; at++)
            plain[at] = (uint8_t)(pc_test_random(&seed) % (i % 2 ? 256 : 12));
        struct pc_bytes packed = gzipped(pc_bytes_of(plain, size));
        for (size_t turn = 1; turn < (size > 100000 ? 2 : 30); turn++) {
            pc_arena_resize(pc_test_arena(), NULL, turn, 50000); // So that the compressor lies elsewhere.
            CHECK(pc_bytes_equal(gzipped(pc_bytes_of(plain, size)), packed));
        }
        struct pc_gzip_reader *reader = pc_gzip_reader_create(pc_test_arena());
        const char *error = NULL;
        CHECK_INT(pc_gzip_read(reader, &packed, back, size + 1, &error), size);
        CHECK(!error && pc_gzip_at_member_end(reader) && memcmp(plain, back, size) == 0);
    }
}

PC_TEST_MAIN(TEST(test_gzip_is_whole_and_the_same_each_time),
             TEST(test_the_budget_holds_and_everything_is_returned), TEST(test_tables_find_what_was_put),
             TEST(test_tables_lose_nothing_as_they_grow), TEST(test_numbers_are_written_as_printf_does),
             TEST(test_sorting_is_stable), TEST(test_an_arena_gives_back_only_what_is_before_the_mark),
             TEST(test_untrusted_text_stays_text), TEST(test_numbers),
             TEST(test_a_path_cannot_leave_its_root))
