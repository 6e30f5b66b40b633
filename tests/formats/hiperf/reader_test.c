#include "tests/support/recording_builder.h"

#define LINES(result) ((const char *)(result).output.data)

static struct pc_builder *create(void) {
    struct pc_builder *b = pc_builder_create();
    b->attrs[0].flags = 0;
    b->features[PC_FEATURE_RECORD_TIME] = pc_build_bytes("s", "Thu Dec  7 08:48:53 2023");
    return b;
}

/** With one symbol. */
static struct pc_bytes file(const char *path, unsigned type, uint64_t text_vaddr, uint64_t address,
                            unsigned size, const char *name) {
    return pc_build_bytes("suUUsuUus", path, type, text_vaddr, U64(0), "ABCD", 1, address, size, name);
}

/** Unpadded, as hiperf makes them up. */
static void add_mmap(struct pc_builder *b, unsigned misc, int pid, uint64_t start, uint64_t length,
                     const char *path) {
    pc_builder_record(b, PC_RECORD_MMAP, misc, "uuUUUz", pid, pid, start, length, U64(0), path);
}

static void test_symbols_go_by_path(void) {
    struct pc_builder *b = create();
    b->features[PC_FEATURE_FILES_SYMBOL] = pc_build_bytes(
        "ubbbb", 4, file("[kernel.kallsyms]", 0, UINT64_MAX, 0x90000, 0, "sizeless"),
        file("/m.ko", 1, UINT64_MAX, 0x10, 4, "in_module"), file("/lib.so", 2, 0x7000, 0x7010, 4, "native"),
        file("/app.hap", 6, 0, 0x20010, 100, "run:[url:a.ets:3:1]"));
    add_mmap(b, 1, 0, 0x80000, 0x1000, "/m.ko");
    add_mmap(b, 1, 0, 0, UINT64_MAX, "[kernel.kallsyms]");
    add_mmap(b, 1, 0, 0x90000, 0x1000, "later_loses");
    add_mmap(b, 2, 1, 0x10000, 0x1000, "/lib.so");
    add_mmap(b, 2, 1, 0x20000, 0x1000, "/app.hap");
    add_mmap(b, 2, 1, 0x30000, 0x1000, "[heap]");
    pc_builder_sample(b, 1, 1, 1,
                      CHAIN(IN_KERNEL, 0, 0x80010, 0x90800, IN_USER, 0x10010, 1, 0x20010, 0x20011, 0x30000));
    add_mmap(b, 1, 0, UINT64_MAX, UINT64_MAX, "[kernel.kallsyms]");
    CHECK_STR(LINES(pc_builder_samples(b, NULL)), "sw-cpu-clock 1/1 :1 1 1: "
                                                  "in_module@m.ko;sizeless@[kernel.kallsyms];native@lib.so;"
                                                  "run:[url:a.ets:3:1]@app.hap;?@app.hap;?@?\n");
    CHECK_CONTAINS(LINES(pc_test_samples((struct pc_options){.no_files = true}, pc_builder_finish(b))),
                   ";run@app.hap;");
}

static void test_a_suffix_renames_nothing_and_a_fork_inherits_nothing(void) {
    struct pc_builder *b = create();
    pc_builder_comm(b, 0, 1, 1, "/system/bin/shell");
    pc_builder_comm(b, 0, 1, 1, "shell");
    add_mmap(b, 2, 1, 0x1000, 0x1000, "/shell");
    pc_builder_fork(b, 0, 2, 2, 1, 1);
    pc_builder_sample(b, 1, 1, 1, CHAIN(0x1000));
    pc_builder_sample(b, 2, 2, 2, CHAIN(0x1000));
    CHECK_STR(LINES(pc_builder_samples(b, NULL)),
              "sw-cpu-clock 1/1 /system/bin/shell 1 1: ?@shell\nsw-cpu-clock 2/2 :2 1 1: ?@?\n");
}

static struct pc_test_result expand(unsigned feature, uint64_t caller_of_last, uint64_t count) {
    struct pc_builder *b = create();
    b->features[feature] =
        pc_build_bytes("uuuuuUuUuU", 1, 1, 64, 3, 5, (IN_USER & ~(U64(0x7fffff) << 40)) | U64(6) << 40, 6,
                       0x1010 | U64(7) << 40, 7, 0x2010 | caller_of_last << 40);
    add_mmap(b, 2, 1, 0x1000, 0x1000, "/leaf");
    add_mmap(b, 2, 1, 0x2000, 0x1000, "/root");
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuUUUU", U64(0x1010), 1, 1, U64(1), U64(1), U64(0),
                      count << 23 | 5);
    return pc_builder_samples(b, NULL);
}

static void test_stack_tables(void) {
    const char *whole = "sw-cpu-clock 1/1 :1 1 1: ?@leaf;?@root\n";
    CHECK_STR(LINES(expand(PC_FEATURE_UNISTACK_TABLE, 0, 9)), whole);
    CHECK_STR(LINES(expand(PC_FEATURE_DEVHOST, 0, 3)), whole); // Where development builds had them.
    CHECK_STR(LINES(expand(PC_FEATURE_UNISTACK_TABLE, 0, 2)), "sw-cpu-clock 1/1 :1 1 1: ?@leaf\n");

    struct pc_test_result dangling = expand(PC_FEATURE_UNISTACK_TABLE, 9, 9),
                          cycle = expand(PC_FEATURE_UNISTACK_TABLE, 6, U64(1) << 40);
    CHECK_CONTAINS(dangling.error, "no sample could be saved");
    CHECK_CONTAINS(cycle.error, "no sample could be saved");
}

static void test_hongmeng_servers_own_parts_of_a_chain(void) {
    struct pc_builder *b = create();
    b->attrs[0].sample_type |= PC_FIELD_SERVER_PID;
    b->features[PC_FEATURE_OSRELEASE] = pc_build_bytes("s", "HongMeng Kernel 1.0");
    b->features[PC_FEATURE_DEVHOST] = pc_build_bytes("s", "9");
    add_mmap(b, 1, 2, 0x1000, 0x1000, "sysmgr.elf");
    add_mmap(b, 2, 50, 0x1000, 0x1000, "/app");
    for (int turn = 0; turn < 2; turn++) {
        pc_builder_record(b, PC_RECORD_SAMPLE, 0, "UuuUUUUUUUUUUUU", U64(0x1010), 50, 50, U64(1), U64(1),
                          U64(6), IN_KERNEL, U64(0x1010), IN_KERNEL, U64(0x1010), IN_USER, U64(0x1010),
                          U64(2), U64(2), U64(9));
        add_mmap(b, 1, 9, 0x1000, 0x1000, "/lib/libdh-linux.so");
    }
    CHECK_STR(LINES(pc_builder_samples(b, NULL)),
              "sw-cpu-clock 50/50 :50 1 1: ?@sysmgr.elf;?@?;?@app\n"
              "sw-cpu-clock 50/50 :50 1 1: ?@sysmgr.elf;?@libdh-linux.so;?@app\n");
}

PC_TEST_MAIN(TEST(test_symbols_go_by_path), TEST(test_a_suffix_renames_nothing_and_a_fork_inherits_nothing),
             TEST(test_stack_tables), TEST(test_hongmeng_servers_own_parts_of_a_chain))
