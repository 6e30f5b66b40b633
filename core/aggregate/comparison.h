// The numbers of a diff: each function's weight on both sides, and whether chance explains a change.
//
// Samples are taken to arrive independently. A sum of n samples of period p then has the variance n·p², and
// a change counts only if it is several standard deviations large. 100 samples against 120 are noise, while
// 10,000 against 12,000 are not.
#pragma once

#include "core/aggregate/compared_events.h"
#include "core/model/identity.h"
#include "core/model/stream.h"

struct pc_weight {
    double sum, variance;
};

struct pc_function_change {
    struct pc_identity function;
    struct pc_weight self[PC_SIDES], with_callees[PC_SIDES];
    bool has_name;
    bool is_thread; // A root of folded stacks, or a label, that names a thread and no code.
};

struct pc_comparison_side {
    uint32_t event;
    struct pc_weight total;
    double samples; // Negative if the input does not count them.
    double unnamed; // The weight of the samples whose running function has no name.
    bool has_callers;
};

struct pc_comparison {
    struct pc_comparison_side sides[PC_SIDES];
    bool has_like_events; // Else the inputs have none in common, and only shares compare.
    bool by_share;
    double sigmas; // A function's change within this many standard deviations is noise.
    PC_VEC(struct pc_function_change) functions; // Those that have samples of the event.
};

typedef PC_VEC(struct pc_comparison) pc_comparison_vec;

/** Adds a comparison for each event to compare. Fails the context if a side has no samples, and for a gate
 *  also if a side lacks an event. With `warns` it tells the report of what does not compare as it stands. */
void pc_compare(struct pc_job *job, size_t base_totals, bool warns, struct pc_arena *arena,
                pc_comparison_vec *out);

/** In percent of that side's total. */
double pc_share(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES], int side);
/** In points. */
double pc_share_change(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES]);
bool pc_share_change_is_noise(const struct pc_comparison *comparison,
                              const struct pc_weight weights[PC_SIDES]);
bool pc_sum_change_is_noise(const struct pc_weight weights[PC_SIDES], double sigmas);
/** The variance of the difference of two shares, as fractions, where the true one is `share` on both sides.
 */
double pc_share_variance(const struct pc_comparison *comparison, double share);

/** For a single test, such as that of the total. Two would mistake one run in forty. */
#define PC_LEAST_SIGMAS 3.0
