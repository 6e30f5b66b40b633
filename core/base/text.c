#include "core/base/text.h"

#include <utf8proc.h>

/** The length of the character that `text` begins with, or 0 if that is not UTF-8. */
static size_t decode(struct pc_bytes text, int32_t *code_out) {
    utf8proc_ssize_t length = utf8proc_iterate(text.data, (utf8proc_ssize_t)PC_MIN(text.size, 4), code_out);
    return length > 0 ? (size_t)length : 0;
}

size_t pc_utf8_length(struct pc_bytes text) {
    int32_t code = 0;
    return decode(text, &code);
}

size_t pc_text_width(struct pc_bytes text) {
    size_t width = 0;
    while (text.size) {
        int32_t code = 0;
        size_t length = decode(text, &code);
        width += length ? (size_t)utf8proc_charwidth(code) : 1;
        text = pc_bytes_after(text, PC_MAX(length, 1));
    }
    return width;
}

static size_t valid_prefix(struct pc_bytes text) {
    size_t at = 0;
    while (at < text.size) {
        if (text.size - at >= 8 && !(pc_load_le64(text.data + at) & UINT64_C(0x8080808080808080))) {
            at += 8;
            continue;
        }
        size_t length = text.data[at] < 0x80 ? 1 : pc_utf8_length(pc_bytes_after(text, at));
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

bool pc_utf8_is_valid(struct pc_bytes text) {
    return valid_prefix(text) == text.size;
}

void pc_text_utf8(struct pc_buffer *out, struct pc_bytes text) {
    while (text.size) {
        size_t valid = valid_prefix(text);
        pc_buffer_add(out, text.data, valid);
        if (valid < text.size)
            pc_buffer_str(out, "\xef\xbf\xbd");
        text = pc_bytes_after(text, valid + 1);
    }
}

void pc_text_printable(struct pc_buffer *out, struct pc_bytes text) {
    while (text.size) {
        size_t length = pc_utf8_length(text);
        const uint8_t *c = text.data;
        if (length == 0 || c[0] < 0x20 || c[0] == 0x7f || (c[0] == 0xc2 && c[1] < 0xa0)) {
            length = 1;
            pc_buffer_str(out, "\\x");
            pc_buffer_hex(out, pc_bytes_of(c, 1));
        } else {
            pc_buffer_add(out, c, length);
        }
        text = pc_bytes_after(text, length);
    }
}

size_t pc_text_find(struct pc_bytes text, const char *needle) {
    size_t length = strlen(needle);
    if (length == 0)
        return 0;
    for (size_t at = 0; at + length <= text.size; at++) {
        const uint8_t *first = memchr(text.data + at, needle[0], text.size - length - at + 1);
        if (!first)
            break;
        at = (size_t)(first - text.data);
        if (memcmp(first, needle, length) == 0)
            return at;
    }
    return SIZE_MAX;
}

struct pc_bytes pc_text_split(struct pc_bytes *rest, char separator) {
    struct pc_bytes piece = *rest;
    const uint8_t *end = piece.size ? memchr(piece.data, separator, piece.size) : NULL;
    if (end)
        piece.size = (size_t)(end - piece.data);
    *rest = pc_bytes_after(*rest, (uint64_t)piece.size + 1);
    return piece;
}

static bool is_space(uint8_t c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct pc_bytes pc_text_trim(struct pc_bytes text) {
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size && is_space(text.data[0]))
        text = pc_bytes_after(text, 1);
    return text;
}

struct pc_bytes pc_text_basename(struct pc_bytes path) {
    enum { LONGEST_BYTES = 1024 };
    size_t start = path.size;
    while (start && path.size - start < LONGEST_BYTES && path.data[start - 1] != '/')
        start--;
    return pc_bytes_after(path, start);
}

bool pc_text_number(struct pc_bytes text, unsigned base, uint64_t *out) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned c = text.data[i];
        unsigned digit = c - '0' < 10 ? c - '0' : (c | 0x20) - 'a' < 6 ? (c | 0x20) - 'a' + 10 : base;
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return text.size > 0;
}
