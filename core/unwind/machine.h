// What unwinding needs to know of each architecture, and the registers of one frame.
//
// perf and DWARF number the registers differently. A sample's registers are converted to DWARF's numbers
// once, and all the rest works with those.
#pragma once

#include "core/model/recording.h"

/** Registers go by their DWARF numbers, called columns. The highest that matters is arm64's VG, 46. */
#define PC_COLUMNS 48
#define PC_NO_COLUMN (PC_COLUMNS - 1) // Never known, and never tracked.
#define PC_BIT(n) (UINT64_C(1) << (n))

struct pc_machine {
    enum pc_arch arch;
    uint16_t elf_machine;
    uint8_t word_bytes;
    uint8_t sp, fp, pc;
    uint8_t link;       // Where a call leaves the return address; PC_NO_COLUMN if that is the stack.
    uint64_t tracked;   // The columns whose rules matter.
    uint64_t word_mask; // Addresses wrap at the process's word size.
    uint64_t code_mask; // Clears the bit that selects Thumb.
    const uint8_t *column_of_perf_register;
    size_t perf_registers;
};

/** The sampled process's machine, which may be the 32-bit relative of the kernel's; NULL if unknown. */
const struct pc_machine *pc_machine_of(enum pc_arch kernel, const struct pc_stack_dump *dump);

/** The registers of one frame, over the sample's stack bytes. */
struct pc_cpu {
    const struct pc_machine *machine;
    uint64_t known; // A bit for each column.
    uint64_t value[PC_COLUMNS];
    struct pc_bytes stack;
    uint64_t stack_address;
    bool big_endian;
    bool overran; // Something was wanted from the part of the stack that the dump lacks.
};

void pc_cpu_init(struct pc_cpu *cpu, const struct pc_machine *machine, const struct pc_stack_dump *dump);

static inline bool pc_cpu_knows(const struct pc_cpu *cpu, unsigned column) {
    return cpu->known >> column & 1;
}

static inline void pc_cpu_set(struct pc_cpu *cpu, unsigned column, uint64_t value) {
    cpu->value[column] = value & cpu->machine->word_mask;
    cpu->known |= PC_BIT(column);
}

/** `size` is 1, 2, 4 or 8. */
static inline bool pc_cpu_read(struct pc_cpu *cpu, uint64_t address, unsigned size, uint64_t *out) {
    enum { LARGEST_STACK = 8 << 20 }; // Further away, an address is garbage rather than deeper.
    uint64_t offset = (address & cpu->machine->word_mask) - cpu->stack_address;
    if (offset >= cpu->stack.size || cpu->stack.size - offset < size) {
        cpu->overran |= offset < LARGEST_STACK;
        return false;
    }
    const uint8_t *at = cpu->stack.data + offset;
    *out = size == 8   ? pc_load64(at, cpu->big_endian)
           : size == 4 ? pc_load32(at, cpu->big_endian)
           : size == 2 ? pc_load16(at, cpu->big_endian)
                       : *at;
    return true;
}

static inline bool pc_cpu_read_word(struct pc_cpu *cpu, uint64_t address, uint64_t *out) {
    return pc_cpu_read(cpu, address, cpu->machine->word_bytes, out);
}
