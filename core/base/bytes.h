// Borrowed bytes, and integers at any alignment in either byte order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct pc_bytes {
    const uint8_t *data;
    size_t size;
};

static inline struct pc_bytes pc_bytes_of(const void *data, size_t size) {
    return (struct pc_bytes){.data = data, .size = size};
}

/** NULL counts as "". */
static inline struct pc_bytes pc_bytes_str(const char *text) {
    return text ? pc_bytes_of(text, strlen(text)) : pc_bytes_of("", 0);
}

/** What follows the first `skip` bytes; empty if there are no more. An empty result does not point into `b`.
 */
static inline struct pc_bytes pc_bytes_after(struct pc_bytes b, uint64_t skip) {
    return skip < b.size ? pc_bytes_of(b.data + skip, b.size - (size_t)skip) : pc_bytes_of("", 0);
}

/** The first `most` bytes, or all. */
static inline struct pc_bytes pc_bytes_first(struct pc_bytes b, size_t most) {
    return pc_bytes_of(b.data, b.size < most ? b.size : most);
}

/** As pc_bytes_first of pc_bytes_str, without going through the rest. */
static inline struct pc_bytes pc_bytes_str_first(const char *text, size_t most) {
    return text ? pc_bytes_of(text, strnlen(text, most)) : pc_bytes_of("", 0);
}

/** Up to the first NUL, or all. */
static inline struct pc_bytes pc_bytes_until_nul(struct pc_bytes b) {
    const uint8_t *nul = b.size ? memchr(b.data, 0, b.size) : NULL;
    return nul ? pc_bytes_of(b.data, (size_t)(nul - b.data)) : b;
}

static inline bool pc_bytes_equal(struct pc_bytes a, struct pc_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool pc_bytes_is(struct pc_bytes b, const char *text) {
    return pc_bytes_equal(b, pc_bytes_str(text));
}

static inline bool pc_bytes_starts(struct pc_bytes b, const char *prefix) {
    size_t size = strlen(prefix);
    return b.size >= size && pc_bytes_equal(pc_bytes_of(b.data, size), pc_bytes_of(prefix, size));
}

static inline bool pc_bytes_ends(struct pc_bytes b, const char *suffix) {
    size_t size = strlen(suffix);
    return b.size >= size && pc_bytes_equal(pc_bytes_after(b, b.size - size), pc_bytes_of(suffix, size));
}

#define PC_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define PC_DEFINE_ACCESSORS(bits) \
    static inline uint##bits##_t pc_load##bits(const void *at, bool big_endian) { \
        uint##bits##_t value; \
        memcpy(&value, at, sizeof value); \
        return big_endian == PC_HOST_BIG_ENDIAN ? value : __builtin_bswap##bits(value); \
    } \
    static inline void pc_store##bits(void *at, uint##bits##_t value, bool big_endian) { \
        value = big_endian == PC_HOST_BIG_ENDIAN ? value : __builtin_bswap##bits(value); \
        memcpy(at, &value, sizeof value); \
    } \
    static inline uint##bits##_t pc_load_le##bits(const void *at) { \
        return pc_load##bits(at, false); \
    } \
    static inline void pc_store_le##bits(void *at, uint##bits##_t value) { \
        pc_store##bits(at, value, false); \
    }

// pc_load16, pc_store16, pc_load_le16, pc_store_le16, and so on.
PC_DEFINE_ACCESSORS(16)
PC_DEFINE_ACCESSORS(32)
PC_DEFINE_ACCESSORS(64)

/** Sums of what an input claims may wrap; they must not be undefined. */
static inline int64_t pc_wrapping_add(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline uint64_t pc_saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t pc_saturating_multiply(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}
