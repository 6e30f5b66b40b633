// The rules by which perf itself reads a recording, in both byte orders, as a file and as a stream.
#include "tests/support/recording_builder.h"

#define LINES(result) ((const char *)(result).output.data)

static void check_every_container(void (*fill)(struct pc_builder *), const char *want) {
    for (unsigned variant = 0; variant < 4; variant++) {
        struct pc_builder *b = pc_builder_create();
        b->big_endian = variant & 1;
        b->pipe = variant & 2;
        fill(b);
        struct pc_test_result result = pc_builder_samples(b, "perf");
        CHECK_INT(result.outcome, PC_OUTCOME_OK);
        CHECK_STR(LINES(result), want);
    }
}

static void fill_out_of_order(struct pc_builder *b) {
    pc_builder_sample(b, 30, 1, 1, CHAIN(0x1010));
    pc_builder_record(b, PC_RECORD_FINISHED_ROUND, 0, "");
    pc_builder_sample(b, 10, 1, 1, CHAIN(0x1010));
    pc_builder_mmap(b, 20, 1, 0x1000, 0x1000, "/new");
    pc_builder_mmap(b, 0, 1, 0x1000, 0x1000, "/old");
    pc_builder_comm(b, 25, 1, 1, "app");
    pc_builder_record(b, PC_RECORD_FINISHED_ROUND, 0, "");
    pc_builder_sample(b, 40, 1, 2, CHAIN(0x1010));
}

static void test_records_apply_in_time_order(void) {
    check_every_container(
        fill_out_of_order,
        "cpu-clock 1/1 :1 1 1: ?@old\ncpu-clock 1/1 app 1 1: ?@new\ncpu-clock 1/2 :2 1 1: ?@new\n");
}

static void fill_family(struct pc_builder *b) {
    pc_builder_comm(b, 1, 1, 1, "parent");
    pc_builder_mmap(b, 2, 1, 0x1000, 0x3000, "/a");
    pc_builder_fork(b, 3, 2, 2, 1, 1);
    pc_builder_sample(b, 4, 2, 2, CHAIN(0x1000, 0x2000, 0x3000));
    pc_builder_mmap(b, 5, 2, 0x2000, 0x1000, "/b");
    pc_builder_sample(b, 6, 2, 2, CHAIN(0x1000, 0x2000, 0x3000));
    pc_builder_sample(b, 7, 1, 1, CHAIN(0x1000, 0x2000, 0x3000));
    pc_builder_record(b, PC_RECORD_EXIT, 0, "uuuuUuuU", 2, 1, 2, 1, U64(8), 2, 2, U64(8));
    pc_builder_sample(b, 9, 2, 2, CHAIN(0x2000, 0x4000));
}

static void test_fork_copies_and_exit_keeps(void) {
    check_every_container(fill_family, "cpu-clock 2/2 parent 1 1: ?@a;?@a;?@a\n"
                                       "cpu-clock 2/2 parent 1 1: ?@a;?@b;?@a\n"
                                       "cpu-clock 1/1 parent 1 1: ?@a;?@a;?@a\n"
                                       "cpu-clock 2/2 parent 1 1: ?@b;?@?\n");
}

static void fill_modes(struct pc_builder *b) {
    pc_builder_mmap(b, 0, -1, 0x9000, 0x1000, "/lib/modules/snd.ko");
    pc_builder_mmap(b, 0, -1, 0, 0, "[kernel.kallsyms]_text");
    pc_builder_mmap(b, 0, 1, 0x1000, 0x1000, "/app");
    pc_builder_record(b, PC_RECORD_KSYMBOL, 0, "UuhhZuuU", U64(0xb000), 0x100, 1, 0, "bpf_prog_x", 0, 0,
                      U64(0));
    pc_builder_sample(b, 1, 1, 1, CHAIN(IN_KERNEL, 0xb010, 0x9010, 0x1010, IN_USER, 0x1010, 0x9010));
    pc_builder_sample(b, 2, 1, 1, CHAIN(IN_USER, 0x1010, 0x1020, UINT64_MAX));
}

static void test_modes_pick_the_address_space(void) {
    check_every_container(
        fill_modes, "cpu-clock 1/1 :1 1 1: bpf_prog_x@bpf_prog_x;?@snd.ko;?@[kernel.kallsyms];?@app;?@?\n"
                    "cpu-clock 1/1 :1 1 1: ?@app\n");
}

static void fill_deferred(struct pc_builder *b) {
    const uint64_t deferred = UINT64_MAX - 639;
    pc_builder_mmap(b, 0, 1, 0x1000, 0x1000, "/app");
    pc_builder_sample(b, 1, 1, 1, CHAIN(IN_KERNEL, 0x9000, deferred, 6));
    pc_builder_sample(b, 2, 1, 1, CHAIN(IN_KERNEL, 0x9000, deferred, 7));
    pc_builder_sample(b, 3, 1, 2, CHAIN(IN_KERNEL, 0x9000, deferred, 7));
    pc_builder_record(b, PC_RECORD_CALLCHAIN_DEFERRED, 0, "UUUuuU", U64(7), U64(1), U64(0x1010), 1, 1,
                      U64(4));
}

static void test_deferred_chains_join_by_thread_and_cookie(void) {
    check_every_container(
        fill_deferred,
        "cpu-clock 1/1 :1 1 1: ?@?\ncpu-clock 1/1 :1 1 1: ?@?;?@app\ncpu-clock 1/2 :2 1 1: ?@?\n");
}

static void fill_group(struct pc_builder *b) {
    b->attrs[0] = (struct pc_built_attr){.sample_type = PC_FIELD_IDENTIFIER | PC_FIELD_IP | PC_FIELD_READ,
                                         .read_format = PC_READ_GROUP | PC_READ_ID | PC_READ_LOST,
                                         .flags = PC_ATTR_EXCLUDE_GUEST,
                                         .id = 5};
    b->attrs[b->attr_count] = b->attrs[0];
    b->attrs[b->attr_count].config = 1;
    b->attrs[b->attr_count++].id = 6;
    for (uint64_t turn = 1; turn <= 2; turn++)
        pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UUUUUUUUU", U64(5), U64(0x10), U64(2),
                          100 * turn, U64(5), U64(0), U64(7), U64(6), U64(0));
}

static void test_group_reads_are_samples_of_each_event(void) {
    check_every_container(
        fill_group,
        "cycles -1/-1 :-1 1 100: ?@?\ninstructions -1/-1 :-1 1 7: ?@?\ncycles -1/-1 :-1 1 100: ?@?\n");
}

static void fill_branch_calls(struct pc_builder *b) {
    b->attrs[0].sample_type |= PC_FIELD_BRANCH_STACK;
    b->attrs[0].branch_sample_type = PC_BRANCH_CALL_STACK | PC_BRANCH_HW_INDEX;
    pc_builder_mmap(b, 0, 1, 0x1000, 0x1000, "/callee");
    pc_builder_mmap(b, 0, 1, 0x2000, 0x1000, "/caller");
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuUUUUUUUUUU", U64(0x1010), 1, 1, U64(1), U64(1),
                      U64(2), IN_USER, U64(0x1010), U64(1), U64(0), U64(0x2010), U64(0x1000), U64(0));
}

static void test_lbr_call_stacks_are_the_user_part(void) {
    check_every_container(fill_branch_calls, "cpu-clock 1/1 :1 1 1: ?@callee;?@caller\n");
}

static void test_names_from_attrs(void) {
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config, flags;
    } cases[] = {
        {"cycles", 0, 0, PC_ATTR_EXCLUDE_GUEST},
        {"cycles:ppH", 0, 0, PC_ATTR_EXCLUDE_GUEST | 2 << PC_ATTR_PRECISE_SHIFT},
        {"cpu-clock:uH", 1, 0, PC_ATTR_EXCLUDE_GUEST | PC_ATTR_EXCLUDE_KERNEL | PC_ATTR_EXCLUDE_HV},
        {"cpu-clock:HG", 1, 0, 0},
        {"unknown tracepoint", 2, 300, 0},
        {"LLC-load-misses", 3, 0x10002, PC_ATTR_EXCLUDE_GUEST},
        {"dTLB-stores", 3, 0x103, PC_ATTR_EXCLUDE_GUEST},
        {"raw 0x1a8", 4, 0x1a8, PC_ATTR_EXCLUDE_GUEST},
        {"mem:0x0:", 5, 0, PC_ATTR_EXCLUDE_GUEST},
        {"unknown attr type: 9", 9, 0, 0},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_builder *b = pc_builder_create();
        b->attrs[0].type = cases[i].type;
        b->attrs[0].config = cases[i].config;
        b->attrs[0].flags = cases[i].flags;
        pc_builder_sample(b, 1, 1, 1, CHAIN(1));
        CHECK_STR(LINES(pc_builder_samples(b, "perf")),
                  pc_arena_printf(pc_test_arena(), "%s 1/1 :1 1 1: ?@?\n", cases[i].name));
    }
}

static void test_later_sources_of_names_win(void) {
    struct pc_builder *b = pc_builder_create();
    b->pipe = true;
    b->attrs[0].type = 2;
    b->attrs[0].id = 9;
    pc_builder_record(b, PC_RECORD_EVENT_TYPE, 0, "UZ", U64(0), "old:style");
    pc_builder_sample(b, 0, 1, 1, CHAIN(1));
    pc_builder_record(b, PC_RECORD_FEATURE, 0, "Uuuus", U64(PC_FEATURE_EVENT_DESC), 1, 0, 0, "described");
    pc_builder_sample(b, 0, 1, 1, CHAIN(1));
    pc_builder_record(b, PC_RECORD_EVENT_UPDATE, 0, "UUZ", U64(2), U64(9), "updated");
    pc_builder_sample(b, 0, 1, 1, CHAIN(1));
    CHECK_STR(LINES(pc_builder_samples(b, NULL)),
              "old:style 1/1 :1 1 1: ?@?\ndescribed 1/1 :1 1 1: ?@?\nupdated 1/1 :1 1 1: ?@?\n");
}

static void test_what_a_newer_perf_adds_is_skipped_and_counted(void) {
    struct pc_builder *b = pc_builder_create();
    b->attr_bytes = 200;
    b->attrs[0].sample_type |= UINT64_C(1) << 40;
    b->features[PC_FEATURE_HOSTNAME] = pc_build_bytes("s", "host");
    b->features[60] = pc_bytes_str("new");
    pc_builder_record(b, 99, 0, "U", U64(1));
    pc_builder_record(b, 5000, 0, "U", U64(1));
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuUUUUU", U64(0x10), 1, 1, U64(1), U64(3), U64(0),
                      U64(77), U64(78));
    struct pc_test_result result = pc_builder_samples(b, NULL);
    CHECK_INT(result.outcome, PC_OUTCOME_OK);
    CHECK_STR(LINES(result), "cpu-clock 1/1 :1 1 3: ?@?\n");
    CHECK_CONTAINS(result.summary, "records of unknown type 99 (only 1)");
    CHECK_CONTAINS(result.summary, "records of unknown types (only 1)");
    CHECK_CONTAINS(result.summary, "unknown features (only 1)");
    CHECK_CONTAINS(result.summary, "unknown sample fields (sample_type 0x10000000000) (only 1)");
}

static void test_repeated_loss_counts_once(void) {
    struct pc_builder *b = pc_builder_create();
    pc_builder_record(b, PC_RECORD_LOST, 0, "UUuuU", U64(0), U64(5), 1, 1, U64(1));
    pc_builder_record(b, PC_RECORD_LOST_SAMPLES, 0, "UuuU", U64(7), 1, 1, U64(2));
    CHECK_INT(pc_builder_samples(b, "perf").samples.lost, 7);
}

static void test_a_sample_of_no_event_is_dropped_and_counted(void) {
    struct pc_builder *b = pc_builder_create();
    fill_group(b);
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UUU", U64(99), U64(0x10), U64(0));
    struct pc_sample_counts samples = pc_builder_samples(b, "perf").samples;
    CHECK_INT(samples.dropped, 1);
    CHECK_INT(samples.read, samples.written + 1);
}

PC_TEST_MAIN(TEST(test_records_apply_in_time_order), TEST(test_fork_copies_and_exit_keeps),
             TEST(test_modes_pick_the_address_space), TEST(test_deferred_chains_join_by_thread_and_cookie),
             TEST(test_group_reads_are_samples_of_each_event), TEST(test_lbr_call_stacks_are_the_user_part),
             TEST(test_names_from_attrs), TEST(test_later_sources_of_names_win),
             TEST(test_what_a_newer_perf_adds_is_skipped_and_counted), TEST(test_repeated_loss_counts_once),
             TEST(test_a_sample_of_no_event_is_dropped_and_counted))
