#include "noise.h"

namespace noise {

// Always inlined, so only the debug information knows of it.
[[gnu::always_inline]] static inline uint64_t scramble(uint64_t x) {
    x ^= x >> 31;
    x *= 0x9e3779b97f4a7c15;
    return x ^ (x >> 29);
}

uint64_t Generator::next(int rounds) {
    for (int i = 0; i < rounds; i++)
        state_ = scramble(state_ + 1);
    return state_;
}

// Recursive, so one function is in a stack several times.
double smooth(Generator &generator, int octaves) {
    double value = static_cast<double>(generator.next(4000) >> 40);
    return octaves > 1 ? value + smooth(generator, octaves - 1) / 2 : value;
}

} // namespace noise
