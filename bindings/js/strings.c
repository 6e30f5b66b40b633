// memchr() and memcmp(), 16 bytes at a time. Emscripten's are made to be small, and took a sixth of the time
// of reading text.
#include <stdint.h>
#include <string.h>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

enum { LANES = 16, ALL_LANES = 0xffff };

void *memchr(const void *data, int wanted, size_t size) {
    const uint8_t *at = data;
    for (; size >= LANES; at += LANES, size -= LANES) {
        const uint32_t found =
            wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(at), wasm_u8x16_splat((uint8_t)wanted)));
        if (found)
            return (void *)(uintptr_t)(at + __builtin_ctz(found));
    }
    for (; size; at++, size--)
        if (*at == (uint8_t)wanted)
            return (void *)(uintptr_t)at;
    return NULL;
}

/** A bit for each of 16 bytes that differs. */
static uint32_t differences(const uint8_t *a, const uint8_t *b) {
    return wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(a), wasm_v128_load(b))) ^ ALL_LANES;
}

int memcmp(const void *first, const void *second, size_t size) {
    const uint8_t *a = first, *b = second;
    if (size < LANES) {
        for (size_t at = 0; at < size; at++)
            if (a[at] != b[at])
                return a[at] - b[at];
        return 0;
    }
    const size_t last = size - LANES; // The last step overlaps the one before it.
    for (size_t at = 0;; at = at + LANES < last ? at + LANES : last) {
        const uint32_t found = differences(a + at, b + at);
        if (found)
            return a[at + (size_t)__builtin_ctz(found)] - b[at + (size_t)__builtin_ctz(found)];
        if (at == last)
            return 0;
    }
}
#endif
