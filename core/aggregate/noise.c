#include "core/aggregate/noise.h"

#include "core/base/sort.h"

#include <math.h>

/** For a single test, such as that of the total. Two would mistake one run in forty. */
#define LEAST_SIGMAS 3.0
/** How often sampling may make any function of a comparison seem to have grown. */
#define SAMPLING_ALARM_RATE 0.05
/** How often the variation of runs may do so: for all tests of one kind together, and for any one test. */
#define KIND_ALARM_RATE 0.015
#define TEST_ALARM_RATE 0.005

/** Degrees of freedom: below FEW the t-test borrows some, and beyond MANY they hardly matter. */
enum { FEW_DEGREES = 4, MANY_DEGREES = 100 };

/* ---- Sampling ---- */

/** Samples of unequal periods count as fewer (Kish's effective sample size). */
static double effective_samples(const struct pc_comparison *comparison, int side) {
    const struct pc_weight total = comparison->sides[side].total;
    return total.sum * total.sum / total.variance;
}

/** The variance of the difference of two shares, as fractions, where the true one is `share` on both sides.
 */
static double two_proportions_variance(const struct pc_comparison *comparison, double share) {
    return fmax(share * (1 - share), 0) *
           (1 / effective_samples(comparison, PC_BASE) + 1 / effective_samples(comparison, PC_CHANGED));
}

/** The variance that sampling gives the change. A share is a fraction, here and below. */
static double sampling_variance(const struct pc_comparison *comparison,
                                const struct pc_weight weights[PC_SIDES], bool by_share) {
    if (!by_share)
        return weights[PC_BASE].variance + weights[PC_CHANGED].variance;
    double samples = 0, in_function = 0;
    for (int side = 0; side < PC_SIDES; side++) {
        samples += effective_samples(comparison, side);
        in_function += effective_samples(comparison, side) * pc_share(comparison, weights, side) / 100;
    }
    return two_proportions_variance(comparison, in_function / samples);
}

/** A weight with too few samples to ever pass its test is no try for chance. */
static bool can_pass(struct pc_weight weight) {
    return weight.sum * weight.sum > LEAST_SIGMAS * LEAST_SIGMAS * weight.variance;
}

static double sigmas_for(const struct pc_comparison *comparison) {
    double tests = 0;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_weight self = comparison->functions.at[i].self[PC_CHANGED];
        const struct pc_weight with_callees = comparison->functions.at[i].with_callees[PC_CHANGED];
        tests += can_pass(self) + (with_callees.sum != self.sum && can_pass(with_callees));
    }
    int steps = 0;
    while (tests * erfc((LEAST_SIGMAS + steps * 0.05) / sqrt(2)) / 2 > SAMPLING_ALARM_RATE)
        steps++;
    return LEAST_SIGMAS + steps * 0.05;
}

/* ---- Student's distribution ---- */

/** The chance of more than `t`, for t >= 0. With whole degrees of freedom that is a finite series in the
 * cosine of atan(t / sqrt(degrees)) (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
static double student_tail(double t, unsigned degrees) {
    const double tangent = t / sqrt(degrees), cosine2 = 1 / (1 + tangent * tangent);
    const bool is_odd = degrees % 2;
    double series = 0, term = is_odd ? sqrt(cosine2) : 1;
    for (unsigned power = is_odd; power + 2 <= degrees; power += 2) {
        series += term;
        term *= cosine2 * (power + 1) / (power + 2);
    }
    series *= tangent * sqrt(cosine2);
    const double half_pi = 1.57079632679489662;
    return (1 - (is_odd ? (atan(tangent) + series) / half_pi : series)) / 2;
}

/** The t that is passed with that chance, or a thousandth more. */
static double student_quantile(double chance, unsigned degrees) {
    double low = 1, high = 1e12;
    while (high > low * 1.001) {
        const double middle = sqrt(low * high);
        *(student_tail(middle, degrees) > chance ? &low : &high) = middle;
    }
    return high;
}

/* ---- How runs vary ---- */

static unsigned degrees_of(const struct pc_comparison *comparison) {
    const size_t runs = comparison->sides[PC_BASE].runs.count + comparison->sides[PC_CHANGED].runs.count;
    return (unsigned)PC_MIN(runs - PC_SIDES, MANY_DEGREES);
}

bool pc_knows_how_runs_vary(const struct pc_comparison *comparison) {
    return degrees_of(comparison) > 0;
}

/** The variance that the runs give the change. Pooling the sides serves a side with one run, but would
 *  underrate one that has fewer runs and varies more, so the estimate from each side's own counts too. */
static double run_variance(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                           bool by_share) {
    double squares = 0, degrees = 0, of_means = 0, unpooled = 0;
    for (int side = 0; side < PC_SIDES; side++) {
        const double runs = (double)comparison->sides[side].runs.count;
        const double variance = by_share ? weights[side].share_variance : weights[side].run_variance;
        const double of_mean = 1 / (by_share ? comparison->sides[side].effective_runs : runs);
        squares += (runs - 1) * variance;
        degrees += runs - 1;
        of_means += of_mean;
        unpooled += variance * of_mean;
    }
    return fmax(squares / degrees * of_means, unpooled);
}

/** The mean of both sides. */
static double size_of(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                      bool by_share) {
    return fabs(
        by_share ? (pc_share(comparison, weights, PC_BASE) + pc_share(comparison, weights, PC_CHANGED)) / 200
                 : (weights[PC_BASE].sum + weights[PC_CHANGED].sum) / 2);
}

struct t_test {
    double deviation; // The standard deviation of the change.
    unsigned degrees;
    double alarm_rate;
};

static struct t_test t_test_of(const struct pc_comparison *comparison,
                               const struct pc_weight weights[PC_SIDES], enum pc_tested tested,
                               bool by_share) {
    const struct pc_noise *noise = &comparison->noise;
    const unsigned degrees = degrees_of(comparison);
    const unsigned borrowed = tested == PC_TESTED_SELF ? noise->borrowed_degrees : 0;
    const double size = size_of(comparison, weights, by_share),
                 own = run_variance(comparison, weights, by_share);
    const double usual =
        sampling_variance(comparison, weights, by_share) + noise->usual_variation[by_share] * size * size;
    const double part = size_of(comparison, weights, true) / fmax(noise->tested_share[tested], 1);
    return (struct t_test){.deviation =
                               sqrt(fmax(own, (degrees * own + borrowed * usual) / (degrees + borrowed))),
                           .degrees = degrees + borrowed,
                           .alarm_rate = fmin(part * KIND_ALARM_RATE, TEST_ALARM_RATE)};
}

/** Two runs a side say so little about one function that a doubling might pass for noise. So the test borrows
 *  from how the median function varies, as the moderated t-test does. */
static double usual_variation(const struct pc_comparison *comparison, bool by_share,
                              struct pc_arena *scratch) {
    // An estimate of a variance is mostly too small: this is its median (Wilson and Hilferty).
    const double root = 1 - 2.0 / (9 * degrees_of(comparison)), median_estimate = root * root * root;
    PC_VEC(struct pc_keyed) variations = {0};
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_weight *self = comparison->functions.at[i].self;
        if (!can_pass(self[PC_BASE]) && !can_pass(self[PC_CHANGED]))
            continue;
        const double size = size_of(comparison, self, by_share);
        const double excess = run_variance(comparison, self, by_share) / median_estimate -
                              sampling_variance(comparison, self, by_share);
        const double variation = excess > 0 ? fmin(excess / (size * size), 1000) : 0;
        PC_VEC_PUSH(scratch, &variations, (struct pc_keyed){.key = (uint64_t)(variation * 1e12)});
    }
    const bool has_median = variations.count && pc_sort_keyed(scratch, variations.at, variations.count);
    const size_t middle = variations.count / 2;
    return has_median ? (double)variations.at[middle].key / 1e12 : 0;
}

static bool has_callees(const struct pc_weight self[PC_SIDES],
                        const struct pc_weight with_callees[PC_SIDES]) {
    return self[PC_BASE].sum != with_callees[PC_BASE].sum ||
           self[PC_CHANGED].sum != with_callees[PC_CHANGED].sum;
}

static void sum_tested_shares(struct pc_comparison *comparison, struct pc_arena *scratch) {
    double *shares = comparison->noise.tested_share;
    struct pc_map seen = {0}; // Functions that only call each other have the same weights, and are one test.
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        const double share = size_of(comparison, function->with_callees, true);
        const double change = pc_share_change(comparison, function->with_callees);
        uint64_t share_bits = 0, change_bits = 0;
        memcpy(&share_bits, &share, sizeof share);
        memcpy(&change_bits, &change, sizeof change);
        const uint32_t subkey = (uint32_t)(change_bits >> 32);
        shares[PC_TESTED_SELF] += size_of(comparison, function->self, true);
        if (has_callees(function->self, function->with_callees) && !pc_map_get(&seen, share_bits, subkey)) {
            pc_map_put(scratch, &seen, share_bits, subkey, 1);
            shares[PC_TESTED_WITH_CALLEES] += share;
        }
    }
}

/* ---- Verdicts ---- */

bool pc_change_is_noise(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                        enum pc_tested tested, bool by_share) {
    const double rounding = by_share ? 1e-9 : 0; // A share of 100% on both sides has no variance to hide it.
    const double change = fabs(by_share ? pc_share_change(comparison, weights) / 100
                                        : weights[PC_CHANGED].sum - weights[PC_BASE].sum);
    const double sigmas = tested == PC_TESTED_TOTAL ? LEAST_SIGMAS : comparison->noise.sigmas;
    if (change <= sigmas * sqrt(sampling_variance(comparison, weights, by_share)) + rounding)
        return true;
    if (!pc_knows_how_runs_vary(comparison))
        return false;
    const struct t_test test = t_test_of(comparison, weights, tested, by_share);
    return test.deviation > 0 && student_tail(change / test.deviation, test.degrees) > test.alarm_rate;
}

bool pc_change_with_callees_is_noise(const struct pc_comparison *comparison,
                                     const struct pc_weight self[PC_SIDES],
                                     const struct pc_weight with_callees[PC_SIDES], bool by_share) {
    return pc_change_is_noise(comparison, with_callees,
                              has_callees(self, with_callees) ? PC_TESTED_WITH_CALLEES : PC_TESTED_SELF,
                              by_share);
}

bool pc_change_in_own_runs_is_noise(const struct pc_comparison *comparison,
                                    const struct pc_weight weights[PC_SIDES], bool by_share) {
    struct pc_comparison own = *comparison;
    struct pc_weight scaled[PC_SIDES] = {weights[PC_BASE], weights[PC_CHANGED]};
    const double scale = by_share ? own.sides[PC_CHANGED].total.sum / own.sides[PC_BASE].total.sum : 1;
    scaled[PC_BASE].sum *= scale;
    scaled[PC_BASE].variance *= scale * scale;
    scaled[PC_BASE].run_variance *= scale * scale;
    for (int side = 0; side < PC_SIDES; side++)
        own.sides[side].runs.count = PC_MAX(weights[side].runs, 1);
    return pc_change_is_noise(&own, scaled, PC_TESTED_TOTAL, false);
}

void pc_judge_noise(struct pc_comparison *comparison, struct pc_arena *arena) {
    struct pc_arena scratch = {.ctx = arena->ctx};
    struct pc_noise *noise = &comparison->noise;
    const unsigned degrees = degrees_of(comparison);
    *noise = (struct pc_noise){.sigmas = sigmas_for(comparison)};
    if (degrees > 0)
        sum_tested_shares(comparison, &scratch);
    if (degrees > 0 && degrees < FEW_DEGREES) {
        noise->borrowed_degrees = PC_MIN(degrees, FEW_DEGREES - degrees);
        for (int by_share = 0; by_share < 2; by_share++)
            noise->usual_variation[by_share] = usual_variation(comparison, by_share, &scratch);
    }
    pc_arena_release(&scratch);
    for (size_t i = 0; i < comparison->functions.count; i++) {
        struct pc_function_change *it = &comparison->functions.at[i];
        it->self_is_noise = pc_change_is_noise(comparison, it->self, PC_TESTED_SELF, comparison->by_share);
        it->with_callees_is_noise =
            pc_change_with_callees_is_noise(comparison, it->self, it->with_callees, comparison->by_share);
    }
}

/* ---- What could have been seen ---- */

static double run_margin(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                         enum pc_tested tested) {
    if (!pc_knows_how_runs_vary(comparison))
        return 0;
    const struct t_test test = t_test_of(comparison, weights, tested, comparison->by_share);
    return test.deviation * student_quantile(test.alarm_rate, test.degrees);
}

/** Sampling blurs a share of one half most. */
static double widest_share_margin(const struct pc_comparison *comparison) {
    double widest = comparison->noise.sigmas * sqrt(two_proportions_variance(comparison, 0.5));
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_weight *self = comparison->functions.at[i].self;
        if (can_pass(self[PC_BASE]) || can_pass(self[PC_CHANGED]))
            widest = fmax(widest, run_margin(comparison, self, PC_TESTED_SELF));
    }
    return widest;
}

/** Growth anywhere is growth of the total. */
static double total_margin(const struct pc_comparison *comparison) {
    const struct pc_weight base = comparison->sides[PC_BASE].total,
                           changed = comparison->sides[PC_CHANGED].total;
    // The growth g adds sampling variance of its own, so this solves g² = z² (v + g p).
    const double z2 = LEAST_SIGMAS * LEAST_SIGMAS, period = changed.variance / changed.sum;
    const double variance = base.variance + base.sum * period;
    const double of_sampling = (z2 * period + sqrt(z2 * z2 * period * period + 4 * z2 * variance)) / 2;
    const struct pc_weight totals[PC_SIDES] = {[PC_BASE] = base, [PC_CHANGED] = changed};
    return fmax(of_sampling, run_margin(comparison, totals, PC_TESTED_TOTAL)) / base.sum;
}

double pc_smallest_visible_growth(const struct pc_comparison *comparison) {
    return 100 * (comparison->by_share ? widest_share_margin(comparison) : total_margin(comparison));
}
