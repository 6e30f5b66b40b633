// For messages that count: "%zu byte%s", count, pc_plural(count).
#pragma once

#include <stdint.h>

static inline const char *pc_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
