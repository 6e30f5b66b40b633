#include "include/shapes.hpp"

int nested(int value);

static __attribute__((noinline)) int hidden(int value) {
    shapes::Box box = {value, value + 1, 2, 3, 4, 5};
    return box.volume() - box.stack(value) + box.side();
}

extern "C" int entry(int value) {
    return nested(value) + shapes::repeat(value, hidden);
}
