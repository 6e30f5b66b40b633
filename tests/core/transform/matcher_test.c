#include "core/transform/matcher.h"
#include "tests/support/test.h"

/** Shows the case in the message of a failed check. */
static const char *outcome(const char *pattern, const char *name, bool matches) {
    return pc_arena_printf(pc_test_arena(), "%s %s %s", pattern, matches ? "matches" : "misses", name);
}

/** Each case is a pattern, a name that it matches and one that it does not. */
static void check_cases(const char *const cases[][3], size_t count, bool whole) {
    for (size_t i = 0; i < count; i++) {
        struct pc_matcher *matcher = pc_matcher_from_option(pc_test_arena(), "--focus", cases[i][0], whole);
        CHECK_STR(pc_test_arena()->ctx->error, "");
        REQUIRE(matcher);
        for (size_t k = 1; k <= 2; k++)
            CHECK_STR(
                outcome(cases[i][0], cases[i][k], pc_matcher_matches(matcher, pc_bytes_str(cases[i][k]))),
                outcome(cases[i][0], cases[i][k], k == 1));
    }
}

static void test_the_syntax_of_pprof_and_simpleperf(void) {
    static const char *const cases[][3] = {
        {"^[\\w\\-.]+$", "a-b.c", "a,b"},
        {"^[\\w-.]+$", "a-b.c", "a,b"},
        {"(?i)draw", "onDRAW", "drew"},
        {"[\\[\\]w]", "w", "x"},
        {"^[^\\]]+$", "a\\b", "a]"},
        {"^[\\][]$", "[", "\\"},
        {"^(?!java\\.)\\w+\\.", "app.Main", "java.lang"},
        {"^a.+?c$", "abc", "ac"},
        {"vector\\<int\\>::", "std::vector<int>::at", "vector<long>::at"},
        {"\\Qa++)\\E", "a++)", "a)"},
        {"caf\\u00e9|\\p{Han}", "caf\xc3\xa9", "cafe"},
        {"(?P<name>a)\\z", "ba", "ab"},
    };
    check_cases(cases, PC_COUNT(cases), false);
}

static void test_the_syntax_of_grep(void) {
    static const char *const cases[][3] = {
        {"\\<draw\\>", "ui::draw()", "redraw"},
        {"\\`main\\'", "main", "domain"},
        {"^[[:alpha:]_]+[[:digit:]]$", "a_1", "a_b"},
        {"^[]a]$", "]", "b"},
        {"a[/\\]b[cd]", "a\\bc", "a]bc"},
        {"^[^\\]*$", "a]", "a\\b"},
        {"^ab{,2}c", "ac", "abbbc"},
        {"^a++a$", "aa", "a"},
        {"^xa**+$", "x", "xb"},
        {"int)", "f(int)", "f(int, int*)"},
        {"[[.-.][=x=]]", "a-b", "a.b="},
        {"^[.a.]$", ".", "b"},
        {"(a)\\1", "aa", "ab"},
        {"^a.b$", "a\nb", "a\nb\n"},
    };
    check_cases(cases, PC_COUNT(cases), false);
}

static void test_whole_names_and_bytes_that_are_not_utf8(void) {
    static const char *const cases[][3] = {
        {"main|main2", "main2", "main23"}, {"pool-.*", "pool-\xe4\xb8", "my-pool-1"},
        {".", "\xe4\xb8\xad", "\xe4\xb8"}, {"caf\xe9", "caf\xe9", "caf\xe8"},
        {"\\w*", "", "\xc3\xa9"},
    };
    check_cases(cases, PC_COUNT(cases), true);
}

static struct pc_bytes letters(size_t count) {
    struct pc_buffer name = {.arena = pc_test_arena()};
    pc_buffer_fill(&name, 'a', count);
    pc_buffer_char(&name, '!');
    return pc_buffer_view(&name);
}

static void test_a_match_limit_is_an_error(void) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_matcher *matcher = pc_matcher_from_option(&arena, "--ignore", "^(a+)+$", false);
    REQUIRE(matcher);
    CHECK(!pc_matcher_matches(matcher, letters(40)));
    CHECK_INT(atomic_load(&ctx.status), PC_E_LIMIT);
    CHECK_CONTAINS(ctx.error, "--ignore: the pattern '^(a+)+$' takes too much work on the name 'aaa");
    pc_arena_release(&arena);
    CHECK_INT(atomic_load(&ctx.used_bytes), 0);
}

static void test_a_pattern_from_an_input_has_one_allowance_for_all_names(void) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_arena arena = {.ctx = &ctx};
    CHECK(!pc_matcher_from_input(&arena, pc_bytes_str("a(")) && pc_ok(&ctx));
    struct pc_matcher *matcher = pc_matcher_from_input(&arena, pc_bytes_str("malloc|(a+)+"));
    REQUIRE(matcher);
    CHECK(pc_matcher_matches(matcher, pc_bytes_str("malloc")));
    CHECK(!pc_matcher_matches(matcher, pc_bytes_str("malloc2")));
    int names = 0; // Each takes some 2^16 steps or more, which is far below the limit for one name.
    for (; names < 1000 && pc_ok(&ctx); names++)
        pc_matcher_matches(matcher, letters(16));
    CHECK(names > 10 && names < 1000);
    CHECK_INT(atomic_load(&ctx.status), PC_E_LIMIT);
    pc_arena_release(&arena);
}

static void test_backtracking_takes_its_memory_from_the_budget(void) {
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = 1 << 20});
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_matcher *matcher = pc_matcher_from_option(&arena, "--focus", "^(a|b)*!", false);
    REQUIRE(matcher);
    CHECK(pc_matcher_matches(matcher, letters(100)));
    CHECK(!pc_matcher_matches(matcher, letters(50000)));
    CHECK_CONTAINS(ctx.error, "memory");
    pc_arena_release(&arena);
}

PC_TEST_MAIN(TEST(test_the_syntax_of_pprof_and_simpleperf), TEST(test_the_syntax_of_grep),
             TEST(test_whole_names_and_bytes_that_are_not_utf8), TEST(test_a_match_limit_is_an_error),
             TEST(test_a_pattern_from_an_input_has_one_allowance_for_all_names),
             TEST(test_backtracking_takes_its_memory_from_the_budget))
