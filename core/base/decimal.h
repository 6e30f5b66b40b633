// Writes whole numbers in decimal. The viewers' JSON is mostly numbers, so this does not branch on the length
// of one with up to eight digits.
#pragma once

#include "core/base/bytes.h"

enum { PC_DECIMAL_BYTES = 20 };

/** Stores `value`, which is below 10^8, with at least `digits` of them, from 1 to 8. Each step halves all the
 * groups of digits at once, dividing by 100 and by 10 through a multiplication that is exact for numbers so
 * small. */
static inline uint8_t *pc_store_short_decimal(uint8_t *to, uint32_t value, unsigned digits) {
    const uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    const uint64_t ones = tens | (twos - 10 * tens) << 8; // The first digit is in the lowest byte.
    const unsigned left_out = (unsigned)__builtin_ctzll(ones | UINT64_C(1) << 8 * (8 - digits)) / 8;
    pc_store_le64(to, (ones | UINT64_C(0x3030303030303030)) >> 8 * left_out);
    return to + 8 - left_out;
}

/** Stores at least `digits` digits, from 1 to 16, and returns their end. It may write all of
 * PC_DECIMAL_BYTES. */
static inline uint8_t *pc_store_decimal(uint8_t *to, uint64_t value, unsigned digits) {
    const uint64_t group = 100000000;
    if (value < group && digits <= 8)
        return pc_store_short_decimal(to, (uint32_t)value, digits);
    const uint64_t high = value / group;
    if (high >= group)
        to = pc_store_short_decimal(to, (uint32_t)(high / group), 1);
    to = pc_store_short_decimal(to, (uint32_t)(high % group),
                                high >= group ? 8
                                : digits > 8  ? digits - 8
                                              : 1);
    return pc_store_short_decimal(to, (uint32_t)(value % group), 8);
}
