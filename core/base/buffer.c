#include "core/base/buffer.h"

#include "core/base/decimal.h"

#include <math.h>
#include <stdio.h>

bool pc_buffer_grow(struct pc_buffer *b, size_t more) {
    size_t needed = more < SIZE_MAX / 2 - b->size ? b->size + more + 1 : SIZE_MAX;
    size_t capacity = PC_MAX(needed, b->capacity + b->capacity / 2 + 128);
    uint8_t *data = pc_arena_resize(b->arena, b->data, capacity, 1);
    if (!data)
        return false;
    b->data = data;
    b->capacity = capacity;
    return true;
}

void pc_buffer_fill(struct pc_buffer *b, uint8_t byte, size_t count) {
    uint8_t *to = pc_buffer_reserve(b, count);
    if (to) {
        memset(to, byte, count);
        b->size += count;
    }
}

static inline void add_digits(struct pc_buffer *b, uint64_t value, unsigned at_least) {
    uint8_t *to = pc_buffer_reserve(b, PC_DECIMAL_BYTES);
    if (to)
        b->size = (size_t)(pc_store_decimal(to, value, at_least) - b->data);
}

void pc_buffer_uint(struct pc_buffer *b, uint64_t value) {
    add_digits(b, value, 1);
}

void pc_buffer_int(struct pc_buffer *b, int64_t value) {
    if (value < 0)
        pc_buffer_char(b, '-');
    add_digits(b, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 1);
}

void pc_buffer_fixed(struct pc_buffer *b, double value, unsigned decimals) {
    decimals = PC_MIN(decimals, 9);
    uint64_t scale = 1;
    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    double size = isnan(value) ? 0 : fmin(fabs(value), 1.8e19);
    uint64_t whole = (uint64_t)size;
    uint64_t fraction = (uint64_t)llround((size - (double)whole) * (double)scale);
    if (fraction == scale) {
        whole++;
        fraction = 0;
    }
    if (value < 0 && (whole || fraction))
        pc_buffer_char(b, '-');
    add_digits(b, whole, 1);
    if (decimals) {
        pc_buffer_char(b, '.');
        add_digits(b, fraction, decimals);
    }
}

void pc_buffer_hex(struct pc_buffer *b, struct pc_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        pc_buffer_char(b, "0123456789abcdef"[bytes.data[i] >> 4]);
        pc_buffer_char(b, "0123456789abcdef"[bytes.data[i] & 15]);
    }
}

void pc_buffer_vprintf(struct pc_buffer *b, const char *format, va_list arguments) {
    for (size_t room = 64; pc_buffer_reserve(b, room);) {
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf((char *)b->data + b->size, b->capacity - b->size, format, copy);
        va_end(copy);
        room = length < 0 ? 0 : (size_t)length;
        if (room < b->capacity - b->size) {
            b->size += room;
            return;
        }
    }
}

void pc_buffer_printf(struct pc_buffer *b, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pc_buffer_vprintf(b, format, arguments);
    va_end(arguments);
}

const char *pc_buffer_cstr(struct pc_buffer *b) {
    uint8_t *end = pc_buffer_reserve(b, 0);
    if (!end)
        return "";
    *end = 0;
    return (const char *)b->data;
}
