// What comparing one event gives: the weight of each function on both sides, with what is needed to tell a
// change from chance. comparison.h makes it, and noise.h judges it.
#pragma once

#include "core/aggregate/runs.h"
#include "core/model/identity.h"

/** What something weighs on one side. */
struct pc_weight {
    double sum;            // The mean of the runs.
    double variance;       // Of that mean, from sampling alone. 0 if it has no samples.
    double run_variance;   // Of its weight from run to run; 0 with one run.
    double share_variance; // Likewise, of its fraction of each run's total.
    size_t runs;           // How many have any of it.
};

struct pc_function_change {
    struct pc_identity function;
    struct pc_weight self[PC_SIDES], with_callees[PC_SIDES];
    bool self_is_noise, with_callees_is_noise; // The table's `~`.
    bool has_name;
    bool is_thread; // A root of folded stacks, or a label, that names a thread and no code.
};

typedef PC_VEC(struct pc_function_change) pc_function_change_vec;

/** A run that has samples of the compared event. */
struct pc_compared_run {
    const struct pc_run *run;
    const uint32_t *totals; // Those of the event, as indexes of the profile's.
    size_t total_count;
    double sum;
    double unnamed; // The weight of the samples whose running function has no name.
};

struct pc_comparison_side {
    uint32_t event;
    PC_VEC(struct pc_compared_run) runs;
    double effective_runs; // Fewer if they are of unequal length.
    struct pc_weight total;
    double samples;      // Of all runs; negative if the input does not count them.
    double usual_period; // What one sample weighs, where a total does not say.
    bool has_callers;
    double rootless_percent;   // How much is in broken or cut stacks: the mean of the runs.
    uint32_t nameless_modules; // How many have no names here, but have on the other side.
    uint32_t nameless_module;  // The heaviest of them.
};

/** What is tested for a change. */
enum pc_tested { PC_TESTED_SELF, PC_TESTED_WITH_CALLEES, PC_TESTED_TOTAL, PC_TESTED_KINDS };

/** What the test of one weight needs to know of all the others. */
struct pc_noise {
    double sigmas; // A function's change within this many standard deviations of sampling is noise.
    double tested_share[PC_TESTED_KINDS]; // The sum of the shares that are tested.
    double usual_variation[2]; // Of self weights and of their shares: beyond sampling, squared and relative.
    unsigned borrowed_degrees; // Of freedom, that it stands for.
};

struct pc_comparison {
    struct pc_comparison_side sides[PC_SIDES];
    bool has_like_events; // Else the inputs have none in common, and only shares compare.
    bool by_share;
    struct pc_noise noise;
    pc_function_change_vec functions; // Those that have samples of the event.
    struct pc_identities *identities;
    struct pc_map function_of_identity; // The index plus 1.
};

typedef PC_VEC(struct pc_comparison) pc_comparison_vec;

/** The function that a row of the comparison's identities counts as: itself, or its module's code without a
 *  name if one side lacks that module's names. NULL if it has no samples of the event. */
static inline const struct pc_function_change *pc_compared_function(const struct pc_comparison *comparison,
                                                                    uint32_t identity) {
    const uint32_t number = pc_map_get(&comparison->function_of_identity, identity, 0);
    return number ? &comparison->functions.at[number - 1] : NULL;
}

/** In percent of that side's total. */
static inline double pc_share(const struct pc_comparison *comparison,
                              const struct pc_weight weights[PC_SIDES], int side) {
    return 100 * weights[side].sum / comparison->sides[side].total.sum;
}

/** In points. */
static inline double pc_share_change(const struct pc_comparison *comparison,
                                     const struct pc_weight weights[PC_SIDES]) {
    return pc_share(comparison, weights, PC_CHANGED) - pc_share(comparison, weights, PC_BASE);
}

/** A weight of the base as it is shown: scaled to the new total if shares are compared. */
static inline double pc_scaled_base(const struct pc_comparison *comparison, double base) {
    const struct pc_comparison_side *sides = comparison->sides;
    return comparison->by_share ? base * sides[PC_CHANGED].total.sum / sides[PC_BASE].total.sum : base;
}

/** In the event's unit. */
static inline double pc_weight_change(const struct pc_comparison *comparison,
                                      const struct pc_weight weights[PC_SIDES]) {
    return weights[PC_CHANGED].sum - pc_scaled_base(comparison, weights[PC_BASE].sum);
}

/** Whether so many more of this side's stacks are broken or cut, that outer functions would seem to weigh
 * less in it. */
static inline bool pc_loses_more_callers(const struct pc_comparison *comparison, int side) {
    const double least_points = 20;
    return comparison->sides[side].rootless_percent - comparison->sides[!side].rootless_percent >=
           least_points;
}

static inline bool pc_has_samples(const struct pc_weight weights[PC_SIDES]) {
    return weights[PC_BASE].variance > 0 || weights[PC_CHANGED].variance > 0;
}
