#include "core/base/parallel.h"
#include "core/base/turns.h"
#include "tests/support/test.h"

enum { PIECES = 2000, MOST_WORKERS = 5 };

static void count_call(void *calls, size_t index) {
    ((unsigned *)calls)[index]++;
}

static void test_each_piece_is_done_once(void) {
    static const size_t counts[] = {0, 1, 2, PIECES};
    for (unsigned workers = 0; workers <= MOST_WORKERS; workers++) {
        struct pc_pool *pool = pc_pool_create(workers);
        for (size_t i = 0; i < PC_COUNT(counts); i++) {
            unsigned calls[PIECES + 1] = {0};
            pc_for_each(pool, counts[i], count_call, calls);
            size_t right = 0;
            for (size_t index = 0; index <= PIECES; index++)
                right += calls[index] == (index < counts[i]);
            CHECK_INT(right, PIECES + 1);
        }
        pc_pool_destroy(pool);
    }
}

struct relay {
    size_t slots[PC_MOST_SLOTS];
    size_t finished, in_order;
};

static void prepare(void *user, size_t index, size_t slot) {
    for (volatile size_t step = 0; step < index * 7919 % 3000;
         step++) { // So that pieces overtake each other.
    }
    ((struct relay *)user)->slots[slot] = index;
}

static void finish(void *user, size_t index, size_t slot) {
    struct relay *relay = user;
    relay->in_order += index == relay->finished++ && relay->slots[slot] == index;
}

static void test_pieces_are_finished_in_order_and_keep_their_slots(void) {
    for (unsigned workers = 0; workers <= MOST_WORKERS; workers++) {
        struct pc_pool *pool = pc_pool_create(workers);
        struct relay relay = {0};
        pc_for_each_in_order(
            pool,
            (struct pc_ordered_work){.count = PIECES, .prepare = prepare, .finish = finish, .user = &relay});
        CHECK_INT(relay.finished, PIECES);
        CHECK_INT(relay.in_order, PIECES);
        pc_pool_destroy(pool);
    }
}

struct queue {
    struct pc_turns turns;
    size_t served, in_order;
};

static void take_turn(void *user, size_t ticket) {
    struct queue *queue = user;
    pc_turn_begin(&queue->turns, ticket);
    queue->in_order += ticket == queue->served++;
    pc_turn_end(&queue->turns);
}

static void test_turns_go_by_ticket(void) {
    struct pc_pool *pool = pc_pool_create(MOST_WORKERS);
    struct queue queue = {0};
    pc_turns_init(&queue.turns);
    pc_for_each(pool, PIECES, take_turn, &queue);
    CHECK_INT(queue.in_order, PIECES);
    pc_turns_deinit(&queue.turns);
    pc_pool_destroy(pool);
}

PC_TEST_MAIN(TEST(test_each_piece_is_done_once), TEST(test_pieces_are_finished_in_order_and_keep_their_slots),
             TEST(test_turns_go_by_ticket))
