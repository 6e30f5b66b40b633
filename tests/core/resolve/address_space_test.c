#include "core/resolve/address_space.h"
#include "tests/support/test.h"

enum { ADDRESSES = 64, SPACES = 3 };

/** The same as a space, by brute force, with what has been answered in its present generation. */
struct model {
    struct pc_address_space space;
    uint32_t mapping[ADDRESSES];
    uint32_t answered[ADDRESSES], answered_in[ADDRESSES];
};

static struct pc_address_range range(uint64_t start, uint64_t end, uint32_t mapping) {
    return (struct pc_address_range){.start = start, .end = end, .value = mapping};
}

static void test_random_changes_agree_with_a_model(void) {
    struct pc_address_spaces spaces;
    pc_address_spaces_init(&spaces, pc_test_arena());
    struct model models[SPACES] = {0};
    for (size_t i = 0; i < SPACES; i++)
        pc_address_space_reset(&spaces, &models[i].space, NULL);
    uint64_t seed = 3;
    unsigned wrong = 0, stale = 0;
    for (uint32_t step = 1; step < 50000; step++) {
        struct model *m = &models[pc_test_random(&seed) % SPACES],
                     *other = &models[pc_test_random(&seed) % SPACES];
        uint64_t action = pc_test_random(&seed) % 40, at = pc_test_random(&seed) % ADDRESSES;
        if (action < 2 && other != m) {
            pc_address_space_reset(&spaces, &m->space, action ? &other->space : NULL);
            for (size_t i = 0; i < ADDRESSES; i++)
                m->mapping[i] = action ? other->mapping[i] : 0;
        } else if (action < 20) {
            uint64_t length = pc_test_random(&seed) % (action + 1), last = PC_MIN(at + length, ADDRESSES - 1);
            pc_address_space_map(&spaces, &m->space, range(at, last + 1, step), false);
            while (at <= last)
                m->mapping[at++] = step;
        } else {
            wrong += pc_address_space_find(&spaces, &m->space, at).value != m->mapping[at];
            m->answered[at] = m->mapping[at];
            m->answered_in[at] = m->space.generation;
        }
        for (size_t i = 0; i < ADDRESSES; i++)
            stale += m->answered_in[i] == m->space.generation && m->answered[i] != m->mapping[i];
    }
    CHECK_INT(wrong, 0);
    CHECK_INT(stale, 0);
}

static void test_code_mapped_elsewhere_keeps_the_generation(void) {
    struct pc_address_spaces spaces;
    pc_address_spaces_init(&spaces, pc_test_arena());
    struct pc_address_space space = {0};
    pc_address_space_reset(&spaces, &space, NULL);
    pc_address_space_map(&spaces, &space, range(100, 200, 1), false);
    pc_address_space_map(&spaces, &space, range(1000, UINT64_MAX, 2), false);
    CHECK_INT(pc_address_space_find(&spaces, &space, 150).value, 1);
    CHECK_INT(pc_address_space_find(&spaces, &space, 50).value, 0);
    uint32_t generation = space.generation;
    pc_address_space_map(&spaces, &space, range(2000, 2100, 3), false);
    pc_address_space_map(&spaces, &space, range(300, 400, 4), false);
    CHECK_INT(space.generation, generation);
    pc_address_space_map(&spaces, &space, range(0, UINT64_MAX, 5), true);
    CHECK_INT(pc_address_space_find(&spaces, &space, 50).value, 5);
    CHECK_INT(pc_address_space_find(&spaces, &space, UINT64_MAX - 1).value, 2);
    CHECK(space.generation != generation);
}

PC_TEST_MAIN(TEST(test_random_changes_agree_with_a_model),
             TEST(test_code_mapped_elsewhere_keeps_the_generation))
