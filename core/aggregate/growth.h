// What grew in a comparison beyond noise, and which function is the cause.
//
// A program gets slower in three ways: one function does, the many callees of one function each do a little,
// or everything does. So this looks at each function alone, at each with its callees, and at the total.
// Growth is measured in percent of the base's total, or where shares are compared in points.
#pragma once

#include "core/aggregate/compared.h"

/** The worst growth of each kind; 0 where there is none beyond noise. */
struct pc_growth {
    double total, self, with_callees;
    const struct pc_function_change *self_in, *with_callees_in;
};

struct pc_growth pc_find_growth(const struct pc_comparison *comparison, bool by_share);
double pc_worst_growth(struct pc_growth growth);
/** Over all events. */
double pc_worst_regression(const pc_comparison_vec *comparisons);

struct pc_cause {
    const struct pc_function_change *function; // NULL if no function grew beyond noise.
    bool with_callees;
    double growth;
};

/** The function that explains the growth best. One that grew by more than `threshold` is preferred. */
struct pc_cause pc_find_cause(const struct pc_comparison *comparison, double threshold);
