// Sums the totals of a comparison into rows, run by run, and keeps how each row varies between the runs.
//
// No weight is stored for each run: a row has running sums, of its weights and of their squares. So hundreds
// of runs take no more memory than one.
#pragma once

#include "core/aggregate/compared.h"

/** A weight that is being summed, over the runs of one side in their order. All zero is an empty one. */
struct pc_tally {
    double sum, variance, squares, shares, share_squares;
    double in_run;
    size_t run, runs_with_weight;
};

/** The `sum` and the sampling `variance` of one of the side's totals. */
struct pc_weight pc_weight_of_total(const struct pc_profile *profile, const struct pc_comparison_side *side,
                                    uint32_t total);
void pc_tally_add(struct pc_tally *tally, const struct pc_comparison_side *side, size_t run,
                  struct pc_weight weight);
struct pc_weight pc_tally_mean(struct pc_tally tally, const struct pc_comparison_side *side);
/** For a weight that only some runs can have, such as one device's: the mean of those runs. */
struct pc_weight pc_mean_of_own_runs(struct pc_weight weight, const struct pc_comparison_side *side);

/** Says which rows a sample counts for. Rows are numbered from 1, without large gaps. Embedded in its owner's
 *  struct; see PC_OUTER. One of the two is NULL. */
struct pc_row_keys {
    /** The outermost first. They are valid until the next call. */
    struct pc_frame_functions (*of_frame)(struct pc_row_keys *keys, uint32_t frame);
    uint32_t (*of_total)(struct pc_row_keys *keys, const struct pc_total *total);
};

/** Replaces the content of `rows` with the weights of each key. One that a stack has twice counts once. */
void pc_sum_rows(struct pc_job *job, const struct pc_comparison *comparison, struct pc_row_keys *keys,
                 struct pc_arena *arena, pc_function_change_vec *rows);
