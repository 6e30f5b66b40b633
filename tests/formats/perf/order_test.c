#include "formats/perf/order.h"
#include "tests/support/test.h"

struct progress {
    uint64_t count, time, offset;
    bool in_order;
};

/** A record holds its time, and its offset is its place in the input. */
static void drain(struct pc_order *order, struct progress *p) {
    static const struct pc_container container = {0};
    for (struct pc_record record; pc_order_next(order, &container, &record); p->count++) {
        uint64_t time = pc_load_le64(record.bytes.data), offset = record.offset;
        p->in_order &= record.bytes.size == 8 + offset % 200 &&
                       (time > p->time || (time == p->time && offset > p->offset));
        p->time = time;
        p->offset = offset;
    }
}

static void check_order(const char *name, uint64_t round_length, bool no_files) {
    enum { RECORDS = 40000 };
    struct pc_context ctx;
    // An eighth of this is the largest round, so the 5 MB without rounds make several runs.
    pc_context_init(&ctx,
                    &(struct pc_limits){.memory_bytes = no_files ? 16 << 20 : 4 << 20, .no_files = no_files});
    ctx.temporary_folder = pc_test_scratch_path("");
    struct pc_block_store blocks;
    pc_block_store_init(&blocks, &ctx);
    struct pc_order *order = pc_order_create(&ctx, &blocks);
    REQUIRE(order);
    struct progress progress = {.in_order = true};
    uint64_t seed = 1;
    for (uint64_t i = 1; i <= RECORDS; i++) {
        uint8_t record[208] = {0};
        uint64_t time =
            round_length ? (i / round_length + 1) * 100 + pc_test_random(&seed) % 150 : 1 + (RECORDS - i) / 3;
        pc_store_le64(record, time);
        pc_order_add(order, time,
                     &(struct pc_record){.offset = i, .bytes = pc_bytes_of(record, 8 + (size_t)(i % 200))});
        if (round_length && (i + 1) % round_length == 0)
            pc_order_end_round(order);
        drain(order, &progress);
    }
    CHECK_ROW(name, (progress.count > RECORDS / 2) == (round_length != 0));
    pc_order_end_input(order);
    drain(order, &progress);
    CHECK_ROW(name, pc_ok(&ctx) && progress.in_order && progress.count == RECORDS);
    pc_order_destroy(order);
    CHECK_INT(blocks.in_use, 0);
    pc_block_store_deinit(&blocks);
    CHECK_INT(atomic_load(&ctx.used_bytes), 0);
}

static void test_order_is_stable_and_memory_bounded(void) {
    check_order("overlapping rounds", 500, false);
    check_order("newest first, through a temporary file", 0, false);
    check_order("newest first, where files are forbidden", 0, true);
}

PC_TEST_MAIN(TEST(test_order_is_stable_and_memory_bounded))
