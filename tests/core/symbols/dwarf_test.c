// Debug information that would make libdw take far more memory than the file has bytes.
#include "core/symbols/dwarf/libdw.h"

#include "tests/support/binary_builder.h"

#include <stdio.h>

#if PC_HAVE_LIBDW
enum { BUDGET_BYTES = 32 << 20, FUNCTION_BYTES = 16 };

/** Every unit has the same function `f`, on line 7 of the first file, and they share all tables. */
struct shape {
    const char *name;
    size_t units, unused_abbrevs, empty_attributes, files, folder_bytes, rows;
    bool has_function, has_line;
    unsigned without;
};

static void repeat(struct pc_buffer *out, size_t count, struct pc_bytes bytes) {
    while (count--)
        pc_buffer_bytes(out, bytes);
}

#define BYTES(literal) pc_bytes_of(literal, sizeof(literal) - 1)

static struct pc_bytes with_length(const struct pc_buffer *content) {
    uint8_t *out = pc_arena_array(pc_test_arena(), 4 + content->size, 1);
    REQUIRE(out && content->data);
    pc_store_le32(out, (uint32_t)content->size);
    memcpy(out + 4, content->data, content->size);
    return pc_bytes_of(out, 4 + content->size);
}

static struct pc_bytes abbrevs_of(const struct shape *shape) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    for (size_t code = 128; code < 128 + shape->unused_abbrevs; code++) {
        test_put(&out, 0x80 | (code & 0x7f) | code >> 7 << 8, 2, false);
        pc_buffer_bytes(&out, BYTES("\x24\0\0\0"));
    }
    // The unit has stmt_list, low_pc and high_pc; the function a name, low_pc and high_pc.
    pc_buffer_bytes(&out, BYTES("\1\x11\1\x10\x17\x11\1\x12\x0b\0\0\2\x2e\0"));
    repeat(&out, shape->empty_attributes, BYTES("\x3f\x19"));
    pc_buffer_bytes(&out, BYTES("\3\x08\x11\1\x12\x0b\0\0\0"));
    return pc_buffer_view(&out);
}

static struct pc_bytes info_of(const struct shape *shape) {
    struct pc_buffer unit = {.arena = pc_test_arena()}, out = unit;
    pc_buffer_bytes(&unit, BYTES("\4\0\0\0\0\0\x08\1\0\0\0\0"));
    pc_buffer_le64(&unit, TEST_TEXT_VADDR);
    pc_buffer_bytes(&unit, BYTES("\x10\2f\0"));
    pc_buffer_le64(&unit, TEST_TEXT_VADDR);
    pc_buffer_bytes(&unit, BYTES("\x10\0"));
    repeat(&out, shape->units, with_length(&unit));
    return pc_buffer_view(&out);
}

static struct pc_bytes lines_of(const struct shape *shape) {
    struct pc_buffer header = {.arena = pc_test_arena()}, table = header;
    pc_buffer_bytes(&header, BYTES("\1\1\1\xfb\x0e\x0d\0\1\1\1\1\0\0\0\1\0\0\1"));
    repeat(&header, shape->folder_bytes, BYTES("/"));
    pc_buffer_bytes(&header, BYTES("\0\0"));
    repeat(&header, shape->files, BYTES("a\0\1\0\0"));
    pc_buffer_char(&header, 0);
    pc_buffer_bytes(&table, BYTES("\4\0"));
    pc_buffer_bytes(&table, with_length(&header));
    pc_buffer_bytes(&table, BYTES("\0\x09\2")); // set_address
    pc_buffer_le64(&table, TEST_TEXT_VADDR);
    pc_buffer_bytes(&table, BYTES("\3\6"));         // advance_line
    repeat(&table, shape->rows, BYTES("\1"));       // copy
    pc_buffer_bytes(&table, BYTES("\2\x10\0\1\1")); // advance_pc, end_sequence
    return with_length(&table);
}

static void check_shape(const struct shape *shape) {
    struct pc_bytes file =
        test_elf((struct test_elf){.sections = TEST_SECTIONS({".debug_info", 1, 0, 0, info_of(shape)},
                                                             {".debug_abbrev", 1, 0, 0, abbrevs_of(shape)},
                                                             {".debug_line", 1, 0, 0, lines_of(shape)})});
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = BUDGET_BYTES});
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_dwarf *dwarf = pc_dwarf_create(pc_elf_open(&arena, pc_byte_range_of(file)), NULL);
    struct pc_source_frame frames[PC_DWARF_MAX_FRAMES] = {{0}};
    if (dwarf)
        pc_dwarf_frames(dwarf, TEST_TEXT_VADDR + FUNCTION_BYTES / 2, frames);
    CHECK_ROW(shape->name, pc_ok(&ctx));
    CHECK_ROW(shape->name, (frames[0].function != NULL) == shape->has_function);
    CHECK_ROW(shape->name, frames[0].line == (shape->has_line ? 7 : 0));
    CHECK_ROW(shape->name, ctx.went_without == shape->without);
    CHECK_ROW(shape->name,
              !shape->has_line || ctx.used_bytes > shape->files * shape->folder_bytes + 32 * shape->rows);
    pc_dwarf_destroy(dwarf);
    pc_arena_release(&arena);
    CHECK_ROW(shape->name, ctx.used_bytes == 0);
}

static void test_libdw_is_kept_within_the_budget(void) {
    static const struct shape shapes[] = {
        {"a little of everything", 20, 100, 20, 100, 1000, 10000, true, true, 0},
        {"many units", 20000, 0, 0, 1, 1, 1, false, false, PC_WITHOUT_TOO_LARGE},
        {"units that share many abbreviations", 1000, 10000, 0, 1, 1, 1, false, false, PC_WITHOUT_UNSAFE},
        {"attributes without bytes", 1, 0, 1000, 1, 1, 1, false, true, PC_WITHOUT_UNSAFE},
        {"many files in a long folder", 1, 0, 0, 20000, 4000, 1, true, false, PC_WITHOUT_UNSAFE},
        {"many rows", 1, 0, 0, 1, 1, 500000, true, false, PC_WITHOUT_TOO_LARGE},
    };
    for (size_t i = 0; i < PC_COUNT(shapes); i++)
        check_shape(&shapes[i]);
}

PC_TEST_MAIN(TEST(test_libdw_is_kept_within_the_budget))
#else
int main(void) {
    puts("skipped: built without libdw");
    return 0;
}
#endif
