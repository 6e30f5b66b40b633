#include "core/model/range_tree.h"
#include "tests/support/test.h"

enum { ADDRESSES = 100, TREES = 3, STEPS = 3000 };

/** A tree, and the same ranges as one value for each address. */
struct model {
    struct pc_range_tree tree;
    uint32_t values[ADDRESSES];
};

static bool agrees(const struct pc_range_pool *pool, const struct model *model) {
    for (uint64_t start = 0, end = 0; start < ADDRESSES; start = end) {
        uint32_t value = model->values[start];
        while (end < ADDRESSES && model->values[end] == value)
            end++;
        for (uint64_t address = start; address < end; address++) {
            struct pc_address_range range = pc_range_tree_find(pool, &model->tree, address);
            if (range.value != value || range.start != start ||
                range.end != (end == ADDRESSES && !value ? UINT64_MAX : end))
                return false;
        }
    }
    return true;
}

static void put_at_random(struct pc_range_pool *pool, struct model *model, uint32_t value, uint64_t *seed) {
    uint64_t start = pc_test_random(seed) % ADDRESSES;
    uint64_t length = 1 + pc_test_random(seed) % (value % 16 ? 4 : 40);
    struct pc_address_range range = {
        .start = start, .end = PC_MIN(start + length, ADDRESSES), .value = value};
    pc_range_tree_put(pool, &model->tree, range);
    for (uint64_t address = range.start; address < range.end; address++)
        model->values[address] = value;
}

static void test_trees_that_share_nodes_agree_with_arrays(void) {
    struct pc_range_pool pool;
    pc_range_pool_init(&pool, pc_test_arena());
    struct model models[TREES] = {0};
    uint64_t seed = 1;
    for (uint32_t step = 1; step <= STEPS; step++) {
        struct model *model = &models[pc_test_random(&seed) % TREES];
        struct model *other = &models[pc_test_random(&seed) % TREES];
        if (step % 20 == 0 && model != other) {
            pc_range_tree_copy(&pool, &model->tree, &other->tree);
            memcpy(model->values, other->values, sizeof model->values);
        } else {
            put_at_random(&pool, model, step, &seed);
        }
        for (size_t i = 0; i < TREES; i++)
            REQUIRE(agrees(&pool, &models[i]));
    }
}

static void test_the_nodes_of_replaced_ranges_are_used_again(void) {
    struct pc_range_pool pool;
    pc_range_pool_init(&pool, pc_test_arena());
    struct model model = {0};
    uint64_t seed = 2;
    for (uint32_t step = 1; step <= STEPS; step++)
        put_at_random(&pool, &model, step, &seed);
    CHECK(pool.nodes.count <= ADDRESSES + 1);
}

PC_TEST_MAIN(TEST(test_trees_that_share_nodes_agree_with_arrays),
             TEST(test_the_nodes_of_replaced_ranges_are_used_again))
