// A growing array of bytes, in which output is built.
//
// When memory runs out, the context fails and further appends do nothing. So a writer appends freely, and
// checks once.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"

#include <stdarg.h>

/** Set up as `{.arena = arena}`. Empty it with `size = 0`. */
struct pc_buffer {
    struct pc_arena *arena;
    uint8_t *data;
    size_t size, capacity;
};

bool pc_buffer_grow(struct pc_buffer *b, size_t more);

/** Room for `more` bytes at the end, or NULL. The caller adds what it used to `size`. */
static inline uint8_t *pc_buffer_reserve(struct pc_buffer *b, size_t more) {
    return more < b->capacity - b->size || pc_buffer_grow(b, more) ? b->data + b->size : NULL;
}

static inline void pc_buffer_add(struct pc_buffer *b, const void *data, size_t size) {
    uint8_t *to = size ? pc_buffer_reserve(b, size) : NULL;
    if (to) {
        memcpy(to, data, size);
        b->size += size;
    }
}

static inline void pc_buffer_bytes(struct pc_buffer *b, struct pc_bytes bytes) {
    pc_buffer_add(b, bytes.data, bytes.size);
}
static inline void pc_buffer_str(struct pc_buffer *b, const char *text) {
    pc_buffer_add(b, text, strlen(text));
}
static inline void pc_buffer_char(struct pc_buffer *b, char c) {
    pc_buffer_add(b, &c, 1);
}

static inline void pc_buffer_le16(struct pc_buffer *b, uint16_t value) {
    pc_store_le16(&value, value);
    pc_buffer_add(b, &value, sizeof value);
}

static inline void pc_buffer_le32(struct pc_buffer *b, uint32_t value) {
    pc_store_le32(&value, value);
    pc_buffer_add(b, &value, sizeof value);
}

static inline void pc_buffer_le64(struct pc_buffer *b, uint64_t value) {
    pc_store_le64(&value, value);
    pc_buffer_add(b, &value, sizeof value);
}

static inline struct pc_bytes pc_buffer_view(const struct pc_buffer *b) {
    return b->size ? pc_bytes_of(b->data, b->size) : pc_bytes_of("", 0);
}

void pc_buffer_fill(struct pc_buffer *b, uint8_t byte, size_t count);
/** In decimal, and faster than pc_buffer_printf. */
void pc_buffer_uint(struct pc_buffer *b, uint64_t value);
void pc_buffer_int(struct pc_buffer *b, int64_t value);
/** With a point and that many decimals (at most 9), whatever the locale. */
void pc_buffer_fixed(struct pc_buffer *b, double value, unsigned decimals);
/** Two lower-case digits a byte. */
void pc_buffer_hex(struct pc_buffer *b, struct pc_bytes bytes);
PC_PRINTF(2, 3) void pc_buffer_printf(struct pc_buffer *b, const char *format, ...);
PC_PRINTF(2, 0) void pc_buffer_vprintf(struct pc_buffer *b, const char *format, va_list arguments);
/** The content with a NUL after it, until the next append; "" on failure. */
const char *pc_buffer_cstr(struct pc_buffer *b);
