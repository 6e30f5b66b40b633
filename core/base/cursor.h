// Reads fields from untrusted bytes without ever leaving them.
//
// A read past the end marks the cursor as failed, and from then on every read gives zeros and `left` is 0. So
// a parser reads a run of fields and checks once, and any loop over the cursor ends:
//
//     uint32_t size = pc_cursor_u32(&c);
//     struct pc_bytes name = pc_cursor_bytes(&c, size);
//     if (c.failed)
//         ...
//
// Put each read in a statement of its own, since C leaves the order within an expression open.
#pragma once

#include "core/base/bytes.h"

struct pc_cursor {
    const uint8_t *pos;
    size_t left;
    bool big_endian; // The file's order; the host's never matters.
    bool failed;
};

static inline struct pc_cursor pc_cursor_over(struct pc_bytes bytes, bool big_endian) {
    return (struct pc_cursor){
        .pos = bytes.size ? bytes.data : (const uint8_t *)"", .left = bytes.size, .big_endian = big_endian};
}

static inline void pc_cursor_fail(struct pc_cursor *c) {
    c->failed = true;
    c->left = 0;
}

/** Also the way to skip. */
static inline struct pc_bytes pc_cursor_bytes(struct pc_cursor *c, uint64_t size) {
    if (size > c->left) {
        pc_cursor_fail(c);
        return pc_bytes_of(c->pos, 0);
    }
    struct pc_bytes taken = pc_bytes_of(c->pos, (size_t)size);
    c->pos += size;
    c->left -= (size_t)size;
    return taken;
}

/** `count` items, without the product wrapping. */
static inline struct pc_bytes pc_cursor_array(struct pc_cursor *c, uint64_t count, size_t item_bytes) {
    return pc_cursor_bytes(c, count > c->left / item_bytes ? UINT64_MAX : count * item_bytes);
}

/** A cursor over the next `size` bytes, which cannot reach what follows them. */
static inline struct pc_cursor pc_cursor_sub(struct pc_cursor *c, uint64_t size) {
    struct pc_cursor sub = pc_cursor_over(pc_cursor_bytes(c, size), c->big_endian);
    sub.failed = c->failed;
    return sub;
}

static inline uint8_t pc_cursor_u8(struct pc_cursor *c) {
    struct pc_bytes b = pc_cursor_bytes(c, 1);
    return b.size ? b.data[0] : 0;
}

static inline uint16_t pc_cursor_u16(struct pc_cursor *c) {
    struct pc_bytes b = pc_cursor_bytes(c, 2);
    return b.size ? pc_load16(b.data, c->big_endian) : 0;
}

static inline uint32_t pc_cursor_u32(struct pc_cursor *c) {
    struct pc_bytes b = pc_cursor_bytes(c, 4);
    return b.size ? pc_load32(b.data, c->big_endian) : 0;
}

static inline uint64_t pc_cursor_u64(struct pc_cursor *c) {
    struct pc_bytes b = pc_cursor_bytes(c, 8);
    return b.size ? pc_load64(b.data, c->big_endian) : 0;
}

/** A NUL-terminated string, without its NUL. */
static inline struct pc_bytes pc_cursor_cstring(struct pc_cursor *c) {
    struct pc_bytes text = pc_bytes_until_nul(pc_bytes_of(c->pos, c->left));
    pc_cursor_bytes(c, (uint64_t)text.size + 1);
    return c->failed ? pc_bytes_of(c->pos, 0) : text;
}

/** An unsigned LEB128, which is also protobuf's varint. */
static inline uint64_t pc_cursor_varint(struct pc_cursor *c) {
    enum { MOST_BYTES = 10 };
    const uint8_t *bytes = c->pos;
    const size_t most = c->left < MOST_BYTES ? c->left : MOST_BYTES;
    uint64_t value = 0;
    for (size_t i = 0; i < most; i++) {
        value |= (uint64_t)(bytes[i] & 0x7f) << 7 * i;
        if (bytes[i] < 0x80) {
            c->pos += i + 1;
            c->left -= i + 1;
            return value;
        }
    }
    pc_cursor_fail(c);
    return 0;
}

/** What was read since the cursor stood at `start`. Nothing, if it has failed. */
static inline struct pc_bytes pc_cursor_since(const struct pc_cursor *c, struct pc_cursor start) {
    return pc_bytes_of(start.pos, c->failed ? 0 : start.left - c->left);
}
