#include "core/unwind/signal_frame.h"

#define NONE PC_NO_COLUMN

enum { SIGINFO_BYTES = 128, SIGNALS = 64 };

/** The registers in a struct sigcontext. */
struct layout {
    unsigned offset;        // From the stack pointer.
    const uint8_t *columns; // NULL if they are in DWARF's order.
    size_t count;
};

/** 0 if the dump lacks it. */
static uint64_t word_at(struct pc_cpu *cpu, uint64_t address) {
    uint64_t word = 0;
    return pc_cpu_read_word(cpu, address, &word) ? word : 0;
}

/** The 32-bit machines leave out the siginfo unless the handler asked for it. */
static struct layout find_layout(struct pc_cpu *cpu, uint64_t sp) {
    static const uint8_t x86_64[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
    static const uint8_t x86[] = {NONE, NONE, NONE, NONE, 7, 6, 5, 4, 3, 2, 1, 0, NONE, NONE, 8};
    const struct pc_machine *machine = cpu->machine;
    switch (machine->arch) {
    case PC_ARCH_X86_64:
        return (struct layout){.offset = 40, .columns = x86_64, .count = PC_COUNT(x86_64)};
    case PC_ARCH_X86: // The handler's third argument points past the siginfo.
        return (struct layout){.offset =
                                   word_at(cpu, sp + 8) == sp + 12 + SIGINFO_BYTES ? SIGINFO_BYTES + 32 : 4,
                               .columns = x86,
                               .count = PC_COUNT(x86)};
    case PC_ARCH_ARM: // A siginfo begins with the signal's number.
        return (struct layout){.offset = word_at(cpu, sp) - 1 < SIGNALS ? SIGINFO_BYTES + 32 : 32,
                               .count = 16};
    case PC_ARCH_ARM64:
        return (struct layout){.offset = SIGINFO_BYTES + 184, .count = 33};
    default: // RISC-V, whose order perf shares.
        return (struct layout){.offset = SIGINFO_BYTES + 176,
                               .columns = machine->column_of_perf_register,
                               .count = machine->perf_registers};
    }
}

bool pc_signal_frame_is_marked(struct pc_cpu *cpu) {
    enum { FPSIMD_OFFSET = SIGINFO_BYTES + 464, FPSIMD_MAGIC = 0x46508001 };
    enum { RISCV_REGISTERS_END = SIGINFO_BYTES + 432, LARGEST_FRAME = 1 << 16 };
    const struct pc_machine *machine = cpu->machine;
    uint64_t sp = cpu->value[machine->sp], magic = 0;
    // The handler has returned through the link register, at most one instruction ago.
    if (!pc_cpu_knows(cpu, machine->link) || cpu->value[machine->pc] - cpu->value[machine->link] > 4)
        return false;
    if (machine->arch == PC_ARCH_ARM64)
        return pc_cpu_read(cpu, sp + FPSIMD_OFFSET, 4, &magic) && magic == FPSIMD_MAGIC;
    // RISC-V's has no magic number, but the stack pointer in it points just past it.
    uint64_t frame_bytes = word_at(cpu, sp + find_layout(cpu, sp).offset + 8U * machine->sp) - sp;
    return machine->arch == PC_ARCH_RISCV64 && frame_bytes >= RISCV_REGISTERS_END &&
           frame_bytes < LARGEST_FRAME;
}

bool pc_signal_frame_step(struct pc_cpu *cpu) {
    if (!pc_cpu_knows(cpu, cpu->machine->sp))
        return false;
    uint64_t sp = cpu->value[cpu->machine->sp];
    struct layout layout = find_layout(cpu, sp);
    for (size_t i = 0; i < layout.count; i++) {
        unsigned column = layout.columns ? layout.columns[i] : (unsigned)i;
        uint64_t value = 0;
        if (!pc_cpu_read_word(cpu, sp + layout.offset + i * cpu->machine->word_bytes, &value))
            return false;
        if (column != NONE)
            pc_cpu_set(cpu, column, value);
    }
    return true;
}
