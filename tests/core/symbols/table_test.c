#include "core/symbols/binary/table.h"

#include "tests/support/test.h"

/** The index of the row that begins last at or before `address`, the later of equals; or `count`. */
static size_t slow_floor(const uint64_t *addresses, size_t count, uint64_t address) {
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (addresses[i] <= address && (best == count || addresses[i] >= addresses[best]))
            best = i;
    return best;
}

static void check_random_table(uint64_t *seed, size_t count, unsigned spread_shift) {
    struct pc_arena *arena = pc_test_arena();
    struct pc_table table = {0};
    uint64_t *addresses = pc_arena_array(arena, count, sizeof *addresses);
    REQUIRE(addresses);
    for (uint32_t i = 0; i < count; i++) {
        addresses[i] = pc_test_random(seed) >> spread_shift;
        REQUIRE(pc_table_add(arena, &table, (struct pc_table_row){.address = addresses[i], .value = i}));
    }
    pc_table_finish(arena->ctx, &table, PC_ALIASES_KEPT);
    pc_table_index(arena, &table);
    for (size_t i = 0; i < 3 * count; i++) {
        uint64_t address = addresses[i / 3] + i % 3 - 1;
        const struct pc_table_row *row = pc_table_floor(&table, address);
        CHECK_INT(row ? row->value : count, slow_floor(addresses, count, address));
    }
}

static void test_lookups_agree_with_a_linear_search(void) {
    uint64_t seed = 1;
    for (unsigned spread_shift = 0; spread_shift < 64; spread_shift += 7)
        for (size_t count = 1; count < 400; count = 3 * count + 1)
            check_random_table(&seed, count, spread_shift);
}

PC_TEST_MAIN(TEST(test_lookups_agree_with_a_linear_search))
