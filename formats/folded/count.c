#include "formats/folded/count.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

enum { LARGEST_EXPONENT = 400 }; // More than a double has.

static struct pc_bytes take_digits(struct pc_bytes *text) {
    size_t size = 0;
    while (size < text->size && pc_is_digit(text->data[size]))
        size++;
    struct pc_bytes digits = pc_bytes_first(*text, size);
    *text = pc_bytes_after(*text, size);
    return digits;
}

static bool take_one_of(struct pc_bytes *text, uint8_t one, uint8_t other) {
    bool found = text->size > 0 && (text->data[0] == one || text->data[0] == other);
    *text = pc_bytes_after(*text, found);
    return found;
}

/** The digits of a number, as if it had no point. Before and after them come zeros. */
struct digits {
    struct pc_bytes before_point, after_point;
};

static unsigned digit_at(const struct digits *digits, int64_t index) {
    if (index < 0 || (uint64_t)index >= digits->before_point.size + digits->after_point.size)
        return 0;
    size_t at = (size_t)index;
    size_t before = digits->before_point.size;
    return (unsigned)(at < before ? digits->before_point.data[at] : digits->after_point.data[at - before]) -
           '0';
}

/** `point` is the index of the first digit of the fraction. */
static struct pc_folded_count count_of(const struct digits *digits, int64_t point) {
    struct pc_folded_count count = {0};
    for (int64_t i = 0; i < point; i++)
        count.whole = count.whole > UINT64_MAX / 10
                          ? UINT64_MAX
                          : pc_saturating_add(count.whole * 10, digit_at(digits, i));
    for (int i = 0; i < PC_COUNT_DECIMALS; i++)
        count.fraction = count.fraction * 10 + digit_at(digits, point + i);
    // A binary fraction is printed as 0.29999999999999999.
    count.fraction += digit_at(digits, point + PC_COUNT_DECIMALS) >= 5;
    count.whole = pc_saturating_add(count.whole, count.fraction / PC_COUNT_ONE);
    count.fraction %= PC_COUNT_ONE;
    return count;
}

static bool parse_count(struct pc_bytes text, struct pc_folded_count *out) {
    *out = (struct pc_folded_count){0};
    if (pc_text_number(text, 10, &out->whole))
        return true;
    struct digits digits = {.before_point = take_digits(&text)};
    if (take_one_of(&text, '.', '.'))
        digits.after_point = take_digits(&text);
    int64_t point = (int64_t)digits.before_point.size;
    if (take_one_of(&text, 'e', 'E')) {
        bool negative = pc_bytes_starts(text, "-");
        take_one_of(&text, '+', '-');
        uint64_t exponent;
        if (!pc_text_number(take_digits(&text), 10, &exponent) || exponent > LARGEST_EXPONENT)
            return false;
        point += negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    if (text.size > 0 || digits.before_point.size + digits.after_point.size == 0)
        return false;
    *out = count_of(&digits, point);
    return true;
}

static size_t start_of_last_word(struct pc_bytes text) {
    size_t start = text.size;
    while (start > 0 && !pc_is_blank(text.data[start - 1]))
        start--;
    return start;
}

bool pc_folded_take_count(struct pc_bytes *line, struct pc_folded_count *out) {
    size_t start = start_of_last_word(*line);
    struct pc_bytes stack = pc_text_trim(pc_bytes_first(*line, start));
    if (stack.size == 0 || !parse_count(pc_bytes_after(*line, start), out))
        return false;
    *line = stack;
    return true;
}

size_t pc_folded_find_number(struct pc_bytes name) {
    size_t at = name.size > 0 && (pc_is_digit(name.data[name.size - 1]) || name.data[name.size - 1] == '.')
                    ? start_of_last_word(name)
                    : 0;
    struct pc_bytes word = pc_bytes_after(name, at);
    if (take_digits(&word).size == 0)
        return 0;
    if (take_one_of(&word, '.', '.'))
        take_digits(&word);
    while (at > 0 && pc_is_blank(name.data[at - 1]))
        at--;
    return word.size == 0 ? at : 0;
}
