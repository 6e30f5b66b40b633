// Whether chance explains a change. It does if either of two things would:
//
// - Sampling. 100 samples against 120 are noise, while 10,000 against 12,000 are not. The change must be
//   several standard deviations large.
// - The way that runs vary, once a side has several. Caches, the clock rate and the scheduler make runs of
//   one program differ by more than sampling does. The change must pass Student's t-test.
//
// Testing many functions gives chance many tries, so each test gets only a part of the false alarms that a
// comparison may have (Bonferroni). With the few runs that people make, equal parts would leave the t-test
// nearly blind. So there the parts go by weight: a function at 10% gets a tenth, however many small ones
// there are.
#pragma once

#include "core/aggregate/compared.h"

/** Once the comparison has its functions: sets its `noise`, and their verdicts. */
void pc_judge_noise(struct pc_comparison *comparison, struct pc_arena *arena);

/** For the change in weight, or with `by_share` for that in share. */
bool pc_change_is_noise(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                        enum pc_tested tested, bool by_share);
/** The same for a weight with its callees. Where that is all its own, it gets the verdict of `self`. */
bool pc_change_with_callees_is_noise(const struct pc_comparison *comparison,
                                     const struct pc_weight self[PC_SIDES],
                                     const struct pc_weight with_callees[PC_SIDES], bool by_share);

/** For weights from pc_mean_of_own_runs(). Each is a total of its own runs; with `by_share` the base is
 * scaled to the new side first. */
bool pc_change_in_own_runs_is_noise(const struct pc_comparison *comparison,
                                    const struct pc_weight weights[PC_SIDES], bool by_share);

/** Whether there are runs enough to tell how they vary. */
bool pc_knows_how_runs_vary(const struct pc_comparison *comparison);
/** The smallest growth that is no noise wherever it happens: in percent of the base's total, or in points if
 *  shares are compared. */
double pc_smallest_visible_growth(const struct pc_comparison *comparison);
