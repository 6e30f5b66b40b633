// A segment: the stretch of a recording that has been counted, but not yet named and handed on.
//
// It is a log with a small entry for each sample, in their order. Most recordings are one segment. One ends
// early if it outgrows its share of memory, or if something is about to change that names depend on. Those
// places follow from the events alone, so no output shows how many threads there were.
#pragma once

#include "core/model/stream.h"

/** The samples of one event type in one thread, on one CPU. */
struct pc_series {
    uint32_t thread, event;
    int32_t cpu; // PC_NO_ID in a segment that `sums`.
};

enum { PC_LAST_SERIES = (1 << 28) - 1 };

typedef int64_t pc_unpadded_i64 __attribute__((aligned(4)));

/** Each step (resolver.h) replaces the two numbers at its end by others that are nearer to a stack. */
struct pc_logged_sample {
    pc_unpadded_i64 period;
    uint32_t series : 28, flags : 4;
    union {
        struct {
            uint32_t leaf_site, raw_chain; // Of its worker; both 0 without a stack.
        } counted;
        struct {
            uint32_t shown_leaf, variant; // A frame of the profile, and see chains.h.
        } edited;
        struct pc_stack shown; // Without a leaf, `callers` is the stack's own id.
        struct {
            uint32_t stack; // See pc_distinct_stacks.
            uint32_t count; // Of the samples that it stands for; 0 if an earlier one stands for it.
        } merged;
    };
};

/** The samples of one batch. */
struct pc_log_part {
    struct pc_worker *worker;
    struct pc_logged_sample *samples;
    uint64_t *times_ns; // Beside them; NULL in a segment that `sums`.
    uint32_t
        *payloads; // Likewise, and NULL if none has one. Each is an index among its worker's plus 1, or 0.
    size_t count;
    struct pc_block *log_mark, *sites_mark; // The worker's, after this part.

    uint32_t first_variant, end_variant; // Those that its worker first met here.
    size_t variant_frames;               // How many frames those have.
};

struct pc_logged_change {
    size_t samples_before;
    struct pc_change change;
};

struct pc_segment {
    struct pc_arena arena;
    struct pc_feed *feed;
    bool sums;            // Equal samples are handed on as one.
    struct pc_pool *pool; // NULL while the recording seems too small for threads to pay.
    struct pc_worker **workers;
    size_t worker_count;

    PC_VEC(struct pc_log_part *) parts;
    PC_VEC(struct pc_logged_change) changes;
    PC_VEC(struct pc_series) series;
    struct pc_map series_numbers; // The index plus 1.
    size_t samples;
    uint64_t first_ns, last_ns; // Of the samples; 0 if none has a time.
    uint64_t bytes;             // About how much memory it would take if no two call chains were equal.
};
