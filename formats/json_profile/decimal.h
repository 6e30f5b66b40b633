// Numbers with nine decimals, for weights whose unit is not known yet.
//
// A file may give a column of weights before it says whether they are seconds or bytes. Neither a double nor
// one scaled integer holds both 0.000000001 and 2^62 exactly, so the whole part and the fraction are apart.
#pragma once

#include "core/io/json_reader.h"

enum { PC_BILLION = 1000000000 };

struct pc_decimal {
    int64_t whole;       // Rounded down, also below 0.
    uint32_t billionths; // What is added to that.
    bool is_valid;       // False for what was no number or did not fit. Results of the functions inherit it.
};

typedef PC_VEC(struct pc_decimal) pc_decimal_vec;

/** `value` divided by `divisor`, which is a power of ten up to PC_BILLION. */
struct pc_decimal pc_decimal_of(int64_t value, int64_t divisor);
/** The last token. */
struct pc_decimal pc_decimal_read(const struct pc_json_reader *json);
struct pc_decimal pc_decimal_times(struct pc_decimal number, uint64_t factor);
struct pc_decimal pc_decimal_minus(struct pc_decimal a, struct pc_decimal b);
/** To the nearest whole number, and a half upwards. */
struct pc_decimal pc_decimal_rounded(struct pc_decimal number);

static inline bool pc_decimal_is_zero(struct pc_decimal number) {
    return number.whole == 0 && number.billionths == 0;
}
