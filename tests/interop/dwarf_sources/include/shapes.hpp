// Inline code that two units share, for test_dwarf.py. Nothing in this folder is ever run.
#pragma once

extern "C" int outside(int value);
extern "C" [[noreturn]] __attribute__((cold)) void give_up(int value);

namespace shapes {
inline int checked(int value) {
    if (value < 0)
        give_up(value);
    return outside(value) * 3;
}

template <typename Step> inline int repeat(int count, Step step) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += step(i) ^ sum;
    return sum;
}

struct Box {
    int width, height, depth, weight, colour, price;
    int side() const {
        return checked(width) + checked(height);
    }
    // Both units have a copy, of which the linker keeps one.
    __attribute__((noinline)) int volume() const {
        return side() * checked(depth);
    }
    int stack(int count) const;
};
} // namespace shapes
