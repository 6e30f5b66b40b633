#include "core/unwind/cfi_program.h"

// Compilers nest one deep, and write some kilobytes for the largest functions.
enum { MAX_REMEMBERED = 8, MAX_STEPS = 1 << 20, STEPS_FOR_A_ROW = 8 };

// clang-format off
enum {
    CFA_NOP, CFA_SET_LOC, CFA_ADVANCE_LOC1, CFA_ADVANCE_LOC2, CFA_ADVANCE_LOC4, CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED, CFA_UNDEFINED, CFA_SAME_VALUE, CFA_REGISTER, CFA_REMEMBER_STATE, CFA_RESTORE_STATE,
    CFA_DEF_CFA, CFA_DEF_CFA_REGISTER, CFA_DEF_CFA_OFFSET, CFA_DEF_CFA_EXPRESSION, CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF, CFA_DEF_CFA_SF, CFA_DEF_CFA_OFFSET_SF, CFA_VAL_OFFSET, CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c, CFA_NEGATE_RA_STATE, CFA_GNU_ARGS_SIZE, CFA_GNU_NEGATIVE_OFFSET_EXTENDED,
    CFA_ADVANCE_LOC = 0x40, CFA_OFFSET = 0x80, CFA_RESTORE = 0xc0, CFA_INLINE_OPERAND = 0x3f,
};
// clang-format on

/** Any fault fails the cursor, which ends the run. */
struct run {
    const struct pc_cfi_section *section;
    const struct pc_cie *cie;
    const struct pc_machine *machine;
    struct pc_cursor c;
    uint64_t location;
    struct pc_row *row;
    const struct pc_row *initial; // As the CIE leaves it.
    struct pc_row *remembered;
    size_t remembered_count;
    uint32_t steps;
};

static uint8_t tracked_column(const struct pc_machine *machine, uint64_t number) {
    return number < PC_COLUMNS && machine->tracked >> number & 1 ? (uint8_t)number : PC_NO_COLUMN;
}

static uint8_t read_column(struct run *r) {
    return tracked_column(r->machine, pc_cursor_varint(&r->c));
}

static int32_t narrow(struct run *r, uint64_t offset) {
    if (pc_sign_extend(offset, 32) != offset)
        pc_cursor_fail(&r->c);
    return (int32_t)(uint32_t)offset;
}

static int32_t read_factored(struct run *r, bool is_signed) {
    return narrow(r, (is_signed ? pc_cursor_sleb(&r->c) : pc_cursor_varint(&r->c)) * r->cie->data_factor);
}

static struct pc_place read_offset(struct run *r, enum pc_place_kind kind, bool is_signed) {
    return (struct pc_place){.kind = (uint8_t)kind, .number = read_factored(r, is_signed)};
}

static struct pc_place read_expression(struct run *r, enum pc_place_kind kind) {
    struct pc_bytes code = pc_cursor_bytes(&r->c, pc_cursor_varint(&r->c));
    return (struct pc_place){.kind = (uint8_t)kind, .code = code.data, .number = narrow(r, code.size)};
}

/** For the instructions whose first operand, already read, is the column that they describe. */
static struct pc_place read_place(struct run *r, uint8_t op, uint8_t column) {
    switch (op) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        return read_offset(r, PC_PLACE_AT_OFFSET, op == CFA_OFFSET_EXTENDED_SF);
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        return read_offset(r, PC_PLACE_IS_OFFSET, op == CFA_VAL_OFFSET_SF);
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        return (struct pc_place){.kind = PC_PLACE_AT_OFFSET,
                                 .number = narrow(r, 0 - (uint64_t)(int64_t)read_factored(r, false))};
    case CFA_RESTORE_EXTENDED:
        return r->initial->columns[column];
    case CFA_UNDEFINED:
        return (struct pc_place){.kind = PC_PLACE_UNDEFINED};
    case CFA_SAME_VALUE:
        return (struct pc_place){.kind = PC_PLACE_SAME};
    case CFA_REGISTER:
        return (struct pc_place){.kind = PC_PLACE_IN_REGISTER, .base = read_column(r)};
    case CFA_EXPRESSION:
        return read_expression(r, PC_PLACE_AT_EXPRESSION);
    case CFA_VAL_EXPRESSION:
        return read_expression(r, PC_PLACE_IS_EXPRESSION);
    default:
        pc_cursor_fail(&r->c);
        return (struct pc_place){0};
    }
}

static void describe_column(struct run *r, uint8_t op, uint8_t column) {
    struct pc_place place = read_place(r, op, column);
    if (column != PC_NO_COLUMN)
        r->row->columns[column] = place;
}

static void define_cfa(struct run *r, uint8_t op) {
    struct pc_place *cfa = &r->row->cfa;
    // OpenSSL's assembly changes only half of the definition after an expression; DWARF leaves that open.
    if (cfa->kind != PC_PLACE_IN_REGISTER)
        *cfa = (struct pc_place){.kind = PC_PLACE_IN_REGISTER, .base = PC_NO_COLUMN};
    if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_SF || op == CFA_DEF_CFA_REGISTER)
        cfa->base = read_column(r);
    if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_OFFSET)
        cfa->number = narrow(r, pc_cursor_varint(&r->c));
    else if (op != CFA_DEF_CFA_REGISTER)
        cfa->number = read_factored(r, true);
}

static void advance(struct run *r, uint64_t units) {
    r->location = pc_saturating_add(r->location, units * r->cie->code_factor);
}

static void remember(struct run *r) {
    r->steps += STEPS_FOR_A_ROW;
    if (r->remembered_count < MAX_REMEMBERED)
        r->remembered[r->remembered_count++] = *r->row;
    else
        pc_cursor_fail(&r->c);
}

static void recall(struct run *r) {
    r->steps += STEPS_FOR_A_ROW;
    if (r->remembered_count)
        *r->row = r->remembered[--r->remembered_count];
    else
        pc_cursor_fail(&r->c);
}

static void execute_extended(struct run *r, uint8_t op) {
    switch (op) {
    case CFA_NOP:
        break;
    case CFA_SET_LOC:
        r->location = pc_cfi_read_pointer(r->section, &r->c, r->cie->pointer_encoding);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        advance(r, pc_cursor_sized(&r->c, 1U << (op - CFA_ADVANCE_LOC1), false));
        break;
    case CFA_REMEMBER_STATE:
        remember(r);
        break;
    case CFA_RESTORE_STATE:
        recall(r);
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_cfa(r, op);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        r->row->cfa = read_expression(r, PC_PLACE_IS_EXPRESSION);
        break;
    case CFA_NEGATE_RA_STATE:
    case CFA_NEGATE_RA_STATE_WITH_PC:
        r->row->flags ^= PC_RULE_SIGNED;
        break;
    case CFA_GNU_ARGS_SIZE:
        pc_cursor_varint(&r->c);
        break;
    default:
        describe_column(r, op, read_column(r));
    }
}

static bool run_until(struct run *r, struct pc_cursor program, uint64_t address) {
    r->c = program;
    for (; r->c.left && r->location <= address; r->steps++) {
        if (r->steps >= MAX_STEPS)
            return false;
        uint8_t op = pc_cursor_u8(&r->c), operand = op & CFA_INLINE_OPERAND;
        if (op >= CFA_RESTORE)
            describe_column(r, CFA_RESTORE_EXTENDED, tracked_column(r->machine, operand));
        else if (op >= CFA_OFFSET)
            describe_column(r, CFA_OFFSET_EXTENDED, tracked_column(r->machine, operand));
        else if (op >= CFA_ADVANCE_LOC)
            advance(r, operand);
        else
            execute_extended(r, op);
    }
    return !r->c.failed;
}

bool pc_cfi_run(const struct pc_cfi_section *section, const struct pc_fde *fde,
                const struct pc_machine *machine, uint64_t address, struct pc_row *out, uint32_t *steps_out) {
    struct pc_row remembered[MAX_REMEMBERED];
    struct pc_row initial = {.return_column = tracked_column(machine, fde->cie.return_column),
                             .flags = fde->cie.signal_frame ? PC_RULE_SIGNAL : 0};
    struct run r = {.section = section,
                    .cie = &fde->cie,
                    .machine = machine,
                    .row = &initial,
                    .initial = &initial,
                    .remembered = remembered};
    bool found = run_until(&r, fde->cie.program, UINT64_MAX);
    *out = initial;
    r.row = out;
    r.location = fde->start & machine->code_mask;
    found = found && run_until(&r, fde->program, address) && out->cfa.kind != PC_PLACE_SAME;
    *steps_out = r.steps;
    return found;
}
