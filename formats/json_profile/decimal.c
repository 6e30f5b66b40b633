#include "formats/json_profile/decimal.h"

struct pc_decimal pc_decimal_of(int64_t value, int64_t divisor) {
    const int64_t rest = value % divisor;
    return (struct pc_decimal){.whole = value / divisor - (rest < 0),
                               .billionths =
                                   (uint32_t)((rest < 0 ? rest + divisor : rest) * (PC_BILLION / divisor)),
                               .is_valid = true};
}

static bool is_written_whole(struct pc_bytes number) {
    for (size_t at = 0; at < number.size; at++)
        if (number.data[at] == '.' || number.data[at] > '9')
            return false;
    return true;
}

struct pc_decimal pc_decimal_read(const struct pc_json_reader *json) {
    int64_t value = 0, divisor = PC_BILLION;
    if (is_written_whole(json->text) && pc_json_number(json, 0, &value))
        return (struct pc_decimal){.whole = value, .is_valid = true};
    for (int decimals = 9; decimals >= 0; decimals -= 3, divisor /= 1000)
        if (pc_json_number(json, decimals, &value))
            return pc_decimal_of(value, divisor);
    return (struct pc_decimal){.is_valid = false};
}

struct pc_decimal pc_decimal_times(struct pc_decimal number, uint64_t factor) {
    const uint64_t low = number.billionths * (factor % PC_BILLION);
    const uint64_t from_fraction = number.billionths * (factor / PC_BILLION) + low / PC_BILLION;
    number.billionths = (uint32_t)(low % PC_BILLION);
    // Below 0, the whole part lies further out than the number, and might not fit where the number does.
    const bool is_negative = number.whole < 0;
    if (factor > INT64_MAX ||
        __builtin_mul_overflow(number.whole + is_negative, (int64_t)factor, &number.whole) ||
        __builtin_add_overflow(number.whole, (int64_t)from_fraction - (is_negative ? (int64_t)factor : 0),
                               &number.whole))
        number.is_valid = false;
    return number;
}

struct pc_decimal pc_decimal_minus(struct pc_decimal a, struct pc_decimal b) {
    const bool borrows = a.billionths < b.billionths;
    a.billionths = a.billionths + (borrows ? PC_BILLION : 0) - b.billionths;
    if (!b.is_valid || __builtin_sub_overflow(a.whole, b.whole, &a.whole) ||
        __builtin_sub_overflow(a.whole, (int64_t)borrows, &a.whole))
        a.is_valid = false;
    return a;
}

struct pc_decimal pc_decimal_rounded(struct pc_decimal number) {
    if (__builtin_add_overflow(number.whole, (int64_t)(number.billionths >= PC_BILLION / 2), &number.whole))
        number.is_valid = false;
    number.billionths = 0;
    return number;
}
