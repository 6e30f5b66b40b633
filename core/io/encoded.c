#include "core/io/encoded.h"

#include "core/os/system.h"

#include <errno.h>

enum { LONGEST_CHARACTER_BYTES = 4 };

struct encoding {
    const char *mark;
    bool is_utf16, big_endian;
};

static size_t from_utf16(struct pc_source *source, struct pc_bytes *text, bool big_endian, uint8_t *to,
                         size_t size) {
    static const char replacement[] = "\xef\xbf\xbd";
    ptrdiff_t stored = pc_os_utf16_to_utf8(&text->data, &text->size, big_endian, to, size);
    if (stored < 0)
        return pc_source_fail(source, PC_E_UNSUPPORTED, 0, "cannot decode UTF-16: %s", PC_ERRNO_TEXT(errno));
    if (stored > 0)
        return (size_t)stored;
    if (text->size < LONGEST_CHARACTER_BYTES) {
        source->wrapper_damage = "the text ends within a character of UTF-16";
        return 0;
    }
    *text = pc_bytes_after(*text, 2); // Half of a surrogate pair, which is no character.
    memcpy(to, replacement, sizeof replacement - 1);
    return sizeof replacement - 1;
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
