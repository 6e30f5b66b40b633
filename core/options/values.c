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

/** In whole numbers, since a double cannot hold a timestamp to the nanosecond. */
static bool parse_nanoseconds(struct pc_bytes text, uint64_t unit_ns, uint64_t *out) {
    const struct pc_bytes whole = pc_text_split(&text, '.');
    uint64_t count = 0, tenths = 0; // Of a nanosecond.
    if (whole.size ? !pc_text_number(whole, 10, &count) || count > INT64_MAX / unit_ns : !text.size)
        return false;
    uint64_t place = unit_ns;
    for (size_t i = 0; i < text.size; i++, place /= 10) {
        if (!is_digit(text.data[i]))
            return false;
        tenths += place * (uint64_t)(text.data[i] - '0');
    }
    *out = count * unit_ns + (tenths + 5) / 10;
    return true;
}

/** An empty text is 0. */
static bool parse_time(struct pc_bytes text, uint64_t *ns_out, bool *is_marked_out) {
    // A unit comes before those that it ends in. `perf script` prints a colon after a timestamp.
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {
        {"ns", 1},         {"us", 1000},         {"\xc2\xb5s", 1000}, {"\xce\xbcs", 1000},  {"ms", 1000000},
        {"s", 1000000000}, {"min", 60000000000}, {"m", 60000000000},  {"h", 3600000000000}, {":", 1000000000},
        {"", 1000000000}};
    text = pc_text_trim(text);
    *ns_out = 0;
    if (!text.size)
        return true;
    *is_marked_out |= pc_bytes_starts(text, "@");
    text = pc_bytes_after(text, pc_bytes_starts(text, "@"));
    size_t unit = 0;
    while (!pc_bytes_ends(text, units[unit].name))
        unit++;
    text.size -= strlen(units[unit].name);
    if (parse_nanoseconds(pc_text_trim(text), units[unit].ns, ns_out))
        return true;
    // A bare number that is too large for seconds is a timestamp in nanoseconds, as simpleperf and jsonl have
    // them.
    *is_marked_out = true;
    return !*units[unit].name && !pc_text_contains(text, ".") && parse_nanoseconds(text, 1, ns_out);
}

bool pc_parse_time_range(struct pc_bytes text, uint64_t *start_ns_out, uint64_t *end_ns_out,
                         bool *is_absolute_out) {
    if (!pc_text_contains(text, ","))
        return false;
    struct pc_bytes start = pc_text_split(&text, ',');
    *is_absolute_out = false;
    return parse_time(start, start_ns_out, is_absolute_out) &&
           parse_time(text, end_ns_out, is_absolute_out) &&
           (pc_text_trim(text).size == 0 || *start_ns_out < *end_ns_out);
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
