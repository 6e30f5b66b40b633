#include "core/resolve/raw_chain.h"
#include "tests/support/test.h"

static void test_the_last_site_survives_on_either_side_of_three_bytes(void) {
    for (uint32_t last = (1 << 24) - 2; last <= (1 << 24) + 1; last++) {
        const uint32_t sites[] = {last, 1, last - 1, 0, last};
        const uint8_t site_bytes = pc_site_bytes((size_t)last + 1);
        uint8_t *packed =
            pc_arena_take(pc_test_arena(), pc_packed_sites_size(PC_COUNT(sites), site_bytes), 1);
        REQUIRE(packed);
        pc_pack_sites(packed, sites, PC_COUNT(sites), site_bytes);
        for (size_t i = 0; i < PC_COUNT(sites); i++)
            CHECK_INT(pc_raw_chain_site((struct pc_raw_chain){.sites = packed, .site_bytes = site_bytes}, i),
                      sites[i]);
    }
}

PC_TEST_MAIN(TEST(test_the_last_site_survives_on_either_side_of_three_bytes))
