// What an event counts and how it was sampled: the part of a perf_event_attr that means the same in every
// dialect. A translation writes its attrs from this.
#pragma once

#include "core/base/bytes.h"

enum { PC_ATTR_HARDWARE = 0, PC_ATTR_SOFTWARE = 1, PC_ATTR_TRACEPOINT = 2 };

/** Whether the event is cpu-clock or task-clock, which count nanoseconds. */
static inline bool pc_counter_is_clock(uint32_t type, uint64_t config) {
    return type == PC_ATTR_SOFTWARE && config <= 1;
}

struct pc_counter {
    bool known; // False for an event of a profile format, which has only a name.
    uint32_t type;
    uint64_t config;
    uint64_t interval; // A period, or with `by_frequency` samples a second.
    bool by_frequency;
    bool intervals_differ; // In a profile: attrs of this name had other intervals too.
    bool exclude_user, exclude_kernel;
    bool has_clockid;
    int32_t clockid;
    uint64_t user_regs_mask; // Which registers a stack dump has, in perf's numbering.
    uint32_t user_stack_bytes;
    const char *tracepoint_system; // These two are NULL if unknown.
    const char *tracepoint_format; // The text of tracefs's `format` file.
};
