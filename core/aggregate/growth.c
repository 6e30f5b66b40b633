#include "core/aggregate/growth.h"

#include "core/aggregate/noise.h"

#include <math.h>

static double growth_of(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                        bool by_share) {
    const double change = weights[PC_CHANGED].sum - weights[PC_BASE].sum;
    return by_share ? pc_share_change(comparison, weights)
                    : 100 * change / comparison->sides[PC_BASE].total.sum;
}

static double own_growth(const struct pc_comparison *comparison, const struct pc_function_change *function,
                         bool by_share) {
    const bool is_noise = pc_change_is_noise(comparison, function->self, PC_TESTED_SELF, by_share);
    return is_noise ? 0 : growth_of(comparison, function->self, by_share);
}

/** What is no function has no callees to answer for, and nor has a side that was recorded without callers.
 * Against a base whose stacks break off, every caller would seem to grow. */
static double growth_with_callees(const struct pc_comparison *comparison,
                                  const struct pc_function_change *function, bool by_share) {
    const bool counts =
        function->has_name && !function->is_thread &&
        comparison->sides[PC_BASE].has_callers == comparison->sides[PC_CHANGED].has_callers &&
        !pc_loses_more_callers(comparison, PC_BASE) &&
        !pc_change_with_callees_is_noise(comparison, function->self, function->with_callees, by_share);
    return counts ? growth_of(comparison, function->with_callees, by_share) : 0;
}

struct pc_growth pc_find_growth(const struct pc_comparison *comparison, bool by_share) {
    const struct pc_weight totals[PC_SIDES] = {
        [PC_BASE] = comparison->sides[PC_BASE].total, [PC_CHANGED] = comparison->sides[PC_CHANGED].total};
    struct pc_growth worst = {0};
    if (!by_share && !pc_change_is_noise(comparison, totals, PC_TESTED_TOTAL, false))
        worst.total = fmax(growth_of(comparison, totals, false), 0);
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        const double self = own_growth(comparison, function, by_share);
        const double with_callees = growth_with_callees(comparison, function, by_share);
        if (self > worst.self) {
            worst.self = self;
            worst.self_in = function;
        }
        if (with_callees > worst.with_callees) {
            worst.with_callees = with_callees;
            worst.with_callees_in = function;
        }
    }
    return worst;
}

double pc_worst_growth(struct pc_growth growth) {
    return fmax(growth.total, fmax(growth.self, growth.with_callees));
}

double pc_worst_regression(const pc_comparison_vec *comparisons) {
    double worst = 0;
    for (size_t i = 0; i < comparisons->count; i++)
        worst =
            fmax(worst, pc_worst_growth(pc_find_growth(&comparisons->at[i], comparisons->at[i].by_share)));
    return worst;
}

/** Of two functions with the same weights one only calls the other, and the callee has what either runs
 * itself.
 */
static bool is_narrower(const struct pc_function_change *a, const struct pc_function_change *b) {
    const double own = a->with_callees[PC_CHANGED].sum, other = b->with_callees[PC_CHANGED].sum;
    return own < other || (own == other && a->self[PC_CHANGED].sum >= b->self[PC_CHANGED].sum);
}

/** Every caller of a slow function grows with it. The smallest that has most of the growth says most. */
static struct pc_cause narrowest_caller(const struct pc_comparison *comparison, struct pc_growth growth,
                                        double threshold) {
    struct pc_cause cause = {
        .function = growth.with_callees_in, .with_callees = true, .growth = growth.with_callees};
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        const double own = growth_with_callees(comparison, function, comparison->by_share);
        if (own > threshold && own >= growth.with_callees * 2 / 3 && is_narrower(function, cause.function)) {
            cause.function = function;
            cause.growth = own;
        }
    }
    return cause;
}

struct pc_cause pc_find_cause(const struct pc_comparison *comparison, double threshold) {
    const struct pc_growth growth = pc_find_growth(comparison, comparison->by_share);
    if (fmax(growth.self, growth.with_callees) <= threshold)
        threshold = 0;
    if (growth.self > threshold && growth.self > growth.with_callees / 2)
        return (struct pc_cause){.function = growth.self_in, .growth = growth.self};
    return growth.with_callees_in ? narrowest_caller(comparison, growth, threshold) : (struct pc_cause){0};
}
