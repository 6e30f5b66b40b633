// The map of overlapping ranges, against a search through all of them.
#include "core/symbols/dwarf/range_map.h"

#include "tests/support/test.h"

static uint32_t winner_at(const pc_ranked_ranges *ranges, uint64_t address) {
    const struct pc_ranked_range *best = NULL;
    for (size_t i = 0; i < ranges->count; i++) {
        const struct pc_ranked_range *range = &ranges->at[i];
        if (range->start <= address && address < range->end && (!best || range->rank > best->rank))
            best = range;
    }
    return best ? best->value : 0;
}

static void test_random_ranges(void) {
    enum { ROUNDS = 500, ADDRESSES = 256 };
    uint64_t state = 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint64_t base = round % 2 ? UINT64_MAX - ADDRESSES : 0;
        pc_ranked_ranges ranges = {0};
        for (uint32_t value = 1; value <= round % 48; value++) {
            uint64_t start = pc_test_random(&state) % ADDRESSES;
            uint64_t size = 1 + pc_test_random(&state) % PC_MIN(ADDRESSES - start, 1 + round % 100);
            struct pc_ranked_range range = {.start = base + start,
                                            .end = base + start + size,
                                            .value = value,
                                            .rank = (uint32_t)(pc_test_random(&state) % 4)};
            REQUIRE(PC_VEC_PUSH(pc_test_arena(), &ranges, range));
        }
        struct pc_range_map map;
        REQUIRE(pc_range_map_init(&map, pc_test_arena(), &ranges));
        REQUIRE(map.count <= 2 * ranges.count);
        for (uint64_t offset = 0; offset <= ADDRESSES; offset++)
            REQUIRE(pc_range_map_find(&map, base + offset) == winner_at(&ranges, base + offset));
    }
}

PC_TEST_MAIN(TEST(test_random_ranges))
