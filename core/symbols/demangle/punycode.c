#include "core/symbols/demangle/punycode.h"

#include "core/symbols/demangle/schemes.h"

enum { BASE = 36, T_MIN = 1, T_MAX = 26, SKEW = 38, FIRST_DAMP = 700, FIRST_BIAS = 72, MAX_CHARACTERS = 256 };

static bool take_delta(struct pc_bytes *text, uint64_t bias, uint64_t *out) {
    *out = 0;
    for (uint64_t weight = 1, k = BASE; text->size && weight < UINT32_MAX; k += BASE) {
        uint8_t c = text->data[0];
        *text = pc_bytes_after(*text, 1);
        if (!(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9'))
            return false;
        uint64_t digit = c >= 'a' ? c - 97U : c - 22U;
        uint64_t threshold = k <= bias ? T_MIN : PC_MIN(k - bias, T_MAX);
        *out += digit * weight;
        if (digit < threshold)
            return true;
        weight *= BASE - threshold;
    }
    return false;
}

static uint64_t adapt(uint64_t delta, uint64_t count, bool first) {
    delta /= first ? FIRST_DAMP : 2;
    delta += delta / count;
    uint64_t k = 0;
    for (; delta > (BASE - T_MIN) * T_MAX / 2; k += BASE)
        delta /= BASE - T_MIN;
    return k + (BASE - T_MIN + 1) * delta / (delta + SKEW);
}

bool pc_punycode_decode(struct pc_buffer *out, struct pc_bytes ascii, struct pc_bytes insertions) {
    uint64_t characters[MAX_CHARACTERS];
    size_t count = 0;
    for (; count < PC_MIN(ascii.size, MAX_CHARACTERS); count++)
        characters[count] = ascii.data[count];
    for (uint64_t character = 0x80, at = 0, bias = FIRST_BIAS, delta; insertions.size; at++) {
        if (count == MAX_CHARACTERS || !take_delta(&insertions, bias, &delta))
            return false;
        count++;
        bias = adapt(delta, count, count == ascii.size + 1);
        character += (at + delta) / count;
        at = (at + delta) % count;
        memmove(characters + at + 1, characters + at, (count - 1 - (size_t)at) * sizeof *characters);
        characters[at] = character;
    }
    for (size_t i = 0; i < count; i++)
        if (!pc_demangle_add_character(out, characters[i]))
            return false;
    return true;
}
