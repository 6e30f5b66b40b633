// Go's table of functions in each layout, word size and byte order, and damaged. Real binaries are too large
// to keep here; tests/interop/test_gopclntab.py builds those.
#include "core/symbols/go/gopclntab.h"

#include "tests/support/binary_builder.h"

#define BYTES(literal) pc_bytes_of(literal, sizeof(literal) - 1)

enum { TABLE_ADDRESS = 0x300000, TREE_ADDRESS = 0x400000, DATA_ADDRESS = 0x500000, PADDED_BYTES = 32 };
enum flaw { SOUND, CALL_IS_ITS_OWN_CALLER, TREE_IS_ELSEWHERE, CODE_HAS_MOVED, UNKNOWN_VERSION };

/** One function, main.outer, on lines 10, 20 and 11 for 8 bytes each. Line 20 is of main.inner, which line 10
 *  calls. */
struct binary {
    unsigned version; // 16, 18 or 20.
    bool is_32, big_endian;
    enum flaw flaw;
};

static void put(const struct binary *b, struct pc_buffer *out, uint64_t value, size_t bytes) {
    test_put(out, value, bytes, b->big_endian);
}

static size_t word_of(const struct binary *b) {
    return b->is_32 ? 4 : 8;
}

static struct pc_bytes functions_of(const struct binary *b) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    bool is_old = b->version == 16;
    size_t field = is_old ? word_of(b) : 4;
    uint64_t start = is_old ? TEST_TEXT_VADDR : 0;
    uint64_t list_and_entry[] = {start, 3 * field, start + PADDED_BYTES, start};
    for (size_t i = 0; i < PC_COUNT(list_and_entry); i++)
        put(b, &out, list_and_entry[i], field);
    // The name, three fields that are not read, the tables of files and lines, the number of other tables,
    // and the first file.
    static const uint32_t fields[] = {0, 0, 0, 0, 1, 4, 3, 0};
    for (size_t i = 0; i < PC_COUNT(fields); i++)
        put(b, &out, fields[i], 4);
    put(b, &out, 9, b->version == 20 ? 4 : 0); // The start line.
    pc_buffer_bytes(&out, BYTES("\0\0\0\4"));  // Four kinds of other data.
    pc_buffer_fill(&out, 0, 8);
    put(b, &out, 11, 4); // The table of inlined calls.
    pc_buffer_fill(&out, 0, out.size % field + 3 * field);
    put(b, &out, (is_old ? TREE_ADDRESS : 0U) + (b->flaw == TREE_IS_ELSEWHERE ? 4U : 0U), field);
    return pc_buffer_view(&out);
}

static struct pc_bytes tree_of(const struct binary *b) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    pc_buffer_fill(&out, 0, b->version == 20 ? 4 : 12);
    put(b, &out, sizeof "main.outer", 4);
    put(b, &out, b->flaw == CALL_IS_ITS_OWN_CALLER ? 8 : 4, 4);
    put(b, &out, 19, 4);
    pc_buffer_fill(&out, 0, 16);
    return pc_buffer_view(&out);
}

static struct pc_bytes binary_of(const struct binary *b) {
    // A pair in a table is twice the change of the value (less one for a fall), and a length in steps of 4.
    const struct pc_bytes parts[] = {BYTES("main.outer\0main.inner\0"), BYTES("\0\0\0\0"),
                                     BYTES("/src/a.go\0"),
                                     BYTES("\0"
                                           "\2\6\0"
                                           "\x16\2\x14\2\x11\2\0"
                                           "\0\2\2\2\1\2\0"),
                                     functions_of(b)};
    size_t word = word_of(b);
    struct pc_buffer table = {.arena = pc_test_arena()}, data = table;
    uint32_t magic = b->version == 16 ? 0xfffffffa : b->version == 18 ? 0xfffffff0 : 0xfffffff1;
    put(b, &table, b->flaw == UNKNOWN_VERSION ? 0xfffffff2 : magic, 4);
    pc_buffer_bytes(&table, BYTES("\0\0\4"));
    put(b, &table, word, 1);
    put(b, &table, 1, word);
    pc_buffer_fill(&table, 0, (b->version == 16 ? 1 : 2) * word);
    pc_buffer_fill(&data, 0, 3 * word); // Other variables come first.
    put(b, &data, TABLE_ADDRESS, word);
    size_t offset = table.size + PC_COUNT(parts) * word;
    for (size_t i = 0; i < PC_COUNT(parts); offset += parts[i++].size) {
        put(b, &table, offset, word);
        put(b, &data, TABLE_ADDRESS + offset, word);
        put(b, &data, parts[i].size, word);
        put(b, &data, parts[i].size, word);
    }
    for (size_t i = 0; i < PC_COUNT(parts); i++)
        pc_buffer_bytes(&table, parts[i]);
    pc_buffer_fill(&data, 0, 4 * word);
    put(b, &data, TEST_TEXT_VADDR, word);
    put(b, &data, TEST_TEXT_VADDR + PADDED_BYTES + (b->flaw == CODE_HAS_MOVED ? 16U : 0U), word);
    put(b, &data, TEST_TEXT_VADDR, word);
    pc_buffer_fill(&data, 0, (b->version == 20 ? 17 : 15) * word);
    put(b, &data, TREE_ADDRESS, word);
    pc_buffer_fill(&data, 0, 8 * word);
    return test_elf((struct test_elf){
        .is_32 = b->is_32,
        .big_endian = b->big_endian,
        .sections = TEST_SECTIONS(
            {.name = ".gopclntab",
             .type = 1,
             .flags = 2,
             .address = TABLE_ADDRESS,
             .content = pc_buffer_view(&table)},
            {.name = ".rodata", .type = 1, .flags = 2, .address = TREE_ADDRESS, .content = tree_of(b)},
            {.name = ".noptrdata",
             .type = 1,
             .flags = 3,
             .address = DATA_ADDRESS,
             .content = pc_buffer_view(&data)})});
}

/** The frames of each 8 bytes, and whether damage was noted. */
static const char *read_all(struct binary binary) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_elf *elf = pc_elf_open(&arena, pc_byte_range_of(binary_of(&binary)));
    REQUIRE(elf);
    struct pc_go *go = pc_go_create(elf);
    struct pc_buffer out = {.arena = pc_test_arena()};
    for (uint64_t offset = 7; go && offset < PADDED_BYTES; offset += 8) {
        struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
        size_t count = pc_go_frames(go, TEST_TEXT_VADDR + offset, frames);
        for (size_t i = 0; i < count; i++)
            pc_buffer_printf(&out, "%s%s %s:%u (%u)", i ? " < " : "", frames[i].function, frames[i].file,
                             frames[i].line, frames[i].start_line);
        pc_buffer_char(&out, '|');
        const char *name = NULL;
        uint64_t start = 0;
        uint64_t size = 0;
        CHECK(pc_go_function(go, TEST_TEXT_VADDR + offset, &name, &start, &size) == (offset < 24));
        CHECK(offset >= 24 || (start == TEST_TEXT_VADDR && size == 24));
    }
    pc_buffer_str(&out, ctx.went_without ? "damaged" : "");
    pc_go_destroy(go);
    pc_arena_release(&arena);
    CHECK(pc_ok(&ctx) && ctx.used_bytes == 0);
    return pc_buffer_cstr(&out);
}

static void test_layouts(void) {
    for (unsigned kind = 0; kind < 12; kind++) {
        struct binary binary = {.version = 16 + 2 * (kind / 4), .is_32 = kind & 1, .big_endian = kind & 2};
        CHECK_STR(
            read_all(binary),
            binary.version == 20
                ? "main.outer /src/a.go:10 (9)|main.inner /src/a.go:20 (19) < main.outer /src/a.go:10 (9)|"
                  "main.outer /src/a.go:11 (9)||"
                : "main.outer /src/a.go:10 (0)|main.inner /src/a.go:20 (0) < main.outer /src/a.go:10 (0)|"
                  "main.outer /src/a.go:11 (0)||");
    }
}

static void test_flaws(void) {
    const char *without_the_call = "main.outer /src/a.go:10 (9)||main.outer /src/a.go:11 (9)||damaged";
    CHECK_STR(read_all((struct binary){.version = 20, .flaw = CALL_IS_ITS_OWN_CALLER}), without_the_call);
    CHECK_STR(read_all((struct binary){.version = 20, .flaw = TREE_IS_ELSEWHERE}), without_the_call);
    CHECK_STR(read_all((struct binary){.version = 20, .flaw = CODE_HAS_MOVED}), "damaged");
    CHECK_STR(read_all((struct binary){.version = 20, .flaw = UNKNOWN_VERSION}), "");
}

PC_TEST_MAIN(TEST(test_layouts), TEST(test_flaws))
