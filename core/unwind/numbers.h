// DWARF's ways of writing a number, beyond the cursor's own. Signed ones come in two's complement.
#pragma once

#include "core/base/cursor.h"

/** `bits` is from 1 to 64. */
static inline uint64_t pc_sign_extend(uint64_t value, unsigned bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (sign | (sign - 1))) ^ sign) - sign;
}

static inline uint64_t pc_cursor_sleb(struct pc_cursor *c) {
    size_t before = c->left;
    uint64_t value = pc_cursor_varint(c);
    size_t bytes = before - c->left;
    return c->failed || bytes > 9 ? value : pc_sign_extend(value, 7 * (unsigned)bytes);
}

/** `bytes` is 1, 2, 4 or 8. */
static inline uint64_t pc_cursor_sized(struct pc_cursor *c, unsigned bytes, bool is_signed) {
    uint64_t value = bytes == 8   ? pc_cursor_u64(c)
                     : bytes == 4 ? pc_cursor_u32(c)
                     : bytes == 2 ? pc_cursor_u16(c)
                                  : pc_cursor_u8(c);
    return is_signed ? pc_sign_extend(value, 8 * bytes) : value;
}
