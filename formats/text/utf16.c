#include "formats/text/utf16.h"

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_MASK = 0xfc00, REPLACEMENT = 0xfffd };

static size_t store_utf8(uint8_t *to, uint32_t code) {
    static const uint8_t first_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        to[i] = (uint8_t)(0x80 | (code & 0x3f));
    to[0] = (uint8_t)(first_bits[size] | code);
    return size;
}

size_t pc_utf16_decode(struct pc_bytes input, bool big_endian, uint8_t *to, size_t room, size_t *taken_out) {
    size_t at = 0;
    size_t stored = 0;
    for (; input.size - at >= 2 && room - stored >= PC_UTF16_LONGEST; at += 2) {
        uint32_t code = pc_load16(input.data + at, big_endian);
        if ((code & SURROGATE_MASK) == HIGH_SURROGATE) {
            if (input.size - at < PC_UTF16_LONGEST)
                break;
            uint32_t low = pc_load16(input.data + at + 2, big_endian);
            bool paired = (low & SURROGATE_MASK) == LOW_SURROGATE;
            code = paired ? 0x10000 + ((code - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE) : REPLACEMENT;
            at += paired ? 2 : 0;
        } else if ((code & SURROGATE_MASK) == LOW_SURROGATE) {
            code = REPLACEMENT;
        }
        stored += store_utf8(to + stored, code);
    }
    *taken_out = at;
    return stored;
}
