#include "core/unwind/machine.h"

#include "core/symbols/binary/elf.h"

#define NONE PC_NO_COLUMN
#define WORDS(bits) .word_bytes = (bits) / 8, .word_mask = UINT##bits##_MAX
#define PERF_REGISTERS(table) .column_of_perf_register = (table), .perf_registers = PC_COUNT(table)

// perf has ax, bx, cx, dx, si, di, bp, sp, ip, then flags and six segment registers, then r8 to r15.
static const uint8_t x86_64_columns[] = {0,    3,    2,    1,    4, 5, 6,  7,  16, NONE, NONE, NONE,
                                         NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15};
static const uint8_t x86_columns[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};

static const uint8_t arm64_columns[] = {
    0,  1,    2,    3,    4,    5,    6,    7,    8,    9,    10,   11,   12,   13,   14, 15,
    16, 17,   18,   19,   20,   21,   22,   23,   24,   25,   26,   27,   28,   29,   30, 31,
    32, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, 46};

// An arm64 kernel gives a 32-bit process's pc as register 32; older ones leave garbage in 15.
static const uint8_t arm_columns[] = {0,    1,    2,    3,    4,    5,    6,    7,    8,    9,    10,
                                      11,   12,   13,   14,   15,   NONE, NONE, NONE, NONE, NONE, NONE,
                                      NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, 15};

// DWARF has no number for the pc. It borrows the column of f0, which is not tracked.
static const uint8_t riscv_columns[] = {32, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// clang-format off
static const struct pc_machine x86_64 = {
    .arch = PC_ARCH_X86_64, .elf_machine = PC_EM_X86_64, WORDS(64), .code_mask = UINT64_MAX,
    .sp = 7, .fp = 6, .pc = 16, .link = NONE, .tracked = 0x1ffff, PERF_REGISTERS(x86_64_columns)};
static const struct pc_machine x86 = {
    .arch = PC_ARCH_X86, .elf_machine = PC_EM_386, WORDS(32), .code_mask = UINT32_MAX,
    .sp = 4, .fp = 5, .pc = 8, .link = NONE, .tracked = 0x1ff, PERF_REGISTERS(x86_columns)};
static const struct pc_machine arm64 = {
    .arch = PC_ARCH_ARM64, .elf_machine = PC_EM_AARCH64, WORDS(64), .code_mask = UINT64_MAX,
    .sp = 31, .fp = 29, .pc = 32, .link = 30, .tracked = 0x4001ffffffff, PERF_REGISTERS(arm64_columns)};
static const struct pc_machine arm = {
    .arch = PC_ARCH_ARM, .elf_machine = PC_EM_ARM, WORDS(32), .code_mask = UINT32_MAX - 1,
    .sp = 13, .fp = 11, .pc = 15, .link = 14, .tracked = 0xffff, PERF_REGISTERS(arm_columns)};
static const struct pc_machine riscv64 = {
    .arch = PC_ARCH_RISCV64, .elf_machine = PC_EM_RISCV, WORDS(64), .code_mask = UINT64_MAX,
    .sp = 2, .fp = 8, .pc = 32, .link = 1, .tracked = 0xffffffff, PERF_REGISTERS(riscv_columns)};
// clang-format on

/** For a recording that was cut off before its features: each recorder asks for all the registers. */
static enum pc_arch arch_of_mask(uint64_t regs_mask) {
    switch (regs_mask) {
    case 0xff0fff:
        return PC_ARCH_X86_64;
    case 0x1ffffffff:
    case 0x4001ffffffff:
        return PC_ARCH_ARM64;
    default:
        return PC_ARCH_UNKNOWN;
    }
}

const struct pc_machine *pc_machine_of(enum pc_arch kernel, const struct pc_stack_dump *dump) {
    if (dump->abi != 1 && dump->abi != 2)
        return NULL;
    bool wide = dump->abi == 2;
    switch (kernel == PC_ARCH_UNKNOWN ? arch_of_mask(dump->regs_mask) : kernel) {
    case PC_ARCH_X86:
    case PC_ARCH_X86_64:
        return wide ? &x86_64 : &x86;
    case PC_ARCH_ARM:
    case PC_ARCH_ARM64:
        return wide ? &arm64 : &arm;
    case PC_ARCH_RISCV64:
        return wide ? &riscv64 : NULL;
    default:
        return NULL;
    }
}

void pc_cpu_init(struct pc_cpu *cpu, const struct pc_machine *machine, const struct pc_stack_dump *dump) {
    *cpu = (struct pc_cpu){.machine = machine, .big_endian = dump->big_endian};
    uint64_t mask = dump->regs_mask;
    for (size_t at = 0; mask && dump->regs.size - at >= 8; at += 8, mask &= mask - 1) {
        size_t number = (size_t)__builtin_ctzll(mask);
        if (number < machine->perf_registers && machine->column_of_perf_register[number] != NONE)
            pc_cpu_set(cpu, machine->column_of_perf_register[number], pc_load_le64(dump->regs.data + at));
    }
    cpu->value[machine->pc] &= machine->code_mask;
    if (pc_cpu_knows(cpu, machine->sp)) {
        cpu->stack = dump->stack;
        cpu->stack_address = cpu->value[machine->sp];
    }
}
