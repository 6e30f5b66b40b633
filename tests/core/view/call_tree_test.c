#include "core/view/call_tree.h"
#include "tests/support/test.h"

enum { FRAMES = 5, MAX_DEPTH = 7, INLINED_KEY = 100 };

/** Frame 1 is shown as two keys, as if a call were inlined into it. */
static void expand(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys) {
    PC_VEC_PUSH(tree->arena, keys, frame);
    if (frame == 1)
        PC_VEC_PUSH(tree->arena, keys, INLINED_KEY);
}

static bool is_path_of(const struct pc_call_tree *tree, uint32_t node, uint32_t root, const uint32_t *frames,
                       size_t depth) {
    for (size_t i = 0; i < depth; i++) {
        if (frames[i] == 1) {
            if (tree->nodes.at[node].key != INLINED_KEY)
                return false;
            node = tree->nodes.at[node].parent;
        }
        if (tree->nodes.at[node].key != frames[i])
            return false;
        node = tree->nodes.at[node].parent;
    }
    return node == root;
}

static bool is_prefix_tree(const struct pc_call_tree *tree) {
    struct pc_map seen = {0};
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        struct pc_call_node node = tree->nodes.at[id];
        if (node.parent >= id || pc_map_get(&seen, node.parent, node.key))
            return false;
        pc_map_put(tree->arena, &seen, node.parent, node.key, id);
    }
    return true;
}

static void test_random_stacks_have_one_path_each(void) {
    struct pc_arena *arena = pc_test_arena();
    struct pc_profile *profile = pc_profile_create(arena->ctx);
    REQUIRE(profile);
    for (uint64_t address = 1; address <= FRAMES; address++)
        CHECK_INT(pc_profile_frame(profile, &(struct pc_frame){.address = address}), address);

    struct pc_call_tree tree;
    pc_call_tree_init(&tree, profile, arena, expand);
    const uint32_t roots[] = {0, pc_call_tree_child(&tree, 0, INLINED_KEY + 1)};
    uint64_t random = 1;
    size_t wrong = 0;
    for (int round = 0; round < 200; round++) {
        const size_t count = 1 + (size_t)(pc_test_random(&random) % PC_GROUP_ROWS);
        uint32_t frames[PC_GROUP_ROWS][MAX_DEPTH], stacks[PC_GROUP_ROWS], parents[PC_GROUP_ROWS],
            nodes[PC_GROUP_ROWS];
        size_t depths[PC_GROUP_ROWS];
        for (size_t k = 0; k < count; k++) {
            depths[k] = (size_t)(pc_test_random(&random) % (MAX_DEPTH + 1));
            for (size_t i = 0; i < depths[k]; i++)
                frames[k][i] = (uint32_t)(pc_test_random(&random) % FRAMES) + 1;
            stacks[k] = pc_profile_stack_of(profile, frames[k], depths[k]);
            nodes[k] = parents[k] = roots[pc_test_random(&random) % PC_COUNT(roots)];
        }
        pc_call_tree_stacks(&tree, nodes, stacks, count);
        for (size_t k = 0; k < count; k++)
            wrong += !is_path_of(&tree, nodes[k], parents[k], frames[k], depths[k]);
    }
    CHECK_INT(wrong, 0);
    CHECK(is_prefix_tree(&tree));
    pc_profile_destroy(profile);
}

PC_TEST_MAIN(TEST(test_random_stacks_have_one_path_each))
