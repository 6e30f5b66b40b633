// How to get from the registers of a frame to those of its caller. Every kind of table is translated
// into this one form, which is DWARF's.
#pragma once

#include "core/base/hash.h"
#include "core/unwind/machine.h"

enum pc_place_kind {
    PC_PLACE_SAME,
    PC_PLACE_UNDEFINED,
    PC_PLACE_AT_OFFSET,     // In memory, at the frame address + `number`.
    PC_PLACE_IS_OFFSET,     // The frame address + `number`.
    PC_PLACE_IN_REGISTER,   // The register `base` + `number`.
    PC_PLACE_AT_EXPRESSION, // In memory, where the `number` bytes of `code` say.
    PC_PLACE_IS_EXPRESSION,
};

/** Where a value is to be found. It has no padding. */
struct pc_place {
    const uint8_t *code;
    int32_t number;
    uint8_t kind;
    uint8_t base;
    uint16_t column; // Whose value it is; only in a pc_rule.
};

enum {
    PC_RULE_SIGNAL = 1 << 0,  // The "caller" was interrupted, so its address follows no call.
    PC_RULE_SIGNED = 1 << 1,  // The return address carries an authentication code.
    PC_RULE_INEXACT = 1 << 2, // It may not hold here, so the callers that follow have to be checked.
};

/** A rule while it is being worked out. */
struct pc_row {
    struct pc_place cfa; // The frame address: the caller's stack pointer, unless that has a place.
    struct pc_place columns[PC_COLUMNS];
    uint8_t return_column;
    uint8_t flags;
};

enum pc_lookup { PC_LOOKUP_NONE, PC_LOOKUP_FOUND, PC_LOOKUP_GARBAGE };

/** The row at a function's first instruction. */
void pc_row_init_at_entry(struct pc_row *row, const struct pc_machine *machine);

static inline void pc_row_save(struct pc_row *row, unsigned column, int32_t offset) {
    row->columns[column] = (struct pc_place){.kind = PC_PLACE_AT_OFFSET, .number = offset};
}

/** A row without the columns that stay the same. */
struct pc_rule {
    struct pc_place cfa;
    const struct pc_place *places;
    uint8_t count;
    uint8_t return_column;
    uint8_t return_kind; // Of that column's place.
    uint8_t flags;
};

/** Holds each distinct rule once; there are far fewer than addresses. All zero is an empty one. */
struct pc_rules {
    PC_VEC(const struct pc_rule *) all; // Rule n + 1 is at n.
    struct pc_index index;
};

/** The rule's id; 0 on failure. */
uint32_t pc_rules_intern(struct pc_arena *arena, struct pc_rules *rules, const struct pc_row *row);

/** Turns `cpu` into the caller's, whose pc is the return address as it was stored. False if that cannot
 *  be found. For a frame of ART's interpreter, sets `dex_pc` to the bytecode that it is running. */
bool pc_rule_step(const struct pc_rule *rule, struct pc_cpu *cpu, uint64_t *dex_pc);
