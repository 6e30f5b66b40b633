#include "tests/support/recording_builder.h"

#include <zstd.h>

#define LINES(result) ((const char *)(result).output.data)

static struct pc_builder *create(void) {
    struct pc_builder *b = pc_builder_create();
    b->features[PC_FEATURE_META_INFO] =
        pc_build_bytes("zzzz", "event_type_info", "other,0,0\ntick,1,0", "empty", "");
    return b;
}

/** A FILE entry with one symbol of 0x10 bytes. */
static void add_file(struct pc_builder *b, const char *path, unsigned type, uint64_t min_vaddr,
                     struct pc_bytes tail, uint64_t address, const char *name) {
    struct pc_bytes entry = pc_build_bytes("zuUuUuzb", path, type, min_vaddr, 1, address, 0x10, name, tail);
    b->features[PC_FEATURE_FILE] =
        pc_build_bytes("bub", b->features[PC_FEATURE_FILE], (unsigned)entry.size, entry);
}

static void add_mmap2(struct pc_builder *b, uint64_t start, uint64_t pgoff, unsigned prot, const char *path) {
    pc_builder_record(b, PC_RECORD_MMAP2, PC_MISC_USER, "uuUUUUUUuuZuuU", 1, 1, start, U64(0x1000), pgoff,
                      U64(0), U64(0), U64(0), prot, 0, path, 1, 1, U64(0));
}

static void test_each_kind_of_file_has_its_formula(void) {
    const struct pc_bytes none = {0};
    struct pc_builder *b = create();
    add_file(b, "/elf", 2, 0x5000, pc_build_bytes("U", U64(0x4000)), 0x5020, "_ZN1a1bEv");
    add_file(b, "/old", 2, 0x700, none, 0x720, "__dl_strlen");
    add_file(b, "/base.apk", 3, 0, pc_build_bytes("uU", 1, U64(0)), 0x4020, "a.B.run");
    add_file(b, "/x_jit_app_cache:1-2", 2, 0, none, 0x40020, "a.B.hot");
    add_file(b, "perf-1.map", 4, 0, none, 0x50020, "mapped");
    add_file(b, "/m.ko", 1, 0x100, pc_build_bytes("U", U64(0x10)), 0x110, "in_module");
    add_file(b, "[kernel.kallsyms]", 0, 0, none, 0x90020, "in_kernel");
    add_mmap2(b, 0x10000, 0x4000, 5, "/elf");
    add_mmap2(b, 0x20000, 0x4000, 5, "/old");
    add_mmap2(b, 0x30000, 0x4000, 1, "/base.apk");
    add_mmap2(b, 0x40000, 0, PC_PROT_JIT, "/x_jit_app_cache:1-2");
    pc_builder_mmap(b, 0, -1, 0, UINT64_MAX, "[kernel.kallsyms]_stext");
    pc_builder_mmap(b, 0, -1, 0x80000, 0x1000, "/m.ko");
    pc_builder_sample(
        b, 1, 1, 1,
        CHAIN(IN_KERNEL, 0x80020, 0x90020, IN_USER, 0x10020, 0x10030, 0x20020, 0x30020, 0x40020, 0x50020));
    CHECK_STR(
        LINES(pc_builder_samples(b, NULL)),
        "tick 1/1 :1 1 1: "
        "in_module@m.ko;in_kernel@[kernel.kallsyms];a::b()@elf;?@elf;[linker]strlen@old;a.B.run@base.apk;"
        "a.B.hot@x_jit_app_cache:1-2;mapped@perf-1.map\n");
}

static void test_file_order_and_inherited_names(void) {
    struct pc_builder *b = create();
    pc_builder_comm(b, 50, 1, 1, "app");
    pc_builder_mmap(b, 40, 1, 0x1000, 0x1000, "/app");
    pc_builder_fork(b, 30, 7, 8, 1, 1); // Neither a process nor a thread of the parent's: ignored.
    pc_builder_sample(b, 2, 1, 2, CHAIN(0x1000));
    pc_builder_sample(b, 1, 7, 8, CHAIN(0x1000));
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuUUUU", U64(0x1000), 1, 1, U64(3), U64(1), U64(1),
                      U64(0x5000));
    CHECK_STR(LINES(pc_builder_samples(b, NULL)),
              "tick 1/2 app 1 1: ?@app\ntick 7/8 :8 1 1: ?@?\ntick 1/1 app 1 1: ?@app;?@?\n");
}

static void add_split_kallsyms(struct pc_builder *b) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (unsigned i = 1; i <= 5000; i++)
        pc_buffer_printf(&text, "%x T function_%u\n", i * 16, i);
    unsigned size = 12 + (unsigned)text.size;
    struct pc_bytes whole = pc_build_bytes("uhhub", PC_RECORD_KERNEL_SYMBOL, size >> 16, size & 0xffff,
                                           (unsigned)text.size, pc_buffer_view(&text));
    for (; whole.size; whole = pc_bytes_after(whole, 65527))
        pc_builder_record(b, PC_RECORD_SPLIT, 0, "b", pc_bytes_of(whole.data, PC_MIN(whole.size, 65527)));
    pc_builder_record(b, PC_RECORD_SPLIT_END, 0, "");
}

static struct pc_bytes compressed(struct pc_bytes data, size_t piece_bytes) {
    struct pc_builder *pieces = pc_builder_create();
    size_t bound = ZSTD_compressBound(data.size);
    uint8_t *packed = pc_arena_array(pc_test_arena(), bound, 1);
    for (struct pc_bytes rest = {packed, ZSTD_compress(packed, bound, data.data, data.size, 1)}; rest.size;
         rest = pc_bytes_after(rest, piece_bytes))
        pc_builder_record(pieces, PC_RECORD_COMPRESSED, 0, "b",
                          pc_bytes_of(rest.data, PC_MIN(rest.size, piece_bytes)));
    return pc_buffer_view(&pieces->data);
}

static void test_split_records_inside_zstd_survive_a_copy(void) {
    struct pc_builder *b = create();
    pc_builder_mmap(b, 0, -1, 0, UINT64_MAX, "[kernel.kallsyms]");
    add_split_kallsyms(b);
    b->attrs[0].id = 1;
    pc_builder_sample(b, 1, 1, 1, CHAIN(IN_KERNEL, 4999 * 16 + 1));
    struct pc_bytes plain = pc_builder_finish(b), packed = compressed(pc_buffer_view(&b->data), 777);
    b->data.size = 0;
    pc_buffer_bytes(&b->data, packed);
    CHECK_STR(LINES(pc_builder_samples(b, NULL)), "tick 1/1 :1 1 1: function_4999@[kernel.kallsyms]\n");

    struct pc_test_result kept =
        pc_test_convert((struct pc_options){.to = "simpleperf"}, pc_builder_finish(b));
    CHECK(kept.output.size < plain.size / 2);
    CHECK(pc_bytes_equal(
        pc_test_convert((struct pc_options){.to = "simpleperf", .decompress = true}, kept.output).output,
        plain));
}

static void test_ids_and_mappings_from_outside_the_header(void) {
    struct pc_builder *b = create(), *init = create();
    b->attrs[0].sample_type = PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_ID;
    b->attrs[0].id = 1;
    b->attrs[b->attr_count++] = (struct pc_built_attr){
        .sample_type = b->attrs[0].sample_type, .flags = PC_ATTR_EXCLUDE_KERNEL, .id = 2};
    pc_builder_mmap(init, 0, 1, 0x1000, 0x1000, "/early");
    b->features[PC_FEATURE_INIT_MAP] = pc_buffer_view(&init->data);
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuU", U64(0x1000), 1, 1, U64(9));
    pc_builder_record(b, PC_RECORD_EVENT_ID, 0, "UUU", U64(1), U64(1), U64(9));
    pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuU", U64(0x1000), 1, 1, U64(9));
    CHECK_STR(LINES(pc_builder_samples(b, NULL)), "tick 1/1 :1 1 0: ?@early\nother:u 1/1 :1 1 0: ?@early\n");
}

static void test_late_kernel_symbols_name_the_samples_after_them(void) {
    struct pc_builder *b = create();
    pc_builder_mmap(b, 0, -1, 0, UINT64_MAX, "[kernel.kallsyms]");
    pc_builder_sample(b, 1, 1, 1, CHAIN(IN_KERNEL, 0x18));
    pc_builder_record(b, PC_RECORD_KERNEL_SYMBOL, 0, "s", "10 T late\n20 T end\n");
    pc_builder_sample(b, 2, 1, 1, CHAIN(IN_KERNEL, 0x18));
    CHECK_STR(LINES(pc_builder_samples(b, NULL)),
              "tick 1/1 :1 1 1: ?@[kernel.kallsyms]\ntick 1/1 :1 1 1: late@[kernel.kallsyms]\n");
}

static void test_a_broken_feature_costs_only_itself(void) {
    struct pc_builder *b = create();
    b->features[PC_FEATURE_FILE] = pc_build_bytes("uu", 4, 0x01010101);
    add_file(b, "/app", 2, 0, (struct pc_bytes){0}, 0, "main");
    b->features[PC_FEATURE_BUILD_ID] = pc_bytes_str("junk");
    pc_builder_mmap(b, 0, 1, 0x1000, 0x1000, "/app");
    pc_builder_sample(b, 1, 1, 1, CHAIN(0x1000));
    struct pc_test_result result = pc_builder_samples(b, NULL);
    CHECK_INT(result.outcome, PC_OUTCOME_DAMAGED);
    CHECK_STR(LINES(result), "tick 1/1 :1 1 1: main@app\n");
    CHECK_CONTAINS(result.summary, "feature 128 (FILE) is broken");
    CHECK_CONTAINS(result.summary, "feature 2 (BUILD_ID) is broken");
}

PC_TEST_MAIN(TEST(test_each_kind_of_file_has_its_formula), TEST(test_file_order_and_inherited_names),
             TEST(test_split_records_inside_zstd_survive_a_copy),
             TEST(test_ids_and_mappings_from_outside_the_header),
             TEST(test_late_kernel_symbols_name_the_samples_after_them),
             TEST(test_a_broken_feature_costs_only_itself))
