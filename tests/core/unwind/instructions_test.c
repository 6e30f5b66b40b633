#include "core/unwind/instructions.h"

#include "tests/core/unwind/frames.h"

/** `before` ends at the address, where `after` begins. */
struct example {
    enum pc_arch arch;
    struct pc_bytes before, after;
    const char *want;
};

static struct pc_instructions around(const struct example *example) {
    struct pc_instructions code = {.machine = machine_of(example->arch), .present = true};
    memcpy(code.bytes + PC_INSTRUCTIONS_REACH - example->before.size, example->before.data,
           example->before.size);
    memcpy(code.bytes + PC_INSTRUCTIONS_REACH, example->after.data, example->after.size);
    return code;
}

static void test_plts_for_branch_protection(void) {
    static const struct example examples[] = {
        {PC_ARCH_X86_64, BYTES("\xf3\x0f\x1e\xfa"), BYTES("\x68\1\0\0\0\xf2\xe9"), "r7+8 16=[-8]"},
        {PC_ARCH_X86_64, BYTES("\xf3\x0f\x1e\xfa\x68\1\0\0\0"), BYTES("\xf2\xe9"), "r7+16 16=[-8]"},
        {PC_ARCH_X86, BYTES("\xff\xb3\4\0\0\0"), BYTES("\xff\xa3\x08\0\0\0"), "r4+12 8=[-4]"},
        {PC_ARCH_ARM64, BYTES("\x5f\x24\x03\xd5"), BYTES("\xf0\x7b\xbf\xa9"), "r31+0"},
        {PC_ARCH_ARM64, BYTES("\x5f\x24\x03\xd5\xf0\x7b\xbf\xa9"), BYTES(""), "r31+16"},
    };
    for (size_t i = 0; i < PC_COUNT(examples); i++) {
        struct pc_instructions code = around(&examples[i]);
        struct pc_row row;
        pc_instructions_row_in_plt(&code, &row);
        CHECK_STR(row_text(&row), examples[i].want);
    }
}

static void test_arm_pushes_and_pops(void) {
    static const struct example examples[] = {
        {PC_ARCH_ARM, BYTES(""), BYTES("\x10\x80\xbd\xe8"), "r13+8 4=[-8] 14=[-4]"}, // pop {r4, pc}
        {PC_ARCH_ARM, BYTES(""), BYTES("\xbd\xe8\x00\x81"), "r13+8 8=[-8] 14=[-4]"}, // pop.w {r8, pc}
        {PC_ARCH_ARM, BYTES("\x2d\xe9\x00\x41"), BYTES(""), "r13+8 8=[-8] 14=[-4]"}, // push.w {r8, lr}
        {PC_ARCH_ARM, BYTES("\xbd\xe8\x10\x40"), BYTES(""), "r13+0"},                // pop.w {r4, lr}
        {PC_ARCH_ARM, BYTES(""), BYTES("\x30\xbc"), "none"},                         // pop {r4, r5}
    };
    for (size_t i = 0; i < PC_COUNT(examples); i++) {
        struct pc_instructions code = around(&examples[i]);
        struct pc_row row;
        CHECK_STR(pc_instructions_row_at_edge(&code, &row) ? row_text(&row) : "none", examples[i].want);
    }
}

static void test_what_is_returned_to(void) {
    static const struct example examples[] = {
        {PC_ARCH_X86_64, BYTES("\x41\xff\x54\x24\x08"), BYTES(""), "call"},
        {PC_ARCH_X86_64, BYTES("\xff\xe0"), BYTES(""), "nothing"},        // jmp *%rax
        {PC_ARCH_ARM64, BYTES("\x1f\x09\x3f\xd6"), BYTES(""), "call"},    // blraaz x8
        {PC_ARCH_ARM64, BYTES("\x00\x01\x1f\xd6"), BYTES(""), "nothing"}, // br x8
        {PC_ARCH_ARM, BYTES("\x98\x47"), BYTES(""), "call"},
        {PC_ARCH_RISCV64, BYTES("\x82\x97"), BYTES(""), "call"},
        {PC_ARCH_ARM64, BYTES(""), BYTES("\x68\x11\x80\xd2\x01\0\0\xd4"), "sigreturn"},
        {PC_ARCH_ARM, BYTES(""), BYTES("\xad\x70\xa0\xe3\0\0\0\xef"), "sigreturn"},
        {PC_ARCH_ARM, BYTES("\x4f\xf0\x77\x07"), BYTES("\0\xdf"), "sigreturn"},
        {PC_ARCH_RISCV64, BYTES("\x93\x08\xb0\x08"), BYTES("\x73\0\0\0"), "sigreturn"},
        {PC_ARCH_RISCV64, BYTES(""), BYTES("\x93\x08\xc0\x08\x73\0\0\0"), "nothing"}, // Another system call.
    };
    for (size_t i = 0; i < PC_COUNT(examples); i++) {
        struct pc_instructions code = around(&examples[i]);
        CHECK_STR(pc_instructions_are_sigreturn(&code) ? "sigreturn"
                  : pc_instructions_follow_call(&code) ? "call"
                                                       : "nothing",
                  examples[i].want);
    }
}

static void test_prologues(void) {
    static const struct example examples[] = {
        {PC_ARCH_X86_64, BYTES(""), BYTES("\x55\x48\x89\xe5"), "sets"},
        {PC_ARCH_X86_64, BYTES(""), BYTES("\x49\x89\xe5"), "does not"}, // mov %rsp, %r13
        {PC_ARCH_X86, BYTES(""), BYTES("\x55\x8b\xec"), "sets"},
        {PC_ARCH_RISCV64, BYTES(""), BYTES("\x41\x11\x00\x08"), "sets"},
        {PC_ARCH_RISCV64, BYTES(""), BYTES("\x41\x11\x00\x00"), "does not"},
    };
    for (size_t i = 0; i < PC_COUNT(examples); i++) {
        struct pc_instructions code = around(&examples[i]);
        CHECK_STR(pc_instructions_set_frame_pointer(&code, 4) ? "sets" : "does not", examples[i].want);
    }
}

PC_TEST_MAIN(TEST(test_prologues), TEST(test_plts_for_branch_protection), TEST(test_arm_pushes_and_pops),
             TEST(test_what_is_returned_to))
