// Parses tracing data, which holds a copy of tracefs's `format` file for each tracepoint that was recorded.
//
// A tracepoint's attr has only a number, its `config`. The format with that ID gives the event's name and the
// layout of its samples' raw data.
#pragma once

#include "core/base/bytes.h"
#include "core/base/hash.h"

struct pc_tracing_event {
    const char *system, *format;
    const char *name; // "system:event".
};

/** All zero is an empty one. */
struct pc_tracing {
    PC_VEC(struct pc_tracing_event) events;
    struct pc_map by_id;
};

/** Adds the formats in `data`. False if it is broken; those before the break are kept. */
bool pc_tracing_add(struct pc_arena *arena, struct pc_tracing *tracing, struct pc_bytes data);
/** By an attr's `config`; NULL if there is none. */
const struct pc_tracing_event *pc_tracing_find(const struct pc_tracing *tracing, uint64_t id);
