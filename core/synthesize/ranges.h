// Address ranges that do not overlap, each with a value, and the gaps between them.
#pragma once

#include "core/base/arena.h"

struct pc_span {
    uint64_t start, end;
    uint32_t value; // 0 in a gap.
};

/** The nodes of any number of sets. A set is the id of its root; 0 is an empty one. Ready for use once
 *  `arena` is set and the rest is zero. */
struct pc_span_pool {
    struct pc_arena *arena;
    PC_VEC(struct pc_span_node) nodes;
    pc_u32_vec unused; // Roots of trees whose nodes can be used again.
};

/** The span or the gap that holds `address`. */
struct pc_span pc_spans_find(const struct pc_span_pool *pool, uint32_t set, uint64_t address);
/** Adds a span that is not empty, in place of whatever it overlaps. */
void pc_spans_put(struct pc_span_pool *pool, uint32_t *set, struct pc_span span);
