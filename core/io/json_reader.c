#include "core/io/json_reader.h"

#include "core/base/text.h"

#include <utf8proc.h>

/** What the grammar allows next. */
enum { EXPECT_VALUE, EXPECT_FIRST_MEMBER, EXPECT_COMMA, EXPECT_COLON, EXPECT_NOTHING };

enum { END_OF_TEXT = -1 };

void pc_json_reader_init(struct pc_json_reader *json, struct pc_source *source, struct pc_arena *arena,
                         size_t max_depth) {
    *json = (struct pc_json_reader){.source = source,
                                    .unescaped = {.arena = arena},
                                    .closers = {.arena = arena},
                                    .max_depth = max_depth,
                                    .expected = EXPECT_VALUE};
}

void pc_json_refuse(struct pc_json_reader *json, const char *why) {
    if (!json->fault)
        json->fault = why;
    json->token = PC_JSON_END;
}

/** The byte at `index` of the source's window, which this extends as needed. */
static inline int byte_at(struct pc_source *source, size_t index) {
    return pc_source_peek(source, index + 1).size > index ? source->window.data[index] : END_OF_TEXT;
}

/** The fault is at that index of the window. */
static enum pc_json_token fail(struct pc_json_reader *json, size_t index, const char *why) {
    json->is_cut = byte_at(json->source, index) == END_OF_TEXT;
    json->offset = json->source->offset + index;
    json->fault = json->is_cut ? "the JSON ends too early" : why;
    return PC_JSON_END;
}

/** Moves on to the next byte that is no white space, and returns it. */
static inline int skip_blanks(struct pc_source *source) {
    for (;;) {
        const struct pc_bytes window = pc_source_peek(source, 1);
        if (window.size == 0)
            return END_OF_TEXT;
        size_t at = 0;
        while (at < window.size && window.data[at] <= ' ' &&
               (window.data[at] == ' ' || window.data[at] == '\n' || window.data[at] == '\r' ||
                window.data[at] == '\t'))
            at++;
        pc_source_advance(source, at);
        if (at < window.size)
            return window.data[at];
    }
}

/* ---- Strings ---- */

/** The index of the first quote, backslash or control character from `at` on, or the window's size. */
static inline size_t find_special(struct pc_bytes window, size_t at) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (; window.size - at >= 8; at += 8) {
        // Subtracting n from each byte sets the top bit of the first byte that is below n, and of none before
        // it.
        const uint64_t word = pc_load_le64(window.data + at);
        const uint64_t found =
            (((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ')) & ~word &
            ones * 0x80;
        if (found)
            return at + (size_t)__builtin_ctzll(found) / 8;
    }
    while (at < window.size && window.data[at] != '"' && window.data[at] != '\\' && window.data[at] >= ' ')
        at++;
    return at;
}

/** Whether `text` begins with \uXXXX. */
static bool parse_code_unit(struct pc_bytes text, uint32_t *out) {
    uint64_t unit = 0;
    if (text.size < 6 || !pc_bytes_starts(text, "\\u") ||
        !pc_text_number(pc_bytes_of(text.data + 2, 4), 16, &unit))
        return false;
    *out = (uint32_t)unit;
    return true;
}

/** Appends what the escape at the start of `text` stands for. Returns its size, or 0 if it is none. */
static size_t unescape_one(struct pc_bytes text, struct pc_buffer *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, text.data[1], sizeof letters - 1);
    if (letter) {
        pc_buffer_char(out, meanings[letter - letters]);
        return 2;
    }
    uint32_t code = 0, low = 0;
    if (!parse_code_unit(text, &code))
        return 0;
    const bool is_pair = (code & 0xfc00) == 0xd800 && parse_code_unit(pc_bytes_after(text, 6), &low) &&
                         (low & 0xfc00) == 0xdc00;
    if (is_pair)
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    else if ((code & 0xf800) == 0xd800)
        code = 0xfffd;
    uint8_t character[4];
    pc_buffer_add(out, character, (size_t)utf8proc_encode_char((int32_t)code, character));
    return is_pair ? 12 : 6;
}

/** Replaces `text`, which lies in the window just after the opening quote. */
static bool unescape(struct pc_json_reader *json) {
    const struct pc_bytes text = json->text;
    json->unescaped.size = 0;
    for (size_t at = 0; at < text.size;) {
        const size_t end = find_special(text, at);
        pc_buffer_add(&json->unescaped, text.data + at, end - at);
        if (end == text.size)
            break;
        const size_t size = unescape_one(pc_bytes_after(text, end), &json->unescaped);
        if (size == 0) {
            fail(json, 1 + end, "a string has an escape that JSON does not know");
            return false;
        }
        at = end + size;
    }
    json->text = pc_buffer_view(&json->unescaped);
    return true;
}

static enum pc_json_token read_string(struct pc_json_reader *json, enum pc_json_token token) {
    struct pc_source *source = json->source;
    bool has_escapes = false;
    size_t at = 1;
    for (;;) {
        at = find_special(source->window, at);
        const int byte = byte_at(source, at); // If the window had ended, this is any byte.
        if (byte == '"')
            break;
        if (byte < ' ')
            return fail(json, at, "a string holds a line end or another control character");
        has_escapes |= byte == '\\';
        if (byte == '\\' && byte_at(source, ++at) == END_OF_TEXT)
            return fail(json, at, NULL);
        at++;
    }
    json->text = pc_bytes_of(source->window.data + 1, at - 1);
    if (has_escapes && !unescape(json))
        return PC_JSON_END;
    pc_source_advance(source, at + 1);
    return token;
}

/* ---- Other values ---- */

static inline bool is_digit(int byte) {
    return byte >= '0' && byte <= '9';
}

/** Moves `at` past a run of digits. False if there is none. */
static inline bool skip_digits(struct pc_source *source, size_t *at) {
    size_t end = *at;
    while (is_digit(byte_at(source, end)))
        end++;
    const bool any = end > *at;
    *at = end;
    return any;
}

static enum pc_json_token read_number(struct pc_json_reader *json) {
    struct pc_source *source = json->source;
    size_t at = source->window.data[0] == '-';
    bool is_sound = true;
    if (byte_at(source, at) == '0')
        at++;
    else
        is_sound = skip_digits(source, &at);
    if (is_sound && byte_at(source, at) == '.') {
        at++;
        is_sound = skip_digits(source, &at);
    }
    if (is_sound && (byte_at(source, at) | 0x20) == 'e') {
        const int sign = byte_at(source, at + 1);
        at += sign == '+' || sign == '-' ? 2 : 1;
        is_sound = skip_digits(source, &at);
    }
    const int next = byte_at(source, at);
    if (!is_sound || is_digit(next) || (next == END_OF_TEXT && json->closers.size))
        return fail(json, at, "a number is not written as JSON has it");
    json->text = pc_bytes_of(source->window.data, at);
    pc_source_advance(source, at);
    return PC_JSON_NUMBER;
}

static enum pc_json_token read_word(struct pc_json_reader *json, const char *word, enum pc_json_token token) {
    size_t at = 0;
    for (; word[at]; at++)
        if (byte_at(json->source, at) != word[at])
            return fail(json, at, "expected a JSON value");
    pc_source_advance(json->source, at);
    return token;
}

static enum pc_json_token open_bracket(struct pc_json_reader *json, char closer, enum pc_json_token token) {
    if (json->closers.size >= json->max_depth)
        return fail(json, 0, "arrays and objects are nested too deeply");
    pc_buffer_char(&json->closers, closer);
    if (!pc_ok(json->source->ctx))
        return fail(json, 0, "there is no memory for the nesting");
    pc_source_advance(json->source, 1);
    json->expected = EXPECT_FIRST_MEMBER;
    return token;
}

static enum pc_json_token read_value(struct pc_json_reader *json, int byte) {
    json->expected = json->closers.size ? EXPECT_COMMA : EXPECT_NOTHING;
    switch (byte) {
    case '"':
        return read_string(json, PC_JSON_STRING);
    case '{':
        return open_bracket(json, '}', PC_JSON_OBJECT);
    case '[':
        return open_bracket(json, ']', PC_JSON_ARRAY);
    case 't':
        return read_word(json, "true", PC_JSON_TRUE);
    case 'f':
        return read_word(json, "false", PC_JSON_FALSE);
    case 'n':
        return read_word(json, "null", PC_JSON_NULL);
    default:
        return byte == '-' || is_digit(byte) ? read_number(json) : fail(json, 0, "expected a JSON value");
    }
}

/* ---- The grammar ---- */

/** Steps over a comma or colon, and returns the first byte of the token after it. */
static inline int pass_separator(struct pc_json_reader *json) {
    pc_source_advance(json->source, 1);
    const int byte = skip_blanks(json->source);
    json->offset = json->source->offset;
    return byte;
}

static enum pc_json_token read_token(struct pc_json_reader *json) {
    int byte = skip_blanks(json->source);
    json->offset = json->source->offset;
    if (json->expected == EXPECT_VALUE)
        return read_value(json, byte);
    if (json->expected == EXPECT_COLON)
        return byte == ':' ? read_value(json, pass_separator(json))
                           : fail(json, 0, "expected ':' after a key");
    if (json->expected == EXPECT_NOTHING)
        return byte == END_OF_TEXT ? PC_JSON_END : fail(json, 0, "there is more text after the JSON");

    const uint8_t closer = json->closers.data[json->closers.size - 1];
    if (byte == closer) {
        pc_source_advance(json->source, 1);
        json->expected = --json->closers.size ? EXPECT_COMMA : EXPECT_NOTHING;
        return PC_JSON_CLOSE;
    }
    if (json->expected == EXPECT_COMMA) {
        if (byte != ',')
            return fail(json, 0, closer == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
        byte = pass_separator(json);
    }
    if (closer == ']')
        return read_value(json, byte);
    json->expected = EXPECT_COLON;
    return byte == '"' ? read_string(json, PC_JSON_KEY) : fail(json, 0, "expected a key in quotes");
}

enum pc_json_token pc_json_next(struct pc_json_reader *json) {
    json->text = pc_bytes_of("", 0);
    json->token = json->fault || !pc_ok(json->source->ctx) ? PC_JSON_END : read_token(json);
    return json->token;
}

void pc_json_skip(struct pc_json_reader *json) {
    if (json->token != PC_JSON_OBJECT && json->token != PC_JSON_ARRAY)
        return;
    for (const size_t depth = json->closers.size; json->closers.size >= depth;)
        if (pc_json_next(json) == PC_JSON_END)
            return;
}

bool pc_json_reader_finish(struct pc_json_reader *json) {
    while (pc_json_next(json) != PC_JSON_END)
        continue;
    if (json->source->wrapper_damage)
        pc_source_fail(json->source, PC_E_CORRUPT, json->offset, "%s", json->source->wrapper_damage);
    else if (json->fault)
        pc_source_fail(json->source, PC_E_CORRUPT, json->offset, "%s", json->fault);
    return pc_ok(json->source->ctx);
}

/* ---- Numbers ---- */

/** `text` is what follows the "e". Any exponent beyond the bound gives 0 or does not fit. */
static int64_t parse_exponent(struct pc_bytes text) {
    const int64_t bound = INT64_C(1) << 50;
    int64_t exponent = 0;
    for (size_t i = 0; i < text.size; i++)
        if (is_digit(text.data[i]))
            exponent = PC_MIN(exponent * 10 + (text.data[i] - '0'), bound);
    return pc_bytes_starts(text, "-") ? -exponent : exponent;
}

/** Most numbers in a profile are indexes. */
static inline bool parse_small_integer(struct pc_bytes text, int64_t *out) {
    enum { MOST_DIGITS = 18 };
    int64_t value = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (!is_digit(text.data[at]) || at == MOST_DIGITS)
            return false;
        value = value * 10 + (text.data[at] - '0');
    }
    *out = value;
    return true;
}

bool pc_json_number(const struct pc_json_reader *json, int decimals, int64_t *out) {
    if (json->token != PC_JSON_NUMBER)
        return false;
    if (decimals == 0 && parse_small_integer(json->text, out))
        return true;
    const bool is_negative = json->text.data[0] == '-';
    const struct pc_bytes text = pc_bytes_after(json->text, is_negative);
    size_t point = 0;
    while (point < text.size && is_digit(text.data[point]))
        point++;
    size_t end = point;
    while (end < text.size && (text.data[end] | 0x20) != 'e')
        end++;

    // How many digits, of those written and then zeros, are still to come before the result's point.
    int64_t whole_digits = (int64_t)point + decimals + parse_exponent(pc_bytes_after(text, end + 1));
    const uint64_t most = (uint64_t)INT64_MAX + is_negative;
    uint64_t value = 0;
    for (size_t at = 0; whole_digits >= 0 && (at < end || value); at++) {
        if (at == point && at < end)
            continue;
        const unsigned digit = at < end ? (unsigned)(text.data[at] - '0') : 0;
        if (whole_digits-- == 0)
            value += digit >= 5;
        else if (value > INT64_MAX / 10)
            return false;
        else
            value = value * 10 + digit;
    }
    if (value > most)
        return false;
    *out = (int64_t)(is_negative ? 0 - value : value);
    return true;
}
