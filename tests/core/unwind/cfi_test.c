#include "core/unwind/cfi.h"

#include "tests/core/unwind/frames.h"

enum { FUNCTION = 0x1000, FUNCTION_BYTES = 0x400 };

// Version 1, no augmentation, factors 1 and -8, return column 16; cfa = r7 + 8, r16 at cfa - 8.
#define CIE_END "\x01\x78\x10\x0c\x07\x08\x90\x01"
static const struct pc_bytes plain_cie = BYTES("\x01\0" CIE_END);

static void add_number(struct pc_buffer *b, uint64_t value, size_t size, bool big_endian) {
    uint8_t bytes[8];
    pc_store64(bytes, value, big_endian);
    pc_buffer_add(b, bytes + (big_endian ? 8 - size : 0), size);
}

struct dialect {
    bool is_debug_frame, big_endian, wide;
};

static void add_header(struct pc_buffer *b, struct dialect dialect, uint64_t id, size_t body_bytes) {
    size_t size = dialect.wide ? 8 : 4;
    pc_buffer_fill(b, 0xff, size - 4);
    add_number(b, size + body_bytes, size, dialect.big_endian);
    add_number(b, id, size, dialect.big_endian);
}

/** In a section with one CIE and one FDE. `program` includes the FDE's augmentation data. */
static const char *look_up(struct dialect dialect, struct pc_bytes cie, struct pc_bytes program,
                           uint64_t address) {
    struct pc_buffer b = {.arena = pc_test_arena()};
    add_header(&b, dialect, dialect.is_debug_frame ? UINT64_MAX : 0, cie.size);
    pc_buffer_bytes(&b, cie);
    add_header(&b, dialect, dialect.is_debug_frame ? 0 : b.size + (dialect.wide ? 12 : 4), 16 + program.size);
    add_number(&b, FUNCTION, 8, dialect.big_endian);
    add_number(&b, FUNCTION_BYTES, 8, dialect.big_endian);
    pc_buffer_bytes(&b, program);

    struct pc_cfi cfi;
    pc_cfi_init(
        &cfi, (struct pc_cfi_section){{pc_buffer_view(&b), 0}, dialect.is_debug_frame, dialect.big_endian, 8},
        (struct pc_loaded_bytes){0});
    struct pc_row row;
    return lookup_text(pc_cfi_find(b.arena, &cfi, machine_of(PC_ARCH_X86_64), address, &row), &row);
}

static void test_instructions(void) {
    static const struct {
        struct pc_bytes program;
        const char *want; // At FUNCTION + 4.
    } cases[] = {
        {BYTES(""), "r7+8 16=[-8]"},
        {BYTES("\x41\x0e\x10\x86\x02\x43\x0d\x06\x41\x0e\x20"), "r6+16 6=[-16] 16=[-8]"},
        {BYTES("\x02\x04\x0e\x10\x03\x01\x00\x0e\x18"), "r7+16 16=[-8]"},
        {BYTES("\x04\x05\x00\x00\x00\x0e\x10"), "r7+8 16=[-8]"},
        {BYTES("\x01\x05\x10\0\0\0\0\0\0\x0e\x10"), "r7+8 16=[-8]"},
        {BYTES("\x05\x03\x02\x11\x04\x7f\x2f\x05\x02"), "r7+8 3=[-16] 4=[+8] 5=[+16] 16=[-8]"},
        {BYTES("\x14\x03\x02\x15\x04\x7f\x09\x05\x01"), "r7+8 3=-16 4=+8 5=r1+0 16=[-8]"},
        {BYTES("\x83\x02\x90\x03\x84\x02\xc3\x06\x10\x08\x04"), "r7+8 16=[-8]"},
        {BYTES("\x07\x10\x2e\x10"), "r7+8 16=undefined"},
        {BYTES("\x12\x06\x7e"), "r6+16 16=[-8]"},
        {BYTES("\x13\x7d"), "r7+24 16=[-8]"},
        {BYTES("\x0f\x01\x30\x10\x03\x01\x30\x16\x04\x01\x30"),
         "expression 3=[expression] 4=expression 16=[-8]"},
        {BYTES("\x0e\x10\x2d\x0a\x0e\x20\x83\x02\x2d\x0b"), "r7+16 16=[-8] signed"},
        {BYTES("\x91\x02\x05\x90\x01\x02"), "r7+8 16=[-8]"}, // Vector registers.
        {BYTES("\x0b"), "garbage"},
        {BYTES("\x0a\x0a\x0a\x0a\x0a\x0a\x0a\x0a\x0a"), "garbage"},
        {BYTES("\x0e\x80\x80\x80\x80\x10"), "garbage"},
        {BYTES("\x0f\x05\x30"), "garbage"},
        {BYTES("\x3f\x00"), "garbage"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(look_up((struct dialect){0}, plain_cie, cases[i].program, FUNCTION + 4), cases[i].want);
}

static void test_every_dialect_covers_its_function_alone(void) {
    const struct pc_bytes program = BYTES("\x41\x0e\x10");
    for (unsigned bits = 0; bits < 8; bits++) {
        struct dialect dialect = {bits & 1, bits & 2, bits & 4};
        CHECK_STR(look_up(dialect, plain_cie, program, FUNCTION - 1), "none");
        CHECK_STR(look_up(dialect, plain_cie, program, FUNCTION), "r7+8 16=[-8]");
        CHECK_STR(look_up(dialect, plain_cie, program, FUNCTION + FUNCTION_BYTES - 1), "r7+16 16=[-8]");
        CHECK_STR(look_up(dialect, plain_cie, program, FUNCTION + FUNCTION_BYTES), "none");
    }
}

static void test_common_entries(void) {
    static const struct {
        struct pc_bytes cie;
        const char *want;
    } cases[] = {
        {BYTES("\x03\0" CIE_END), "r7+8 16=[-8]"},
        {BYTES("\x04\0\x08\0" CIE_END), "r7+8 16=[-8]"},
        {BYTES("\x01zPLRSB\0\x01\x78\x10\x07\x9b\1\2\3\4\x1b\x04\x0c\x07\x08"), "r7+8 signal"},
        {BYTES("\x01z?\0\x01\x78\x10\x01\xff\x0c\x07\x08"), "r7+8"},
        {BYTES("\x01\0\x01\x78\x10"), "garbage"}, // Never defines the frame address.
        {BYTES("\x01zR\0\x01\x78\x10\x01\x07\x0c\x07\x08"), "none"},
        {BYTES("\x01?\0" CIE_END), "none"},
        {BYTES("\x04\0\x08\x02" CIE_END), "none"},
        {BYTES("\x09\0" CIE_END), "none"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(look_up((struct dialect){0}, cases[i].cie, (struct pc_bytes)BYTES("\0"), FUNCTION),
                  cases[i].want);
}

PC_TEST_MAIN(TEST(test_instructions), TEST(test_every_dialect_covers_its_function_alone),
             TEST(test_common_entries))
