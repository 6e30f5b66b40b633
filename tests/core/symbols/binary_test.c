#include "core/symbols/binary/binary.h"

#include "core/os/system.h"
#include "tests/support/binary_builder.h"

#include <time.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#if PC_HAVE_LZMA
#include <lzma.h>
#endif

static struct pc_elf *open_built(struct test_elf description) {
    struct pc_elf *elf = pc_elf_open(pc_test_arena(), pc_byte_range_of(test_elf(description)));
    REQUIRE(elf);
    return elf;
}

static struct pc_binary *load(struct test_elf description) {
    struct pc_binary *binary = pc_binary_create(
        pc_test_arena()->ctx, &(struct pc_binary_files){.elf = pc_byte_range_of(test_elf(description))});
    REQUIRE(binary && binary->elf);
    return binary;
}

static const char *name_at(struct test_elf description, uint64_t vaddr) {
    struct pc_binary *binary = load(description);
    struct pc_symbol_match match = pc_binary_symbol(binary, vaddr, false);
    const char *name = pc_arena_printf(pc_test_arena(), "%s%s", match.name ? match.name : "?",
                                       match.name && match.form == PC_NAME_PLT_TARGET ? "@plt" : "");
    pc_binary_destroy(binary);
    return name;
}

static void test_every_class_and_byte_order(void) {
    for (unsigned variant = 0; variant < 4; variant++) {
        struct test_elf built = {
            .is_32 = variant & 1,
            .big_endian = variant & 2,
            .build_id = "ABCDEFGH",
            .symtab = TEST_SYMBOLS(TEST_FUNCTION("late", 0x300, 8), TEST_FUNCTION("early", 0x10, 8)),
            .dynsym = TEST_SYMBOLS(TEST_FUNCTION("exported", 0x20, 8))};
        struct pc_elf *elf = open_built(built);
        uint64_t vaddr = 0;
        CHECK_STR(elf->build_id, "4142434445464748");
        CHECK(pc_elf_offset_to_vaddr(elf, TEST_TEXT_OFFSET + 5, &vaddr) && vaddr == TEST_TEXT_VADDR + 5);
        CHECK(!pc_elf_offset_to_vaddr(elf, TEST_TEXT_OFFSET + TEST_TEXT_BYTES, &vaddr));
        CHECK_INT(pc_elf_load_vaddr(elf, TEST_TEXT_VADDR + 16, UINT64_MAX).size, TEST_TEXT_BYTES - 16);
        CHECK_STR(name_at(built, TEST_TEXT_VADDR + 0x17), "early");
        CHECK_STR(name_at(built, TEST_TEXT_VADDR + 0x18), "?");
        CHECK_STR(name_at(built, TEST_TEXT_VADDR + 0x20), "exported");
        CHECK_STR(name_at(built, TEST_TEXT_VADDR + 0x300), "late");
    }
}

static void test_which_symbol_names_an_address(void) {
    enum { AT = TEST_TEXT_VADDR };
    static const struct {
        const char *want;
        struct test_symbol symbols[3];
    } rows[] = {
        {"sized",
         {TEST_SYMBOL("sizeless", AT, 0, TEST_FUNC, 1), TEST_SYMBOL("sized", AT, 64, TEST_WEAK_FUNC, 1)}},
        {"typed",
         {TEST_SYMBOL("label", AT, 0, TEST_LABEL, 1), TEST_SYMBOL("typed", AT, 0, TEST_LOCAL_FUNC, 1)}},
        {"local",
         {TEST_SYMBOL("weak_one", AT, 64, TEST_WEAK_FUNC, 1),
          TEST_SYMBOL("local", AT, 64, TEST_LOCAL_FUNC, 1)}},
        {"_global",
         {TEST_SYMBOL("local_one", AT, 64, TEST_LOCAL_FUNC, 1),
          TEST_SYMBOL("_global", AT, 64, TEST_FUNC, 1)}},
        {"read",
         {TEST_SYMBOL("__libc_read", AT, 64, TEST_FUNC, 1), TEST_SYMBOL("read", AT, 64, TEST_FUNC, 1)}},
        {"longer", {TEST_SYMBOL("short", AT, 64, TEST_FUNC, 1), TEST_SYMBOL("longer", AT, 64, TEST_FUNC, 1)}},
        {"outer",
         {TEST_SYMBOL("outer", AT, 64, TEST_FUNC, 1), TEST_SYMBOL("inner", AT + 4, 4, TEST_FUNC, 1)}},
        {"?", {TEST_SYMBOL("label", AT, 0, TEST_LABEL, 1), TEST_SYMBOL("ends_it", AT + 4, 4, TEST_FUNC, 1)}},
        {"function",
         {TEST_SYMBOL("function", AT, 64, TEST_FUNC, 1),
          TEST_SYMBOL("label_inside", AT + 8, 0, TEST_LABEL, 1)}},
        {"thumb",
         {TEST_SYMBOL("thumb", AT + 33, 2, TEST_FUNC, 1), TEST_SYMBOL("$t.1", AT + 32, 0, TEST_LABEL, 1)}},
        {"code", {TEST_SYMBOL("code", AT, 64, TEST_FUNC, 1), TEST_SYMBOL("$d", AT + 8, 0, TEST_LABEL, 1)}},
        {"?",
         {TEST_SYMBOL("undefined", AT, 64, TEST_FUNC, 0),
          TEST_SYMBOL("absolute", AT, 64, TEST_FUNC, 0xfff1)}},
        {"?", {TEST_SYMBOL("thread_local", AT, 64, TEST_TLS, 1), TEST_SYMBOL("", AT, 64, TEST_FUNC, 1)}},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++)
        CHECK_STR(name_at((struct test_elf){.is_32 = true, .machine = PC_EM_ARM, .symtab = rows[i].symbols},
                          AT + 32),
                  rows[i].want);
}

static void test_a_sizeless_symbol_ends_with_its_section(void) {
    struct test_elf built = {.symtab = TEST_SYMBOLS(TEST_FUNCTION("_init", 0, 0))};
    CHECK_STR(name_at(built, TEST_TEXT_VADDR + TEST_TEXT_BYTES - 1), "_init");
    CHECK_STR(name_at(built, TEST_TEXT_VADDR + TEST_TEXT_BYTES), "?");
}

static void test_a_kernel_module_is_laid_out_as_the_kernel_does(void) {
    struct pc_bytes code = pc_bytes_str("twenty bytes of code");
    struct test_elf built = {
        .kind = TEST_KERNEL_MODULE,
        .sections =
            TEST_SECTIONS({.name = ".init.text", .type = 1, .flags = 6, .address = 0, .content = code},
                          {.name = ".text.unlikely", .type = 1, .flags = 6, .address = 0, .content = code},
                          {.name = ".exit.text", .type = 1, .flags = 6, .address = 0, .content = code}),
        .symtab = TEST_SYMBOLS(
            TEST_SYMBOL("initialise", 0, 20, TEST_FUNC, 2), TEST_SYMBOL("hot", 0, 20, TEST_FUNC, 1),
            TEST_SYMBOL("cold", 0, 20, TEST_FUNC, 3), TEST_SYMBOL("leave", 0, 20, TEST_FUNC, 4))};
    CHECK_STR(name_at(built, 0), "hot");
    CHECK_STR(name_at(built, TEST_TEXT_BYTES), "cold");
    CHECK_STR(name_at(built, TEST_TEXT_BYTES + 32), "leave");
}

static void test_plt_slots_are_named_only_if_the_layout_is_known(void) {
    static const uint8_t code[80] = {0};
    struct pc_buffer relocations = {.arena = pc_test_arena()};
    for (uint64_t symbol = 2; symbol; symbol--) {
        pc_buffer_le64(&relocations, 0x9000 + 8 * symbol);
        pc_buffer_le64(&relocations, symbol << 32 | 1026);
        pc_buffer_le64(&relocations, 0);
    }
    struct test_section sections[] = {
        {.name = ".plt", .type = 1, .flags = 6, .address = 0x500, .content = pc_bytes_of(code, 64)},
        {.name = ".rela.plt",
         .type = PC_SHT_RELA,
         .flags = 2,
         .address = 0,
         .content = pc_buffer_view(&relocations)},
        {0}};
    struct test_elf built = {.machine = PC_EM_AARCH64,
                             .sections = sections,
                             .dynsym = TEST_SYMBOLS(TEST_SYMBOL("open", 0, 0, TEST_FUNC, 0),
                                                    TEST_SYMBOL("close", 0, 0, TEST_FUNC, 0))};
    CHECK_STR(name_at(built, 0x500 + 31), "?");
    CHECK_STR(name_at(built, 0x500 + 32), "open@plt");
    CHECK_STR(name_at(built, 0x500 + 63), "close@plt");
    sections[0].content.size = 72;
    CHECK_STR(name_at(built, 0x500 + 32), "?");

    struct pc_binary *binary = load(built);
    CHECK_STR(pc_binary_symbol(binary, 0x500, true).name, "@plt");
    pc_binary_destroy(binary);
}

static struct pc_bytes packed_section(const char *text, uint32_t type, uint64_t claimed_size) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    uint8_t packed[200];
    uLongf size = sizeof packed;
    if (type == 2)
        size = (uLongf)ZSTD_compress(packed, sizeof packed, text, strlen(text), 1);
    else
        compress(packed, &size, (const uint8_t *)text, (uLong)strlen(text));
    if (type == 0) {
        pc_buffer_str(&out, "ZLIB");
        test_put(&out, claimed_size, 8, true);
    } else {
        pc_buffer_le64(&out, type);
        pc_buffer_le64(&out, claimed_size);
        pc_buffer_le64(&out, 1);
    }
    pc_buffer_add(&out, packed, size);
    return pc_buffer_view(&out);
}

static void test_compressed_sections(void) {
    static const struct {
        uint32_t type;
        uint64_t size;
        const char *want;
    } rows[] = {{0, 5, "hello"}, {1, 5, "hello"}, {2, 5, "hello"}, {3, 5, ""},
                {1, 4, ""},      {1, 6, ""},      {2, 6, ""},      {1, UINT64_MAX, ""}};
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct test_section section = {.name = rows[i].type ? ".debug_str" : ".zdebug_str",
                                       .type = 1,
                                       .flags = rows[i].type ? PC_SHF_COMPRESSED : 0,
                                       .content = packed_section("hello", rows[i].type, rows[i].size)};
        struct pc_elf *elf = open_built((struct test_elf){.sections = TEST_SECTIONS(section)});
        struct pc_bytes content = pc_elf_content(elf, pc_elf_find(elf, ".debug_str"));
        CHECK_STR(pc_arena_text(pc_test_arena(), content.data, content.size), rows[i].want);
    }
    CHECK(pc_ok(pc_test_arena()->ctx));
}

static void test_mini_debug_info(void) {
    uint8_t packed[1024] = "not xz";
    size_t size = 6;
#if PC_HAVE_LZMA
    struct pc_bytes mini = test_elf(
        (struct test_elf){.kind = TEST_DEBUG_FILE, .symtab = TEST_SYMBOLS(TEST_FUNCTION("hidden", 0, 8))});
    size = 0;
    REQUIRE(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, mini.data, mini.size, packed, &size,
                                    sizeof packed) == LZMA_OK);
#endif
    struct test_section sections[] = {
        {.name = ".gnu_debugdata", .type = 1, .flags = 0, .address = 0, .content = pc_bytes_of(packed, size)},
        {0}};
    struct test_elf built = {.sections = sections, .dynsym = TEST_SYMBOLS(TEST_FUNCTION("exported", 8, 8))};
    CHECK_STR(name_at(built, TEST_TEXT_VADDR), PC_HAVE_LZMA ? "hidden" : "?");
    sections[0].content.size--;
    CHECK_STR(name_at(built, TEST_TEXT_VADDR), "?");
    CHECK_STR(name_at(built, TEST_TEXT_VADDR + 8), "exported");
}

static void test_a_file_that_changes_reads_as_damaged(void) {
    const char *path = pc_test_scratch_path("library.so");
    struct pc_bytes file = test_elf((struct test_elf){.symtab = TEST_SYMBOLS(TEST_FUNCTION("f", 0, 8))});
    pc_test_write(path, file);
    struct pc_byte_range range;
    REQUIRE(pc_byte_range_of_file(pc_test_arena()->ctx, path, &range));
    struct pc_elf *elf = pc_elf_open(pc_test_arena(), range);
    REQUIRE(elf);
    pc_os_sleep(20); // Until the clock of files has moved on.
#ifndef _WIN32
    REQUIRE(link(path, pc_test_scratch_path("in perf's cache")) == 0);
#endif
    CHECK_INT(pc_elf_content(elf, pc_elf_find(elf, ".text")).size, TEST_TEXT_BYTES);
    pc_test_write(path, pc_bytes_of(file.data, file.size - 1));
    CHECK_INT(pc_elf_content(elf, pc_elf_find(elf, ".symtab")).size, 0);
    CHECK(pc_ok(pc_test_arena()->ctx));
}

PC_TEST_MAIN(TEST(test_every_class_and_byte_order), TEST(test_which_symbol_names_an_address),
             TEST(test_a_sizeless_symbol_ends_with_its_section),
             TEST(test_a_kernel_module_is_laid_out_as_the_kernel_does),
             TEST(test_plt_slots_are_named_only_if_the_layout_is_known), TEST(test_compressed_sections),
             TEST(test_mini_debug_info), TEST(test_a_file_that_changes_reads_as_damaged))
