#include "core/io/shared_blocks.h"
#include "tests/support/test.h"

static void test_a_block_is_used_again_only_after_its_last_user(void) {
    struct pc_block_store store;
    pc_block_store_init(&store, pc_test_arena()->ctx);
    struct pc_shared_block *first = pc_block_take(&store, PC_USUAL_BLOCK_BYTES);
    REQUIRE(first);
    pc_block_retain(first);
    pc_block_release(first);
    CHECK(pc_block_take(&store, PC_USUAL_BLOCK_BYTES) != first);
    pc_block_release(first);
    CHECK(pc_block_take(&store, PC_USUAL_BLOCK_BYTES) == first);
    pc_block_store_deinit(&store);
}

static void test_copies_last_while_their_block_is_retained(void) {
    enum { COPIES = 100, LARGEST_BYTES = 2 * PC_USUAL_BLOCK_BYTES };
    struct pc_block_store store;
    pc_block_store_init(&store, pc_test_arena()->ctx);
    struct pc_block_filler filler = {.store = &store};
    uint8_t *original = pc_arena_array(pc_test_arena(), LARGEST_BYTES, 1);
    uint64_t seed = 1;
    for (size_t i = 0; i < LARGEST_BYTES; i++)
        original[i] = (uint8_t)pc_test_random(&seed);
    struct pc_bytes copies[COPIES];
    for (size_t i = 0; i < COPIES; i++) {
        copies[i] =
            pc_block_filler_copy(&filler, pc_bytes_of(original + i, (LARGEST_BYTES - COPIES) >> i % 10));
        REQUIRE(pc_block_holds(filler.block, copies[i]));
        pc_block_retain(filler.block);
    }
    pc_block_filler_release(&filler);
    pc_block_store_trim(&store);
    for (size_t i = 0; i < COPIES; i++)
        CHECK(pc_bytes_equal(copies[i], pc_bytes_of(original + i, (LARGEST_BYTES - COPIES) >> i % 10)));
    pc_block_store_deinit(&store);
}

PC_TEST_MAIN(TEST(test_a_block_is_used_again_only_after_its_last_user),
             TEST(test_copies_last_while_their_block_is_retained))
