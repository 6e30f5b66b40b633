#include "tests/support/symbols_fixture.h"

#define TEXT UINT64_C(0xffffffff81000000)
#define MODULE UINT64_C(0xffffffffc0000000)

static const char listed[] = "0000000000000000 A fixed_percpu_data\n"
                             "ffffffff81000100 T later\r\n"
                             "ffffffff81000000 T _text\n"
                             "ffffffff81000000 t startup\n"
                             "not a symbol\n"
                             "ffffffff81000040 r constant\n"
                             "ffffffff81000080 t \n"
                             "ffffffffc0000010 t play\t[snd_pcm]\n"
                             "ffffffffc0100000 t other\t[snd]";

static uint32_t map_kernel(struct symbols_fixture *fixture, uint64_t text, const char *build_id) {
    struct pc_map_event map = {.start = text,
                               .length = UINT64_MAX - text,
                               .pgoff = text,
                               .path = pc_bytes_str("[kernel.kallsyms]_text"),
                               .build_id = pc_bytes_str(build_id),
                               .kernel = true,
                               .executable = true,
                               .anchor = pc_bytes_str("_text")};
    return pc_symbolizer_add_mapping(fixture->symbolizer, PC_NO_ID, &map);
}

static uint32_t map_module(struct symbols_fixture *fixture, const char *path) {
    struct pc_map_event map = {
        .start = MODULE, .length = 0x10000, .path = pc_bytes_str(path), .kernel = true, .executable = true};
    return pc_symbolizer_add_mapping(fixture->symbolizer, PC_NO_ID, &map);
}

static void test_a_list_is_shifted_to_the_recorded_boot(void) {
    for (uint64_t shift = 0; shift <= 0x200000; shift += 0x200000) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->options.kallsyms = symbols_fixture_write("listed", pc_bytes_str(listed));
        uint32_t kernel = map_kernel(fixture, TEXT + shift, NULL);
        CHECK_STR(symbols_fixture_name(fixture, kernel, TEXT + shift + 0x7f), "startup");
        CHECK_STR(symbols_fixture_name(fixture, kernel, TEXT + shift + 0x80), "?");
        CHECK_STR(symbols_fixture_name(fixture, kernel, TEXT + shift + 0x1fff), "later");
        CHECK_STR(symbols_fixture_name(fixture, kernel, TEXT + shift + 0x2000), "?");
        CHECK_STR(symbols_fixture_name(fixture, kernel, MODULE + 0x10), shift ? "?" : "play");
        CHECK_STR(symbols_fixture_name(fixture, map_module(fixture, "/lib/snd-pcm.ko.xz"), MODULE + 0x10),
                  shift ? "?" : "play");
        CHECK_STR(symbols_fixture_name(fixture, map_module(fixture, "[snd_pcm]"), MODULE + 0x2000), "?");
        CHECK_STR(symbols_fixture_name(fixture, map_module(fixture, "/lib/snd.ko"), MODULE + 0x10), "?");
        symbols_fixture_destroy(fixture);
    }
}

static void test_where_lists_are_found(void) {
    static const struct {
        const char *place;
        bool is_used;
    } rows[] = {
        {"perf.data.symfs/kallsyms", true},
        {"symfs/kallsyms", true},
        {"symfs/proc/kallsyms", true},
        {"symfs/.debug/.build-id/41/42434445464748/kallsyms", true},
        {"build/.build-id/41/42434445464748/kallsyms", true},
        {"build/deep/[kernel.kallsyms]/4142434445464748/kallsyms", true},
        {"build/old/[kernel.kallsyms]/4142434445464748", true},
        {"build/[kernel.kallsyms]/4142434445464749/kallsyms", false},
        {"build/kallsyms", false},
        {"build/proc/kallsyms", false},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        symbols_fixture_add_symdir(fixture, "build");
        const char *path = symbols_fixture_write(rows[i].place, pc_bytes_str(listed));
        const char *name = symbols_fixture_name(fixture, map_kernel(fixture, TEXT, "ABCDEFGH"), TEXT);
        CHECK_ROW(rows[i].place, strcmp(name, rows[i].is_used ? "startup" : "?") == 0);
        CHECK(remove(path) == 0);
        symbols_fixture_destroy(fixture);
    }
}

static void test_a_useless_list_is_reported(void) {
    for (int exists = 0; exists < 2; exists++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->options.kallsyms = pc_test_scratch_path("listed");
        if (exists)
            symbols_fixture_write("listed", pc_bytes_str("0000000000000000 T _text\n"));
        CHECK_STR(symbols_fixture_name(fixture, map_kernel(fixture, TEXT, NULL), TEXT), "?");
        CHECK_CONTAINS(symbols_fixture_report(fixture), exists ? "has no addresses" : "cannot be read");
        symbols_fixture_destroy(fixture);
    }
}

static void test_an_embedded_list_and_the_fall_back_to_it(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->recording.kallsyms = pc_bytes_str(listed);
    uint32_t kernel = map_kernel(fixture, TEXT, NULL);
    uint32_t module = map_module(fixture, "/lib/snd-pcm.ko");
    CHECK_STR(symbols_fixture_name(fixture, kernel, TEXT), "startup");
    CHECK_STR(symbols_fixture_name(fixture, module, MODULE + 0x10), "?");
    fixture->recording.quirks.modules_fall_back_to_kernel = true;
    CHECK_STR(symbols_fixture_name(fixture, module, MODULE + 0x10), "play [snd_pcm]");
    CHECK_INT(fixture->frame.mapping, kernel);
    symbols_fixture_destroy(fixture);
}

static void test_images(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    struct test_elf vmlinux = {.build_id = "ABCD",
                               .symtab = TEST_SYMBOLS(TEST_SYMBOL("_text", TEST_TEXT_VADDR, 0, TEST_LABEL, 1),
                                                      TEST_FUNCTION("schedule", 0x40, 8))};
    const struct test_symbol *probe = TEST_SYMBOLS(TEST_SYMBOL("probe", 0x20, 8, TEST_FUNC, 1));
    fixture->options.vmlinux = symbols_fixture_write("image", test_elf(vmlinux));
    symbols_fixture_write("symfs/real.ko",
                          test_elf((struct test_elf){.kind = TEST_KERNEL_MODULE, .symtab = probe}));
    symbols_fixture_write("perf.data.symfs/stub.ko",
                          test_elf((struct test_elf){.kind = TEST_STUB, .symtab = probe}));
    CHECK_STR(symbols_fixture_name(fixture, map_kernel(fixture, TEXT, "ABCD"), TEXT + 0x40), "schedule");
    CHECK_STR(symbols_fixture_name(fixture, map_kernel(fixture, TEXT, "EFGH"), TEXT + 0x40), "?");
    CHECK_STR(symbols_fixture_name(fixture, map_module(fixture, "/real.ko"), MODULE + 0x20), "probe");
    CHECK_STR(symbols_fixture_name(fixture, map_module(fixture, "/stub.ko"), MODULE + 0x20), "probe");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "image has the build id 41424344");
    symbols_fixture_destroy(fixture);
}

static void test_a_bpf_program_is_its_own_symbol(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    struct pc_map_event map = {.start = MODULE,
                               .length = 64,
                               .path = pc_bytes_str("bpf_prog_12_filter"),
                               .function = pc_bytes_str("bpf_prog_12_filter"),
                               .kernel = true,
                               .executable = true};
    CHECK_STR(symbols_fixture_name(fixture, pc_symbolizer_add_mapping(fixture->symbolizer, PC_NO_ID, &map),
                                   MODULE + 9),
              "bpf_prog_12_filter");
    CHECK_INT(fixture->frame.symbol_offset, 9);
    symbols_fixture_destroy(fixture);
}

PC_TEST_MAIN(TEST(test_a_list_is_shifted_to_the_recorded_boot), TEST(test_where_lists_are_found),
             TEST(test_a_useless_list_is_reported), TEST(test_an_embedded_list_and_the_fall_back_to_it),
             TEST(test_images), TEST(test_a_bpf_program_is_its_own_symbol))
