// Registers, stacks and rows for the tests of the unwinder's parts.
#pragma once

#include "core/unwind/rule.h"
#include "tests/support/test.h"

#define BYTES(literal) \
    { (const uint8_t *)(literal), sizeof(literal) - 1 }

enum { STACK_ADDRESS = 0x7000, STACK_WORDS = 128, FIRST_WORD = 0x500, FIRST_REGISTER = 0x100 };

static inline const struct pc_machine *machine_of(enum pc_arch arch) {
    const struct pc_stack_dump dump = {.abi = arch == PC_ARCH_X86 || arch == PC_ARCH_ARM ? 1 : 2};
    return pc_machine_of(arch, &dump);
}

/** Word n of the stack is FIRST_WORD + n, and column n, but for the stack pointer, FIRST_REGISTER + n. */
static inline struct pc_cpu numbered_cpu(enum pc_arch arch) {
    const struct pc_machine *machine = machine_of(arch);
    struct pc_buffer stack = {.arena = pc_test_arena()};
    for (uint32_t n = 0; n < STACK_WORDS; n++) {
        pc_buffer_le32(&stack, FIRST_WORD + n);
        pc_buffer_fill(&stack, 0, machine->word_bytes - 4U);
    }
    struct pc_cpu cpu = {.machine = machine, .stack = pc_buffer_view(&stack), .stack_address = STACK_ADDRESS};
    for (unsigned column = 0; column <= machine->pc; column++)
        pc_cpu_set(&cpu, column, column == machine->sp ? STACK_ADDRESS : FIRST_REGISTER + column);
    return cpu;
}

static inline void add_place(struct pc_buffer *text, const struct pc_place *place) {
    switch (place->kind) {
    case PC_PLACE_AT_OFFSET:
        pc_buffer_printf(text, "[%+d]", place->number);
        break;
    case PC_PLACE_IS_OFFSET:
        pc_buffer_printf(text, "%+d", place->number);
        break;
    case PC_PLACE_IN_REGISTER:
        pc_buffer_printf(text, "r%d%+d", place->base, place->number);
        break;
    case PC_PLACE_AT_EXPRESSION:
        pc_buffer_str(text, "[expression]");
        break;
    default:
        pc_buffer_str(text, place->kind == PC_PLACE_IS_EXPRESSION ? "expression" : "undefined");
    }
}

/** Such as "r7+16 6=[-16] 16=[-8] signal": the frame address, the columns that change, and the flags. */
static inline const char *row_text(const struct pc_row *row) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    add_place(&text, &row->cfa);
    for (unsigned column = 0; column < PC_COLUMNS; column++) {
        if (row->columns[column].kind != PC_PLACE_SAME) {
            pc_buffer_printf(&text, " %u=", column);
            add_place(&text, &row->columns[column]);
        }
    }
    pc_buffer_str(&text, row->flags & PC_RULE_SIGNAL ? " signal" : "");
    pc_buffer_str(&text, row->flags & PC_RULE_SIGNED ? " signed" : "");
    return pc_buffer_cstr(&text);
}

static inline const char *lookup_text(enum pc_lookup lookup, const struct pc_row *row) {
    return lookup == PC_LOOKUP_FOUND ? row_text(row) : lookup == PC_LOOKUP_NONE ? "none" : "garbage";
}
