#include "core/base/pool.h"
#include "tests/support/test.h"

struct node {
    struct pc_pool *pool;
    unsigned depth, leaves;
};

// NOLINTNEXTLINE(misc-no-recursion)
static void count_leaves(void *argument) {
    struct node *node = argument;
    if (node->depth == 0) {
        node->leaves = 1;
        return;
    }
    struct node children[2];
    struct pc_task tasks[2];
    for (size_t i = 0; i < 2; i++) {
        children[i] = (struct node){.pool = node->pool, .depth = node->depth - 1};
        pc_task_start(node->pool, &tasks[i], count_leaves, &children[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        pc_task_wait(&tasks[i]);
        node->leaves += children[i].leaves;
    }
}

static void test_tasks_that_wait_for_tasks_end_with_any_number_of_workers(void) {
    for (unsigned workers = 0; workers <= 4; workers++) {
        struct node root = {.pool = pc_pool_create(workers), .depth = 7};
        count_leaves(&root);
        CHECK_INT(root.leaves, 128);
        pc_pool_destroy(root.pool);
    }
}

static void wait_for_flag(void *flag) {
    while (!atomic_load((atomic_bool *)flag)) {
    }
}

static void set_flag(void *flag) {
    atomic_store((atomic_bool *)flag, true);
}

static void test_a_task_beside_the_caller_needs_a_free_worker(void) {
    atomic_bool flag = false;
    struct pc_task first, second;
    CHECK(!pc_task_start_beside(NULL, &first, wait_for_flag, &flag));
    struct pc_pool *pool = pc_pool_create(1);
    REQUIRE(pc_task_start_beside(pool, &first, wait_for_flag, &flag));
    CHECK(!pc_task_start_beside(pool, &second, set_flag, &flag));
    pc_task_start(pool, &second, set_flag, &flag); // Only the caller is left to run it.
    pc_task_wait(&second);
    pc_task_wait(&first);
    pc_pool_destroy(pool);
}

PC_TEST_MAIN(TEST(test_tasks_that_wait_for_tasks_end_with_any_number_of_workers),
             TEST(test_a_task_beside_the_caller_needs_a_free_worker))
