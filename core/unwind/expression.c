#include "core/unwind/expression.h"

#include "core/unwind/numbers.h"

enum { MAX_DEPTH = 32, MAX_STEPS = 256 };

// clang-format off
enum {
    OP_DEREF = 0x06, OP_CONST1U = 0x08, OP_CONST8S = 0x0f, OP_CONSTU, OP_CONSTS,
    OP_DUP, OP_DROP, OP_OVER, OP_PICK, OP_SWAP, OP_ROT,
    OP_ABS = 0x19, OP_AND, OP_DIV, OP_MINUS, OP_MOD, OP_MUL, OP_NEG, OP_NOT, OP_OR, OP_PLUS, OP_PLUS_UCONST,
    OP_SHL, OP_SHR, OP_SHRA, OP_XOR, OP_BRA, OP_EQ, OP_GE, OP_GT, OP_LE, OP_LT, OP_NE, OP_SKIP,
    OP_LIT0 = 0x30, OP_REG0 = 0x50, OP_BREG0 = 0x70,
    OP_REGX = 0x90, OP_BREGX = 0x92, OP_DEREF_SIZE = 0x94, OP_NOP = 0x96,
};
// clang-format on

/** Any fault fails the cursor, which ends the run. */
struct evaluation {
    struct pc_bytes code;
    struct pc_cursor c;
    struct pc_cpu *cpu;
    size_t depth;
    uint64_t stack[MAX_DEPTH];
};

static uint64_t fault(struct evaluation *e) {
    pc_cursor_fail(&e->c);
    return 0;
}

static void push(struct evaluation *e, uint64_t value) {
    if (e->depth < MAX_DEPTH)
        e->stack[e->depth++] = value & e->cpu->machine->word_mask;
    else
        fault(e);
}

static uint64_t pop(struct evaluation *e) {
    return e->depth ? e->stack[--e->depth] : fault(e);
}

static uint64_t pick(struct evaluation *e, size_t from_top) {
    return from_top < e->depth ? e->stack[e->depth - 1 - from_top] : fault(e);
}

/** Moves the top entry down, under the next `count`. */
static void bury(struct evaluation *e, size_t count) {
    uint64_t top = pick(e, 0);
    if (count >= e->depth) {
        fault(e);
        return;
    }
    uint64_t *lowest = &e->stack[e->depth - 1 - count];
    memmove(lowest + 1, lowest, count * sizeof *lowest);
    *lowest = top;
}

static int64_t as_signed(const struct evaluation *e, uint64_t value) {
    return (int64_t)pc_sign_extend(value, 8U * e->cpu->machine->word_bytes);
}

static uint64_t read_register(struct evaluation *e, uint64_t column) {
    return column < PC_COLUMNS && pc_cpu_knows(e->cpu, (unsigned)column) ? e->cpu->value[column] : fault(e);
}

static uint64_t register_plus_operand(struct evaluation *e, uint64_t column) {
    uint64_t offset = pc_cursor_sleb(&e->c);
    return read_register(e, column) + offset;
}

static uint64_t dereference(struct evaluation *e, unsigned size) {
    uint64_t value = 0;
    bool valid = size == 1 || size == 2 || size == 4 || size == 8;
    return valid && pc_cpu_read(e->cpu, pop(e), size, &value) ? value : fault(e);
}

static void branch(struct evaluation *e, bool taken) {
    uint64_t distance = pc_cursor_sized(&e->c, 2, true);
    if (!taken || e->c.failed)
        return;
    uint64_t target = e->code.size - e->c.left + distance;
    e->c = pc_cursor_over(e->code, e->c.big_endian);
    pc_cursor_bytes(&e->c, target);
}

static uint64_t combine(struct evaluation *e, uint8_t op) {
    uint64_t b = pop(e);
    uint64_t a = pop(e);
    int64_t signed_a = as_signed(e, a), signed_b = as_signed(e, b);
    switch (op) {
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_PLUS:
        return a + b;
    case OP_MINUS:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_DIV:
        return signed_b == 0 ? fault(e) : signed_b == -1 ? 0 - a : (uint64_t)(signed_a / signed_b);
    case OP_MOD:
        return b ? a % b : fault(e);
    case OP_SHL:
        return b < 64 ? a << b : 0;
    case OP_SHR:
        return b < 64 ? a >> b : 0;
    case OP_SHRA:
        b = PC_MIN(b, 63);
        return pc_sign_extend((uint64_t)signed_a >> b, 64 - (unsigned)b);
    case OP_EQ:
        return a == b;
    case OP_NE:
        return a != b;
    case OP_GE:
        return signed_a >= signed_b;
    case OP_GT:
        return signed_a > signed_b;
    case OP_LE:
        return signed_a <= signed_b;
    case OP_LT:
        return signed_a < signed_b;
    default:
        return fault(e);
    }
}

/** For the operations that push one result. */
static uint64_t compute(struct evaluation *e, uint8_t op) {
    if (op >= OP_CONST1U && op <= OP_CONST8S)
        return pc_cursor_sized(&e->c, 1U << (op - OP_CONST1U) / 2, op & 1);
    if (op >= OP_LIT0 && op < OP_REG0)
        return (uint64_t)op - OP_LIT0;
    if (op >= OP_REG0 && op < OP_BREG0)
        return read_register(e, (uint64_t)op - OP_REG0);
    if (op >= OP_BREG0 && op < OP_REGX)
        return register_plus_operand(e, (uint64_t)op - OP_BREG0);
    uint64_t operand = 0;
    switch (op) {
    case OP_CONSTU:
        return pc_cursor_varint(&e->c);
    case OP_CONSTS:
        return pc_cursor_sleb(&e->c);
    case OP_REGX:
        return read_register(e, pc_cursor_varint(&e->c));
    case OP_BREGX:
        return register_plus_operand(e, pc_cursor_varint(&e->c));
    case OP_DEREF:
        return dereference(e, e->cpu->machine->word_bytes);
    case OP_DEREF_SIZE:
        return dereference(e, pc_cursor_u8(&e->c));
    case OP_DUP:
        return pick(e, 0);
    case OP_OVER:
        return pick(e, 1);
    case OP_PICK:
        return pick(e, pc_cursor_u8(&e->c));
    case OP_ABS:
        operand = pop(e);
        return as_signed(e, operand) < 0 ? 0 - operand : operand;
    case OP_NEG:
        return 0 - pop(e);
    case OP_NOT:
        return ~pop(e);
    case OP_PLUS_UCONST:
        operand = pc_cursor_varint(&e->c);
        return pop(e) + operand;
    default:
        return combine(e, op);
    }
}

static void execute(struct evaluation *e, uint8_t op) {
    switch (op) {
    case OP_NOP:
        break;
    case OP_DROP:
        pop(e);
        break;
    case OP_SWAP:
        bury(e, 1);
        break;
    case OP_ROT:
        bury(e, 2);
        break;
    case OP_SKIP:
        branch(e, true);
        break;
    case OP_BRA:
        branch(e, pop(e) != 0);
        break;
    default:
        push(e, compute(e, op));
    }
}

bool pc_expression_evaluate(struct pc_bytes code, struct pc_cpu *cpu, const uint64_t *cfa, uint64_t *out) {
    struct evaluation e = {.code = code, .c = pc_cursor_over(code, cpu->big_endian), .cpu = cpu};
    if (cfa)
        push(&e, *cfa);
    for (unsigned steps = 0; e.c.left; steps++) {
        if (steps == MAX_STEPS)
            return false;
        execute(&e, pc_cursor_u8(&e.c));
    }
    *out = pop(&e);
    return !e.c.failed;
}
