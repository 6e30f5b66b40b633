// Inlined calls of many shapes, for test_symbols.py. It is never run, and needs no header.
extern "C" int outside(int value);
extern "C" [[noreturn]] void give_up(int value);

namespace shop {
inline int leaf(int value) {
    if (__builtin_expect(value < 0, 0))
        give_up(value);
    return outside(value) * 3;
}

template <typename Step> inline int repeat(int count, Step step) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += step(i) ^ sum;
    return sum;
}

struct Cart {
    int items;
    int weigh(int by) const {
        return leaf(items) + leaf(by);
    }
    int total() const;
};

__attribute__((noinline)) int Cart::total() const {
    return repeat(items, [this](int i) {
        int weight = weigh(i);
        return weight > 9 ? repeat(weight, leaf) : weight;
    });
}
} // namespace shop

static __attribute__((noinline)) int hidden(int value) {
    struct Local {
        static __attribute__((noinline)) int twice(int value) {
            return shop::leaf(value) + shop::leaf(value + 1);
        }
    };
    return Local::twice(value) - shop::Cart{value}.total();
}

extern "C" int entry(int value) {
    return hidden(value) + shop::repeat(value, hidden);
}
