#include "include/shapes.hpp"

// Nothing calls this, so a linker may drop it.
int unused(int value) {
    return shapes::repeat(value, shapes::checked) + 1;
}

int shapes::Box::stack(int count) const {
    return repeat(count, [this](int i) {
        int area = side() + i;
        return area > 9 ? repeat(area, checked) : volume();
    });
}

// gcc describes the code of these two inside their classes, inside the function.
int nested(int value) {
    struct Local {
        static __attribute__((noinline)) int twice(int value) {
            return shapes::checked(value) + shapes::checked(value + 1);
        }
    };
    auto lambda = [value](int more) __attribute__((noinline)) {
        return shapes::checked(value + more);
    };
    return Local::twice(value) - lambda(outside(1)) * lambda(outside(2));
}
