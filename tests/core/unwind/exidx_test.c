#include "core/unwind/exidx.h"

#include "tests/core/unwind/frames.h"

enum { FUNCTION = 0x1000, TABLE = 0x2000, INDEX = 0x3000, IN_TABLE = (TABLE - INDEX - 4) & 0x7fffffff };

/** For an index of one entry, with `words[0]` as its data and the other words in the table. */
static const char *look_up(const uint32_t words[4], bool big_endian, uint64_t address) {
    uint8_t bytes[5][4];
    pc_store32(bytes[0], (FUNCTION - INDEX) & 0x7fffffff, big_endian);
    for (size_t i = 0; i < 4; i++)
        pc_store32(bytes[i + 1], words[i], big_endian);
    const uint8_t *all = (const uint8_t *)bytes;
    const struct pc_exidx exidx = {{{all, 8}, INDEX}, {{all + 8, 12}, TABLE}, big_endian};
    struct pc_row row;
    return lookup_text(pc_exidx_find(&exidx, address, &row), &row);
}

static void test_instructions(void) {
    static const struct {
        uint32_t words[4];
        const char *want;
    } cases[] = {
        {{0x80b0b0b0}, "r13+0"},
        {{0x8002a9b0}, "r13+24 4=[-12] 5=[-8] 14=[-4]"},
        {{0x80a0b0b0}, "r13+4 4=[-4]"},
        {{0x80b10cb0}, "r13+8 2=[-8] 3=[-4]"},
        {{0x80b201b0}, "r13+520"},
        {{0x80b301b8}, "r13+32"},
        {{0x80c981d0}, "r13+24"},
        {{0x80c703c1}, "r13+24"},
        {{IN_TABLE, 0x81019b40, 0x8480b0b0}, "r11+4 11=[-8] 14=[-4]"},
        {{IN_TABLE, 0x1234, 0x0001a8b0}, "r13+16 4=[-8] 14=[-4]"},
        {{IN_TABLE, 0x1234, 0x01010101, 0x01a8b0b0}, "r13+40 4=[-8] 14=[-4]"},
        {{0x808e00b0}, "r13+12 13=[-12] 14=[-8] 15=[-4] signal"},
        {{1}, "none"},
        {{0x808000b0}, "none"},
        {{0x80b100b0}, "garbage"},
        {{0x809db0b0}, "garbage"},
        {{0x80a097b0}, "garbage"},
        {{0x80820000}, "garbage"},
        {{0x80ffb0b0}, "garbage"},
        {{0x800000b2}, "garbage"},
        {{0x83b0b0b0}, "garbage"},
        {{IN_TABLE, 0x8103b0b0}, "garbage"},
        {{IN_TABLE + 64}, "garbage"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        CHECK_STR(look_up(cases[i].words, false, FUNCTION), cases[i].want);
        CHECK_STR(look_up(cases[i].words, true, FUNCTION + 100), cases[i].want);
    }
    CHECK_STR(look_up(cases[0].words, false, FUNCTION - 1), "none");
}

PC_TEST_MAIN(TEST(test_instructions))
