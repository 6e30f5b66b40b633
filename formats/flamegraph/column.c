#include "formats/flamegraph/column.h"

enum { DIGIT_BITS = 6, HIGHEST_ORDER = 32 };

/** At most 32 of them. */
static void add_bits(struct pc_column *column, uint64_t bits, unsigned count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    column->bits = column->bits << count | bits;
    for (column->held += count; column->held >= DIGIT_BITS; column->held -= DIGIT_BITS)
        pc_buffer_char(&column->text, digits[column->bits >> (column->held - DIGIT_BITS) & 63]);
}

static void add_wide_bits(struct pc_column *column, uint64_t bits, unsigned count) {
    if (count > 32)
        add_bits(column, bits >> 32, count - 32);
    add_bits(column, bits & UINT32_MAX, PC_MIN(count, 32));
}

void pc_column_add(struct pc_column *column, uint64_t number) {
    const unsigned order = PC_MIN(column->average / 16, HIGHEST_ORDER);
    const unsigned length = number ? 64 - (unsigned)__builtin_clzll(number) : 0;
    if (length <= order) {
        add_wide_bits(column, (uint64_t)1 << order | number, order + 1);
    } else {
        add_wide_bits(column, 0, length - order);
        add_wide_bits(column, number, length);
    }
    column->average = column->average + 2 * PC_MIN(length, HIGHEST_ORDER) - (column->average + 7) / 8;
    column->count++;
}

void pc_column_write(struct pc_column *column, struct pc_json *json, const char *key) {
    add_bits(column, 0, column->held ? DIGIT_BITS - column->held : 0);
    pc_json_open(json, key, '[');
    pc_json_uint(json, NULL, column->count);
    pc_json_bytes(json, NULL, pc_buffer_view(&column->text));
    pc_json_close(json, ']');
}
