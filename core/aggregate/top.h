// The numbers of `top`: rows with a self and a total weight for each event. Nothing here is spelled for
// output.
//
// A row's self weight is that of the samples in which it was running. Its total is that of the samples which
// have it anywhere in their stack, each counted once however often it is there.
//
// pc_top_hottest() makes the plain table. top_calls.h, top_lines.h and core/view/top_tree.h make the others,
// with the same kind of rows.
#pragma once

#include "core/aggregate/grouping.h"
#include "core/aggregate/stack_walk.h"

struct pc_cost {
    int64_t self, total;
};

struct pc_top_event {
    uint32_t event;
    int64_t sum, samples;
    int64_t whole; // What shares are of, as in pprof: the sum without signs, or for a difference its base's.
    bool is_difference;
};

typedef PC_VEC(struct pc_top_event) pc_top_events;

/** Lists the events that have samples, in the order in which --event names them. Else it lists the main one.
 */
void pc_find_top_events(struct pc_job *job, struct pc_arena *arena, pc_top_events *out);

enum pc_top_role {
    PC_TOP_PLAIN,
    PC_TOP_MATCH, // A function that a pattern matches. The rows up to the next such one belong to it.
    PC_TOP_CALLER,
    PC_TOP_CALLEE,
    PC_TOP_LINE,
};

struct pc_top_row {
    enum pc_top_role role;
    uint32_t group;      // In the grouping. For a line it is the function.
    uint32_t depth;      // In a tree, from 0.
    uint32_t file, line; // Of a line: a string, and its number or 0.
};

/** Which rows are wanted. */
struct pc_top_query {
    bool by_total;      // Else they are sorted and pruned by self weight. The first event decides the order.
    size_t most_rows;   // SIZE_MAX for all.
    double min_percent; // A row stays if it reaches this in any event.
};

struct pc_top {
    /* Set by the caller. */
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_grouping *grouping;
    const struct pc_top_event *events;
    size_t event_count;
    struct pc_top_query query;
    uint32_t no_stack_frame; // A label that stands for an empty stack.

    /* The result. */
    PC_VEC(struct pc_top_row) rows;
    PC_VEC(struct pc_cost) costs; // For each row, one for each event.
    size_t left_out;              // Rows that have weight, but not enough for the query.
};

void pc_top_hottest(struct pc_top *top);

static inline struct pc_cost pc_top_cost(const struct pc_top *top, size_t row, size_t event) {
    return top->costs.at[row * top->event_count + event];
}

/* ---- For making a kind of table ---- */

/** What is summed under one id, for one event. */
struct pc_tally {
    struct pc_cost cost;
    uint32_t chain_mark, leaf_mark; // Of the walk, when it last counted; both 0 if it never did.
};

/** By id. A table has an array of these, one for each event, which may differ in length. */
typedef PC_VEC(struct pc_tally) pc_tallies;

static inline void pc_tally_caller(struct pc_tally *tally, const struct pc_stack_walk *walk) {
    tally->cost.total += tally->chain_mark == walk->chain_mark ? 0 : walk->chain_weight;
    tally->chain_mark = walk->chain_mark;
}

static inline void pc_tally_leaf(struct pc_tally *tally, const struct pc_stack_walk *walk) {
    const bool is_counted = tally->chain_mark == walk->chain_mark || tally->leaf_mark == walk->leaf_mark;
    tally->cost.total += is_counted ? 0 : walk->weight;
    tally->leaf_mark = walk->leaf_mark;
}

/** The rows of the table's grouping. */
struct pc_grouped_frames {
    struct pc_frame_rows rows;
    struct pc_grouping *grouping;
};

struct pc_grouped_frames pc_top_frames(const struct pc_top *top);
/** Sums the stacks by row. NULL after a failure. */
pc_tallies *pc_top_sum(struct pc_top *top, struct pc_frame_rows *rows);
/** Those in the first `count` ids that were ever counted. */
pc_u32_vec pc_top_counted(struct pc_top *top, const pc_tallies *tallies, size_t count);
/** Puts the ids in the query's order, and keeps those that it wants. */
void pc_top_choose(struct pc_top *top, const pc_tallies *tallies, pc_u32_vec *ids);
void pc_top_add_row(struct pc_top *top, struct pc_top_row row, const pc_tallies *tallies, uint32_t id);

/** By function: whether the pattern matches its name or label. It reports if it matches none. NULL after a
 *  failure. The grouping is by function, and gains no rows afterwards. */
const bool *pc_top_match(struct pc_top *top, const char *option, const char *pattern);

/** In percent. */
double pc_top_share(const struct pc_top_event *event, int64_t weight);
