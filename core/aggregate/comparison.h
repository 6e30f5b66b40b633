// The numbers of a diff: each function's own weight on both sides, and whether chance explains the change.
#pragma once

#include "core/model/stream.h"

enum { PC_BASE, PC_CHANGED, PC_SIDES };

/** Samples are taken to arrive independently, so a sum's variance is the sum of its squared periods. */
struct pc_weight {
    double sum, variance;
};

struct pc_function_change {
    uint32_t name; // String.
    struct pc_weight sides[PC_SIDES];
};

struct pc_comparison {
    uint32_t events[PC_SIDES]; // The same, unless the inputs have none in common.
    struct pc_weight totals[PC_SIDES];
    PC_VEC(struct pc_function_change) functions; // In order of first sample.
};

typedef PC_VEC(struct pc_comparison) pc_comparison_vec;

/** One comparison for each event to compare. Fails the context if a side has no samples. */
void pc_compare(struct pc_job *job, size_t base_totals, struct pc_arena *arena, pc_comparison_vec *out);

/** In percent of that side's total. */
double pc_share(const struct pc_comparison *comparison, const struct pc_function_change *function, int side);
/** In points. */
double pc_share_change(const struct pc_comparison *comparison, const struct pc_function_change *function);
bool pc_share_change_is_noise(const struct pc_comparison *comparison,
                              const struct pc_function_change *function);
bool pc_sum_change_is_noise(const struct pc_function_change *function);
/** The most points by which a share grew, among the changes that are no noise; or 0. */
double pc_worst_regression(const struct pc_comparison *comparison);
