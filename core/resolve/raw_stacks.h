// A raw stack: a leaf address and a call chain, exactly as they were recorded.
//
// A million samples hold far fewer distinct chains, and resolving one costs a look-up for each frame. So a
// chain is known by its fingerprint, a 128-bit hash under the job's random seed, and is neither stored nor
// compared. Ten million chains collide with odds of 1 in 10^25. Even then a sample would only get another
// sound stack of its own process: no size or index rests on a fingerprint.
//
// The leaf is no part of the fingerprint, since most stacks differ from some other in the leaf alone.
#pragma once

#include "core/model/profile.h"

struct pc_raw_stack {
    uint64_t leaf, leaf_context; // As in pc_sample_event, but the context is never 0.
    struct pc_bytes callers;
    struct pc_fingerprint fingerprint; // Of `callers`.
    int32_t leaf_server;
    bool unwound; // The user callers are within their calls, whatever the recorder's quirks.
    uint8_t sample_flags;
};

static inline struct pc_raw_stack pc_raw_stack_of(const struct pc_sample_event *sample,
                                                  struct pc_fingerprint fingerprint) {
    return (struct pc_raw_stack){.leaf = sample->leaf,
                                 .leaf_context = sample->leaf_context,
                                 .callers = sample->callers,
                                 .fingerprint = fingerprint,
                                 .leaf_server = sample->leaf_server,
                                 .unwound = sample->user_callers_point_into_call,
                                 .sample_flags = sample->cut_short ? PC_SAMPLE_INCOMPLETE : 0};
}
