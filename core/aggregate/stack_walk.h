// Goes through the stacks of one event, each once with its whole weight, as lists of a table's rows.
//
// Most stacks share their callers with others. So the walk goes by chain of callers, and the long part of a
// stack is spelled out once for all that end differently:
//
//     while (pc_next_chain(&walk)) {      // walk.callers, walk.chain_weight
//         while (pc_next_leaf(&walk)) {   // walk.leaf, walk.weight
#pragma once

#include "core/model/identity.h"

/** Says which rows a frame is in; a walk asks once. Embedded in its owner's struct; see PC_OUTER. */
struct pc_frame_rows {
    struct pc_frame_functions (*of)(struct pc_frame_rows *rows, uint32_t frame);
    uint32_t no_stack_frame; // Stands for an empty stack.
};

struct pc_stack_walk {
    pc_u32_vec callers, leaf; // Rows, the outermost first. `leaf` is never empty.
    int64_t chain_weight, weight;
    uint32_t chain_mark, leaf_mark; // Not 0, and new for each chain and leaf: for counting a row once.
    uint32_t row_count;             // More than any row so far.

    struct pc_arena arena;
    const struct pc_profile *profile;
    struct pc_frame_rows *rows;
    struct pc_walked_frame {
        uint32_t count; // Of its rows; 0 until it is met.
        uint32_t first; // Its only row, or where they begin in `more_rows`.
    } * frames;
    pc_u32_vec more_rows;
    uint32_t *first; // By chain: a stack plus 1.
    struct pc_walked_stack {
        int64_t weight;
        uint32_t next, leaf; // The next stack of the chain, plus 1; a frame.
    } * stacks;
    uint32_t next_stack;
};

void pc_stack_walk_init(struct pc_stack_walk *walk, struct pc_job *job, uint32_t event,
                        struct pc_frame_rows *rows);
void pc_stack_walk_deinit(struct pc_stack_walk *walk);

/** Each is false at its end, and after a failure. Stacks whose weight is 0 are passed over. */
bool pc_next_chain(struct pc_stack_walk *walk);
bool pc_next_leaf(struct pc_stack_walk *walk);
