#include "core/options/values.h"

#include "core/base/text.h"

static bool is_digit(uint8_t c) {
    return c >= '0' && c <= '9';
}

bool pc_parse_decimal(struct pc_bytes text, double *out) {
    enum { MOST_CHARACTERS = 100 }; // So that neither number below can overflow.
    double digits = 0, divisor = 1;
    bool has_digit = false, has_point = false;
    for (size_t i = 0; i < text.size; i++) {
        if (is_digit(text.data[i]) && i < MOST_CHARACTERS) {
            digits = digits * 10 + (text.data[i] - '0');
            divisor *= has_point ? 10 : 1;
            has_digit = true;
        } else if (text.data[i] == '.' && !has_point) {
            has_point = true;
        } else {
            return false;
        }
    }
    *out = digits / divisor;
    return has_digit;
}

/** Takes a letter, in either case, off the end of `text`. `letter` is in lower case. */
static bool take_last(struct pc_bytes *text, char letter) {
    bool found = text->size && (text->data[text->size - 1] | ('a' - 'A')) == letter;
    text->size -= found;
    return found;
}

bool pc_parse_size(struct pc_bytes text, uint64_t limit, uint64_t *out) {
    static const char units[] = "kmgt";
    bool needs_unit = take_last(&text, 'b') && take_last(&text, 'i');
    uint64_t unit = 1;
    for (unsigned i = 0; units[i] && unit == 1; i++)
        if (take_last(&text, units[i]))
            unit = UINT64_C(1024) << 10 * i;
    double size = 0;
    if (!pc_parse_decimal(text, &size) || (needs_unit && unit == 1))
        return false;
    size *= (double)unit;
    if (size < 1 || size >= (double)limit)
        return false;
    *out = (uint64_t)size;
    return true;
}

static bool parse_seconds(struct pc_bytes text, uint64_t *ns_out) {
    double seconds = 0;
    if (text.size && (!pc_parse_decimal(text, &seconds) || seconds > 1e10))
        return false;
    double rounded_ns = seconds * 1e9 + 0.5;
    *ns_out = (uint64_t)rounded_ns;
    return true;
}

bool pc_parse_time_range(struct pc_bytes text, uint64_t *start_ns_out, uint64_t *end_ns_out) {
    if (!pc_text_contains(text, ","))
        return false;
    struct pc_bytes start = pc_text_split(&text, ',');
    return parse_seconds(start, start_ns_out) && parse_seconds(text, end_ns_out) &&
           (text.size == 0 || *start_ns_out < *end_ns_out);
}

bool pc_parse_id_range(struct pc_bytes text, struct pc_range *out) {
    bool has_dash = pc_text_contains(text, "-");
    struct pc_bytes before = pc_text_split(&text, '-');
    uint64_t first = 0, last = 0;
    if (!pc_text_number(before, 10, &first) || !pc_text_number(has_dash ? text : before, 10, &last) ||
        first > last || last > UINT32_MAX)
        return false;
    *out = (struct pc_range){.first = (int64_t)first, .last = (int64_t)last};
    return true;
}

bool pc_parse_choice(struct pc_bytes text, const char *words, unsigned *index_out) {
    *index_out = 0;
    for (struct pc_bytes rest = pc_bytes_str(words); rest.size; ++*index_out)
        if (pc_bytes_equal(pc_text_split(&rest, '|'), text))
            return true;
    return false;
}
