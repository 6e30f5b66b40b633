#include "core/synthesize/ranges.h"
#include "tests/support/test.h"

enum { ADDRESSES = 200, STEPS = 3000 };

static void check_against(const struct pc_span_pool *pool, uint32_t set, const uint32_t *values) {
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        uint64_t start = address;
        uint64_t end = address;
        while (start > 0 && values[start - 1] == values[address])
            start--;
        while (end < ADDRESSES && values[end] == values[address])
            end++;
        if (end == ADDRESSES && !values[address])
            end = UINT64_MAX;
        struct pc_span span = pc_spans_find(pool, set, address);
        REQUIRE(span.value == values[address] && span.start == start && span.end == end);
    }
}

static void test_sets_agree_with_arrays_and_reuse_their_nodes(void) {
    struct pc_span_pool pool = {.arena = pc_test_arena()};
    uint32_t sets[2] = {0};
    uint32_t values[2][ADDRESSES] = {{0}};
    uint64_t seed = 1;
    for (uint32_t step = 1; step <= STEPS; step++) {
        uint64_t start = pc_test_random(&seed) % ADDRESSES;
        uint64_t length = 1 + pc_test_random(&seed) % (step % 16 ? 4 : 60);
        struct pc_span span = {start, PC_MIN(start + length, ADDRESSES), step};
        pc_spans_put(&pool, &sets[step % 2], span);
        for (uint64_t address = span.start; address < span.end; address++)
            values[step % 2][address] = step;
        check_against(&pool, sets[step % 2], values[step % 2]);
    }
    CHECK(pool.nodes.count <= 2 * ADDRESSES + 1);
}

PC_TEST_MAIN(TEST(test_sets_agree_with_arrays_and_reuse_their_nodes))
