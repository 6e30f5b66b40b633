#include "core/unwind/exidx.h"

enum { ENTRY_BYTES = 8, CANNOT_UNWIND = 1, MAX_EXTRA_WORDS = 255, MAX_FRAME_BYTES = 1 << 28 };
enum { SP = 13, LR = 14, PC = 15, CORE_REGISTERS = 16, FINISH = 0xb0 };

#define COMPACT UINT32_C(0x80000000)

/* ---- Finding a function's instructions ---- */

struct instructions {
    uint8_t bytes[4 * (1 + MAX_EXTRA_WORDS)];
    size_t size;
};

static uint32_t index_word(const struct pc_exidx *exidx, size_t offset) {
    return pc_load32(exidx->index.bytes.data + offset, exidx->big_endian);
}

/** The index points by 31-bit distances. */
static uint32_t index_target(const struct pc_exidx *exidx, size_t offset) {
    return (uint32_t)(exidx->index.address + offset + pc_sign_extend(index_word(exidx, offset), 31));
}

static size_t count_entries_up_to(const struct pc_exidx *exidx, uint64_t address) {
    size_t low = 0, high = exidx->index.bytes.size / ENTRY_BYTES;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((index_target(exidx, middle * ENTRY_BYTES) & ~UINT32_C(1)) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_low_bytes(struct instructions *out, uint32_t word, unsigned count) {
    while (count--)
        out->bytes[out->size++] = (uint8_t)(word >> 8 * count);
}

static bool read_instructions(struct pc_cursor c, struct instructions *out) {
    uint32_t word = pc_cursor_u32(&c), extra_words = 0;
    out->size = 0;
    if (!(word & COMPACT)) { // A personality routine's address; those of GCC and LLVM go on like this.
        word = pc_cursor_u32(&c);
        extra_words = word >> 24;
        add_low_bytes(out, word, 3);
    } else if (word >> 24 == 0x80) {
        add_low_bytes(out, word, 3);
    } else if (word >> 24 <= 0x82) {
        extra_words = word >> 16 & 0xff;
        add_low_bytes(out, word, 2);
    } else {
        return false;
    }
    while (extra_words--)
        add_low_bytes(out, pc_cursor_u32(&c), 4);
    return !c.failed;
}

static struct pc_cursor entry_data(const struct pc_exidx *exidx, size_t offset) {
    struct pc_bytes data = pc_bytes_of(exidx->index.bytes.data + offset, 4);
    if (!(index_word(exidx, offset) & COMPACT))
        data = pc_bytes_after(exidx->table.bytes, index_target(exidx, offset) - exidx->table.address);
    return pc_cursor_over(data, exidx->big_endian);
}

/* ---- Running them on a stack pointer that is known only as a register plus an offset ---- */

/** Any fault fails the cursor, which ends the run. */
struct run {
    struct pc_cursor c;
    uint8_t base;
    int32_t offset;
    uint32_t popped;
    int32_t slots[CORE_REGISTERS]; // From `base`.
};

static void move(struct run *r, int64_t bytes) {
    int64_t offset = r->offset + bytes;
    if (offset < -MAX_FRAME_BYTES || offset > MAX_FRAME_BYTES || r->popped & PC_BIT(SP))
        pc_cursor_fail(&r->c);
    else
        r->offset = (int32_t)offset;
}

static void pop(struct run *r, uint32_t registers) {
    if (!registers)
        pc_cursor_fail(&r->c);
    for (unsigned number = 0; number < CORE_REGISTERS; number++) {
        if (registers >> number & 1) {
            r->slots[number] = r->offset;
            move(r, 4);
        }
    }
    r->popped |= registers;
}

static void rebase(struct run *r, uint8_t number) {
    if (number == SP || number == PC || r->popped)
        pc_cursor_fail(&r->c);
    r->base = number;
    r->offset = 0;
}

static uint8_t read_short_mask(struct run *r) {
    uint8_t mask = pc_cursor_u8(&r->c);
    if (mask == 0 || mask > 0x0f)
        pc_cursor_fail(&r->c);
    return mask;
}

/** The size of the floating-point or iWMMXt registers that `op` pops, whose values do not matter. */
static int coprocessor_bytes(struct run *r, uint8_t op) {
    int fstmx_padding = op < 0xc0 ? 4 : 0;
    if (op == 0xb3 || op == 0xc6 || op == 0xc8 || op == 0xc9)
        return 8 * ((pc_cursor_u8(&r->c) & 0x0f) + 1) + fstmx_padding;
    if (op == 0xc7)
        return 4 * __builtin_popcount(read_short_mask(r));
    if ((op >= 0xb8 && op <= 0xc5) || (op >= 0xd0 && op <= 0xd7))
        return 8 * ((op & 7) + 1) + fstmx_padding;
    pc_cursor_fail(&r->c);
    return 0;
}

static void execute(struct run *r, uint8_t op) {
    if (op < 0x80) {
        int bytes = 4 * ((op & 0x3f) + 1);
        move(r, op & 0x40 ? -bytes : bytes);
    } else if (op < 0x90) {
        pop(r, (op & 0x0fU) << 12 | (uint32_t)pc_cursor_u8(&r->c) << 4);
    } else if (op < 0xa0) {
        rebase(r, op & 0x0f);
    } else if (op < 0xb0) {
        pop(r, ((2U << (op & 7)) - 1) << 4 | (op & 8 ? 1U << LR : 0));
    } else if (op == 0xb1) {
        pop(r, read_short_mask(r));
    } else if (op == 0xb2) {
        uint64_t words = pc_cursor_varint(&r->c);
        move(r, 0x204 + 4 * (int64_t)PC_MIN(words, MAX_FRAME_BYTES));
    } else {
        move(r, coprocessor_bytes(r, op));
    }
}

static void make_row(const struct run *r, struct pc_row *out) {
    // Only a signal's frame holds both a return address and a link register.
    bool interrupted = r->popped & PC_BIT(PC) && r->popped & PC_BIT(LR);
    *out = (struct pc_row){.cfa = {.kind = PC_PLACE_IN_REGISTER, .base = r->base, .number = r->offset},
                           .return_column = r->popped & PC_BIT(PC) ? PC : LR,
                           .flags = interrupted ? PC_RULE_SIGNAL : 0};
    for (unsigned number = 0; number < CORE_REGISTERS; number++)
        if (r->popped >> number & 1)
            pc_row_save(out, number, r->slots[number] - r->offset);
}

enum pc_lookup pc_exidx_find(const struct pc_exidx *exidx, uint64_t address, struct pc_row *out) {
    size_t count = count_entries_up_to(exidx, address);
    size_t data_offset = count * ENTRY_BYTES - 4;
    // Linkers also mark in this way all the code that came without tables.
    if (!count || index_word(exidx, data_offset) == CANNOT_UNWIND)
        return PC_LOOKUP_NONE;
    struct instructions instructions;
    if (!read_instructions(entry_data(exidx, data_offset), &instructions))
        return PC_LOOKUP_GARBAGE;
    if (instructions.bytes[0] == 0x80 && instructions.bytes[1] == 0) // "Refuse to unwind".
        return PC_LOOKUP_NONE;

    struct run r = {.c = pc_cursor_over(pc_bytes_of(instructions.bytes, instructions.size), false),
                    .base = SP};
    while (r.c.left && *r.c.pos != FINISH)
        execute(&r, pc_cursor_u8(&r.c));
    make_row(&r, out);
    return r.c.failed ? PC_LOOKUP_GARBAGE : PC_LOOKUP_FOUND;
}
