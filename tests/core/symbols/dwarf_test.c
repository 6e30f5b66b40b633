// The DWARF reader on what no compiler writes: files that would make it slow or large, and damaged ones.
#include "core/symbols/dwarf/dwarf.h"

#include "tests/support/binary_builder.h"

#define BYTES(literal) pc_bytes_of(literal, sizeof(literal) - 1)

enum { UNIT_CODE_BYTES = 2, MOST_UNITS = TEST_TEXT_BYTES / UNIT_CODE_BYTES };

/** DWARF 4 with `units` units. Each has two bytes of code, in its function `f` and on line 7 of its first
 * file. All of them share one table of abbreviations and one of lines. */
struct shape {
    size_t units;
    size_t unused_abbrevs, empty_attributes; // The attributes are those of `f`.
    size_t files, rows;
    size_t types; // In each unit, with a link to their sibling and a hundred bytes of children.
    size_t calls; // Inlined into `f`, beside each other. They share one list of `ranges` ranges.
    size_t ranges;
    size_t nested_calls; // Inlined into `f` and into each other, each on the line of its depth.
    bool origin_is_a_circle, has_unknown_code;
};

static struct pc_buffer empty(void) {
    return (struct pc_buffer){.arena = pc_test_arena()};
}

static void repeat(struct pc_buffer *out, size_t count, struct pc_bytes bytes) {
    while (count--)
        pc_buffer_bytes(out, bytes);
}

static void add_with_length(struct pc_buffer *out, const struct pc_buffer *content) {
    pc_buffer_le32(out, (uint32_t)content->size);
    pc_buffer_bytes(out, pc_buffer_view(content));
}

static struct pc_bytes abbrevs_of(const struct shape *shape) {
    struct pc_buffer out = empty();
    for (size_t code = 128; code < 128 + shape->unused_abbrevs; code++) {
        test_put(&out, 0x80 | (code & 0x7f) | code >> 7 << 8, 2, false);
        pc_buffer_bytes(&out, BYTES("\x24\0\0\0"));
    }
    pc_buffer_bytes(&out, BYTES("\1\x11\1\x10\x17\x11\1\x12\x0b\0\0")); // A unit: stmt_list, low_pc, high_pc.
    pc_buffer_bytes(&out, BYTES("\2\x2e\1"));                           // A function: name, low_pc, high_pc.
    repeat(&out, shape->empty_attributes, BYTES("\x3f\x19"));
    pc_buffer_bytes(&out, BYTES("\3\x08\x11\1\x12\x0b\0\0"));
    pc_buffer_bytes(&out, BYTES("\3\x13\1\1\x13\0\0"));   // A structure: sibling.
    pc_buffer_bytes(&out, BYTES("\4\x0d\0\0\0"));         // A member.
    pc_buffer_bytes(&out, BYTES("\5\x1d\0\x55\x17\0\0")); // A call: ranges.
    pc_buffer_bytes(&out,
                    BYTES("\6\x1d\1\x31\x13\x59\5\x11\1\x12\x0b\0\0\0")); // A call: origin, line, low, high.
    return pc_buffer_view(&out);
}

static void add_code_range(struct pc_buffer *out, size_t unit) {
    pc_buffer_le64(out, TEST_TEXT_VADDR + unit % MOST_UNITS * UNIT_CODE_BYTES);
    pc_buffer_char(out, UNIT_CODE_BYTES);
}

static void add_unit(struct pc_buffer *out, const struct shape *shape, size_t index) {
    enum { LENGTH_BYTES = 4, MEMBERS = 100 };
    struct pc_buffer unit = empty();
    pc_buffer_bytes(&unit, BYTES("\4\0\0\0\0\0\x08\1\0\0\0\0"));
    add_code_range(&unit, index);
    for (size_t i = 0; i < shape->types; i++) {
        pc_buffer_char(&unit, 3);
        pc_buffer_le32(&unit, (uint32_t)(LENGTH_BYTES + unit.size + 4 + MEMBERS + 1));
        pc_buffer_fill(&unit, 4, MEMBERS);
        pc_buffer_char(&unit, 0);
    }
    size_t function = LENGTH_BYTES + unit.size;
    pc_buffer_bytes(&unit, BYTES("\2f\0"));
    add_code_range(&unit, index);
    repeat(&unit, shape->calls, BYTES("\5\0\0\0\0"));
    for (size_t depth = 1; depth <= shape->nested_calls; depth++) {
        size_t itself = LENGTH_BYTES + unit.size;
        pc_buffer_char(&unit, 6);
        pc_buffer_le32(&unit, (uint32_t)(shape->origin_is_a_circle ? itself : function));
        pc_buffer_le16(&unit, (uint16_t)depth);
        add_code_range(&unit, index);
    }
    pc_buffer_fill(&unit, 99, shape->has_unknown_code && index == 0);
    pc_buffer_fill(&unit, 0, shape->nested_calls + 2);
    add_with_length(out, &unit);
}

static struct pc_bytes lines_of(const struct shape *shape) {
    struct pc_buffer header = empty(), table = empty(), out = empty();
    pc_buffer_bytes(&header, BYTES("\1\1\1\xfb\x0e\x0d\0\1\1\1\1\0\0\0\1\0\0\1/src\0\0"));
    repeat(&header, shape->files + 1, BYTES("a.c\0\1\0\0"));
    pc_buffer_char(&header, 0);
    pc_buffer_bytes(&table, BYTES("\4\0"));
    add_with_length(&table, &header);
    pc_buffer_bytes(&table, BYTES("\0\x09\2")); // set_address
    pc_buffer_le64(&table, TEST_TEXT_VADDR);
    pc_buffer_bytes(&table, BYTES("\3\6\1\2\x80\x20")); // Line 7 for 4,096 bytes,
    pc_buffer_fill(&table, 0x21, shape->rows);          // and then rows of one byte each.
    pc_buffer_bytes(&table, BYTES("\0\1\1"));           // end_sequence
    add_with_length(&out, &table);
    return pc_buffer_view(&out);
}

static struct pc_bytes file_of(const struct shape *shape) {
    struct pc_buffer info = empty(), ranges = empty();
    for (size_t i = 0; i < shape->units; i++)
        add_unit(&info, shape, i);
    for (size_t i = 0; i < shape->ranges; i++) { // These are empty, so they take time and no memory.
        pc_buffer_le64(&ranges, 1);
        pc_buffer_le64(&ranges, 1);
    }
    pc_buffer_fill(&ranges, 0, 16);
    return test_elf((struct test_elf){
        .sections = TEST_SECTIONS({.name = ".debug_info", .type = 1, .content = pc_buffer_view(&info)},
                                  {.name = ".debug_abbrev", .type = 1, .content = abbrevs_of(shape)},
                                  {.name = ".debug_ranges", .type = 1, .content = pc_buffer_view(&ranges)},
                                  {.name = ".debug_line", .type = 1, .content = lines_of(shape)})});
}

struct outcome {
    size_t file_bytes, answers; // Of the lookups, those that gave frames.
    uint64_t work;
    unsigned went_without;
    const char *damage; // "SECTION+OFFSET", or "".
    const char *frames; // Of the last lookup: the first two and the last two.
};

static const char *describe(const struct pc_source_frame *frames, size_t count) {
    struct pc_buffer out = empty();
    pc_buffer_printf(&out, "%zu:", count);
    for (size_t i = 0; i < count; i++)
        if (i < 2 || i + 2 >= count)
            pc_buffer_printf(&out, " %s@%s:%u", frames[i].function ? frames[i].function : "?",
                             frames[i].file ? frames[i].file : "?", frames[i].line);
    return pc_buffer_cstr(&out);
}

/** Looks up an address in each of the first `lookups` units. */
static struct outcome try_shape(struct shape shape, size_t lookups, uint64_t budget) {
    struct pc_bytes file = file_of(&shape);
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = budget});
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_elf *elf = pc_elf_open(&arena, pc_byte_range_of(file));
    struct pc_dwarf *dwarf = elf ? pc_dwarf_create(&(struct pc_dwarf_files){.elf = elf}) : NULL;
    REQUIRE(dwarf);
    struct outcome outcome = {.file_bytes = file.size, .damage = ""};
    for (size_t i = 0; i < lookups; i++) {
        struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
        size_t count = pc_dwarf_frames(dwarf, TEST_TEXT_VADDR + i * UNIT_CODE_BYTES, frames);
        outcome.answers += count != 0;
        outcome.frames = describe(frames, count);
    }
    const char *section = NULL;
    uint64_t offset = 0;
    if (pc_dwarf_damage(dwarf, &section, &offset))
        outcome.damage = pc_arena_printf(pc_test_arena(), "%s+%u", section, (unsigned)offset);
    outcome.work = pc_dwarf_work_done(dwarf);
    outcome.went_without = ctx.went_without;
    CHECK(pc_ok(&ctx));
    pc_dwarf_destroy(dwarf);
    pc_arena_release(&arena);
    CHECK_INT(ctx.used_bytes, 0);
    return outcome;
}

static void test_only_what_is_asked_for_is_decoded(void) {
    struct shape shape = {.units = 100, .calls = 200};
    struct outcome one = try_shape(shape, 1, 0);
    struct outcome all = try_shape(shape, shape.units, 0);
    CHECK_STR(one.frames, "1: f@/src/a.c:7");
    CHECK_INT(all.answers, shape.units);
    CHECK(one.work * 50 < all.work);
}

static void test_types_are_jumped_over(void) {
    struct outcome outcome = try_shape((struct shape){.units = 1, .types = 1000}, 1, 0);
    CHECK_STR(outcome.frames, "1: f@/src/a.c:7");
    CHECK(outcome.work * 10 < outcome.file_bytes);
}

static void test_what_units_share_is_decoded_once(void) {
    for (size_t scale = 1; scale <= 4; scale *= 4) {
        struct shape shape = {.units = 200 * scale,
                              .unused_abbrevs = 2000 * scale,
                              .empty_attributes = 2000 * scale,
                              .files = 2000 * scale,
                              .rows = 20000 * scale};
        struct outcome outcome = try_shape(shape, shape.units, 0);
        CHECK_INT(outcome.answers, shape.units);
        CHECK(outcome.work < 2 * outcome.file_bytes);
        CHECK_INT(outcome.went_without, 0);
    }
}

static void test_a_list_that_many_share_cannot_make_the_work_quadratic(void) {
    for (size_t scale = 1; scale <= 4; scale *= 4) {
        struct outcome outcome =
            try_shape((struct shape){.units = 1, .calls = 2000 * scale, .ranges = 2000 * scale}, 1, 0);
        CHECK_INT(outcome.answers, 0);
        CHECK(outcome.work < 40 * outcome.file_bytes);
        CHECK_INT(outcome.went_without, PC_WITHOUT_UNSAFE);
    }
}

static void test_what_is_too_large_is_left_out_without_failing(void) {
    enum { BUDGET = 4 << 20 };
    struct outcome rows = try_shape((struct shape){.units = 1, .rows = 500000}, 1, BUDGET);
    CHECK_STR(rows.frames, "1: f@?:0");
    CHECK_INT(rows.went_without, PC_WITHOUT_TOO_LARGE);
    const struct shape shapes[] = {{.units = 50000},
                                   {.units = MOST_UNITS},
                                   {.units = 1, .files = 300000},
                                   {.units = 1, .calls = 300000}};
    for (size_t i = 0; i < PC_COUNT(shapes); i++)
        CHECK_INT(try_shape(shapes[i], MOST_UNITS, BUDGET).went_without, PC_WITHOUT_TOO_LARGE);
}

static void test_deep_inlining_keeps_the_innermost_calls_and_the_function(void) {
    CHECK_STR(try_shape((struct shape){.units = 1, .nested_calls = 2}, 1, 0).frames,
              "3: f@/src/a.c:7 f@?:2 f@?:1");
    CHECK_STR(try_shape((struct shape){.units = 1, .nested_calls = 500}, 1, 0).frames,
              "128: f@/src/a.c:7 f@?:500 f@?:375 f@?:1");
    struct outcome too_deep = try_shape((struct shape){.units = 1, .nested_calls = 5000}, 1, 0);
    CHECK_INT(too_deep.answers, 0);
    CHECK_CONTAINS(too_deep.damage, ".debug_info+");
}

static void test_a_circle_of_origins_gives_no_name(void) {
    CHECK_STR(
        try_shape((struct shape){.units = 1, .nested_calls = 1, .origin_is_a_circle = true}, 1, 0).frames,
        "2: ?@/src/a.c:7 f@?:1");
}

/** The line could be one of an inlined call that is lost, so it must not be given to the function. */
static void test_a_damaged_function_gives_nothing_and_costs_no_other(void) {
    struct outcome outcome = try_shape((struct shape){.units = 2, .has_unknown_code = true}, 2, 0);
    CHECK_INT(outcome.answers, 1);
    CHECK_STR(outcome.frames, "1: f@/src/a.c:7");
    CHECK_STR(outcome.damage, ".debug_info+37"); // After a header of 11 bytes, a root of 14 and `f` of 12.
}

PC_TEST_MAIN(TEST(test_only_what_is_asked_for_is_decoded), TEST(test_types_are_jumped_over),
             TEST(test_what_units_share_is_decoded_once),
             TEST(test_a_list_that_many_share_cannot_make_the_work_quadratic),
             TEST(test_what_is_too_large_is_left_out_without_failing),
             TEST(test_deep_inlining_keeps_the_innermost_calls_and_the_function),
             TEST(test_a_circle_of_origins_gives_no_name),
             TEST(test_a_damaged_function_gives_nothing_and_costs_no_other))
