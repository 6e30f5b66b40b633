// The samples as the page holds them: each with its own time, so that any range can be selected.
//
// They are sorted by node, then by series (event, thread, side, and whether they wait), then by time. Those
// of one node and series are a group, which names the two once. A time is a number of ticks since the input's
// first sample, and is written as the step from the one before. A value or count is 0 if it repeats the last
// one of its event, and else 1 more than itself. So a sample takes about four characters.
//
// A tick is a microsecond. Samples of a group that share a tick are summed, and with too many for a page the
// tick grows tenfold until they are few enough. Sums have no time, and a difference has only sums.
#pragma once

#include "core/base/sort.h"
#include "core/view/viewer.h"
#include "formats/flamegraph/tree.h"

struct pc_page_series {
    uint32_t event, thread; // As the page numbers them.
    bool is_base, is_wait, is_timed;
};

struct pc_page_sample {
    uint64_t since_ns, value, count;
};

struct pc_page_samples {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_used events, threads;
    struct pc_map input_of_recording; // From 1.
    struct pc_map series_ids;         // From 1.
    PC_VEC(struct pc_page_series) series;
    PC_VEC(struct pc_page_sample) rows;
    PC_VEC(struct pc_keyed) order; // The key is the node and the series, and the value is a row.
};

/** Takes all of the profile's samples, and adds their stacks to the tree. */
void pc_page_samples_init(struct pc_page_samples *samples, struct pc_page_tree *tree);
/** The index of the input that a thread of the profile comes from, or -1 if that is not known. */
int64_t pc_page_samples_input(const struct pc_page_samples *samples, uint32_t thread);
/** Writes the members "tickNs", "series", "groups" and "samples". `places` is from pc_page_tree_write(). */
void pc_page_samples_write(struct pc_page_samples *samples, const uint32_t *places, struct pc_json *json,
                           struct pc_sink *sink);
