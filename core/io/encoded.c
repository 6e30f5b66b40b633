#include "core/io/encoded.h"

#include <utf8proc.h>

enum { LONGEST_CHARACTER_BYTES = 4 };

struct encoding {
    const char *mark;
    bool is_utf16, big_endian;
};

static int32_t unit_at(const uint8_t *at, bool big_endian) {
    return at[big_endian] | at[!big_endian] << 8;
}

/** Takes whole characters, as many as fit. This is not left to iconv(), which Windows lacks, and which on
 * macOS is in a library that only Apple's SDK can link. */
static size_t from_utf16(struct pc_source *source, struct pc_bytes *text, bool big_endian, uint8_t *to,
                         size_t size) {
    enum { HIGH = 0xd800, LOW = 0xdc00, HALF_BITS = 10, HALF = (1 << HALF_BITS) - 1, REPLACEMENT = 0xfffd };
    size_t stored = 0;
    while (text->size >= 2 && size - stored >= LONGEST_CHARACTER_BYTES) {
        int32_t code = unit_at(text->data, big_endian);
        const bool is_high = (code & ~HALF) == HIGH;
        if (is_high && text->size < 4)
            break;
        const int32_t next = is_high ? unit_at(text->data + 2, big_endian) : 0;
        const bool is_pair = (next & ~HALF) == LOW;
        if (is_pair)
            code = 0x10000 + ((code & HALF) << HALF_BITS | (next & HALF));
        else if (!utf8proc_codepoint_valid(code)) // Half of a pair, which is no character.
            code = REPLACEMENT;
        stored += (size_t)utf8proc_encode_char(code, to + stored);
        *text = pc_bytes_after(*text, is_pair ? 4 : 2);
    }
    if (!stored)
        source->wrapper_damage = "the text ends within a character of UTF-16";
    return stored;
}

static size_t read_decoded(void *state, struct pc_source *source, struct pc_source *inner, uint64_t offset,
                           uint8_t *to, size_t size) {
    (void)offset;
    const struct encoding *encoding = state;
    const struct pc_bytes text = pc_source_peek(inner, LONGEST_CHARACTER_BYTES);
    struct pc_bytes rest = text;
    size_t stored = PC_MIN(size, text.size);
    if (stored && encoding->is_utf16) {
        stored = from_utf16(source, &rest, encoding->big_endian, to, size);
    } else {
        memcpy(to, text.data, stored);
        rest.size -= stored;
    }
    pc_source_advance(inner, text.size - rest.size);
    return stored;
}

struct pc_source *pc_encoded_open(struct pc_source *inner) {
    static const struct encoding encodings[] = {{.mark = "\xef\xbb\xbf"},
                                                {.mark = "\xff\xfe", .is_utf16 = true},
                                                {.mark = "\xfe\xff", .is_utf16 = true, .big_endian = true}};
    for (size_t i = 0; i < PC_COUNT(encodings); i++) {
        if (!pc_bytes_starts(pc_source_peek(inner, LONGEST_CHARACTER_BYTES), encodings[i].mark))
            continue;
        pc_source_advance(inner, strlen(encodings[i].mark));
        void *state = NULL;
        struct pc_source *source = pc_source_open_layer(inner, read_decoded, sizeof encodings[i], &state);
        if (source) {
            *(struct encoding *)state = encodings[i];
            source->is_text = true;
        }
        return source;
    }
    return inner;
}
