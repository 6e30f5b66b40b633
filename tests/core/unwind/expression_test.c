#include "core/unwind/expression.h"

#include "tests/core/unwind/frames.h"

static void test_operations(void) {
    static const struct {
        const char *name;
        struct pc_bytes code;
        int64_t want;
    } cases[] = {
        {"the frame address is there first", BYTES("\x96"), 1000},
        {"const1u", BYTES("\x08\xff"), 255},
        {"const1s", BYTES("\x09\xff"), -1},
        {"const2s", BYTES("\x0b\x00\x80"), -32768},
        {"const4u", BYTES("\x0c\x00\x00\x00\x80"), 0x80000000},
        {"const8s", BYTES("\x0f\xfe\xff\xff\xff\xff\xff\xff\xff"), -2},
        {"constu", BYTES("\x10\x80\x01"), 128},
        {"consts", BYTES("\x11\x80\x7f"), -128},
        {"reg", BYTES("\x53"), FIRST_REGISTER + 3},
        {"regx", BYTES("\x90\x04"), FIRST_REGISTER + 4},
        {"bregx", BYTES("\x92\x04\x7f"), FIRST_REGISTER + 3},
        {"breg and deref", BYTES("\x77\x10\x06"), FIRST_WORD + 2},
        {"deref_size", BYTES("\x77\x10\x94\x01"), 2},
        {"dup and mul", BYTES("\x33\x12\x1e"), 9},
        {"drop", BYTES("\x31\x32\x13"), 1},
        {"over", BYTES("\x31\x32\x14"), 1},
        {"pick", BYTES("\x31\x32\x15\x02"), 1000},
        {"swap and minus", BYTES("\x31\x33\x16\x1c"), 2},
        {"rot puts the top third", BYTES("\x31\x32\x33\x17\x13\x13"), 3},
        {"neg and abs", BYTES("\x35\x1f\x19"), 5},
        {"div is signed", BYTES("\x37\x1f\x32\x1b"), -3},
        {"the one quotient that overflows", BYTES("\x31\x08\x3f\x24\x09\xff\x1b"), INT64_MIN},
        {"mod", BYTES("\x37\x34\x1d"), 3},
        {"not", BYTES("\x30\x20"), -1},
        {"or and xor", BYTES("\x31\x36\x21\x33\x27"), 4},
        {"plus_uconst", BYTES("\x23\x05"), 1005},
        {"shr", BYTES("\x09\xff\x08\x3c\x25"), 15},
        {"shra", BYTES("\x09\xf0\x32\x26"), -4},
        {"shl by too much", BYTES("\x31\x08\x40\x24"), 0},
        {"lt is signed", BYTES("\x09\xff\x30\x2d"), 1},
        {"eq, ne, gt and le", BYTES("\x31\x31\x29\x30\x2e\x30\x2b\x31\x2c"), 1},
        {"skip", BYTES("\x2f\x01\x00\x31"), 1000},
        {"bra counts down", BYTES("\x33\x31\x1c\x12\x28\xfa\xff"), 0},
        {"a PLT slot before its push", BYTES("\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"),
         STACK_ADDRESS + 8},
        {"a PLT slot after it", BYTES("\x77\x08\x80\x0b\x3f\x1a\x3b\x2a\x33\x24\x22"), STACK_ADDRESS + 16},
    };
    struct pc_cpu cpu = numbered_cpu(PC_ARCH_X86_64);
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        uint64_t cfa = 1000, got = 0;
        CHECK_ROW(cases[i].name,
                  pc_expression_evaluate(cases[i].code, &cpu, &cfa, &got) && got == (uint64_t)cases[i].want);
    }
}

static void test_arithmetic_has_the_size_of_the_process(void) {
    struct pc_cpu cpu = numbered_cpu(PC_ARCH_X86);
    uint64_t got = 0;
    CHECK(pc_expression_evaluate((struct pc_bytes)BYTES("\x38\x1f\x32\x1b"), &cpu, NULL, &got));
    CHECK_INT(got, 0xfffffffc);
}

static void test_faults(void) {
    static const struct {
        const char *name;
        struct pc_bytes code;
    } cases[] = {
        {"empty", BYTES("")},
        {"too few operands", BYTES("\x31\x22")},
        {"too few to rotate", BYTES("\x31\x32\x17")},
        {"pick below the bottom", BYTES("\x31\x15\x01")},
        {"cut off", BYTES("\x0c\x01")},
        {"unknown operation", BYTES("\x31\x31\xe0")},
        {"unknown register", BYTES("\x92\x7f\x00")},
        {"division by zero", BYTES("\x31\x30\x1b")},
        {"remainder of that", BYTES("\x31\x30\x1d")},
        {"memory outside the dump", BYTES("\x77\x78\x06")},
        {"odd size", BYTES("\x77\x00\x94\x03")},
        {"endless loop", BYTES("\x31\x2f\xfd\xff")},
        {"endless pushes", BYTES("\x31\x2f\xfc\xff")},
        {"branch before the start", BYTES("\x31\x2f\xf0\xff")},
        {"branch past the end", BYTES("\x31\x2f\x01\x00")},
    };
    struct pc_cpu cpu = numbered_cpu(PC_ARCH_X86_64);
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        uint64_t got = 0;
        CHECK_ROW(cases[i].name, !pc_expression_evaluate(cases[i].code, &cpu, NULL, &got));
    }
}

PC_TEST_MAIN(TEST(test_operations), TEST(test_arithmetic_has_the_size_of_the_process), TEST(test_faults))
