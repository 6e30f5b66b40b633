#include "core/aggregate/gate.h"

#include "core/base/text.h"

#include <math.h>

enum { LEAST_SAMPLES = 20, LONGEST_NAME_BYTES = 150 };

/** The worst growth of each kind in one comparison; 0 where there is none beyond noise. */
struct growth {
    double total, self, with_callees;
    const struct pc_function_change *self_in, *with_callees_in;
};

static double growth_of(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES],
                        bool by_share, double sigmas) {
    if (by_share)
        return pc_share_change_is_noise(comparison, weights) ? 0 : pc_share_change(comparison, weights);
    double change = weights[PC_CHANGED].sum - weights[PC_BASE].sum;
    return pc_sum_change_is_noise(weights, sigmas) ? 0 : 100 * change / comparison->sides[PC_BASE].total.sum;
}

/** What is no function has no callees to answer for, and nor has a side that was recorded without callers. */
static double growth_with_callees(const struct pc_comparison *comparison,
                                  const struct pc_function_change *function, bool by_share) {
    bool counts = function->has_name && !function->is_thread &&
                  comparison->sides[PC_BASE].has_callers == comparison->sides[PC_CHANGED].has_callers;
    return counts ? growth_of(comparison, function->with_callees, by_share, comparison->sigmas) : 0;
}

static struct growth find_growth(const struct pc_comparison *comparison, bool by_share) {
    const struct pc_weight totals[PC_SIDES] = {
        [PC_BASE] = comparison->sides[PC_BASE].total, [PC_CHANGED] = comparison->sides[PC_CHANGED].total};
    struct growth worst = {.total =
                               by_share ? 0 : fmax(growth_of(comparison, totals, false, PC_LEAST_SIGMAS), 0)};
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        double self = growth_of(comparison, function->self, by_share, comparison->sigmas);
        double with_callees = growth_with_callees(comparison, function, by_share);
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

static double worst_of(struct growth growth) {
    return fmax(growth.total, fmax(growth.self, growth.with_callees));
}

double pc_worst_regression(const pc_comparison_vec *comparisons) {
    double worst = 0;
    for (size_t i = 0; i < comparisons->count; i++)
        worst = fmax(worst, worst_of(find_growth(&comparisons->at[i], comparisons->at[i].by_share)));
    return worst;
}

/* ---- Words ---- */

void pc_describe_function(const struct pc_profile *profile, const struct pc_identity *function,
                          struct pc_buffer *out) {
    pc_text_printable(out, pc_profile_text(profile, function->label));
    if (function->name_is_in_modules && function->module) {
        pc_buffer_str(out, " (");
        pc_text_printable(out, pc_identity_module_label(profile, function));
        pc_buffer_char(out, ')');
    }
}

/** Cuts what was appended since `start`, between two characters, so that the message keeps its figures. */
static void shorten(struct pc_buffer *out, size_t start) {
    if (out->size - start <= LONGEST_NAME_BYTES)
        return;
    out->size = start + LONGEST_NAME_BYTES;
    while ((out->data[out->size] & 0xc0) == 0x80)
        out->size--;
    pc_buffer_str(out, "...");
}

static void add_event(const struct pc_job *job, const struct pc_comparison *comparison,
                      struct pc_buffer *out) {
    size_t start = out->size;
    pc_text_printable(
        out, pc_profile_text(job->profile, job->profile->events.at[comparison->sides[PC_BASE].event].name));
    shorten(out, start);
}

/** With at most two decimals, and a unit that fits the comparison. */
static void add_amount(const struct pc_comparison *comparison, double amount, struct pc_buffer *out) {
    pc_buffer_fixed(out, amount, amount == floor(amount) ? 0 : 2);
    pc_buffer_str(out, comparison->by_share ? " points" : "%");
}

static void add_function_growth(const struct pc_job *job, const struct pc_comparison *comparison,
                                const struct pc_function_change *function, const char *how, double growth,
                                struct pc_buffer *out) {
    pc_buffer_str(out, comparison->by_share ? "the share of " : "");
    size_t start = out->size;
    pc_describe_function(job->profile, &function->function, out);
    shorten(out, start);
    pc_buffer_printf(out, "%s grew by ", how);
    add_amount(comparison, growth, out);
    pc_buffer_str(out, comparison->by_share ? "" : " of the base's total");
}

/** Every caller of a slow function grows with it. The smallest that has nearly all of the growth says most.
 */
static const struct pc_function_change *narrowest_cause(const struct pc_comparison *comparison,
                                                        struct growth growth, double threshold) {
    const struct pc_function_change *cause = growth.with_callees_in;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        double own = growth_with_callees(comparison, function, comparison->by_share);
        if (own > threshold && own >= 0.9 * growth.with_callees &&
            function->with_callees[PC_CHANGED].sum <= cause->with_callees[PC_CHANGED].sum)
            cause = function;
    }
    return cause;
}

static void add_cause(const struct pc_job *job, const struct pc_comparison *comparison, struct growth growth,
                      const char *lead, struct pc_buffer *out) {
    const double threshold = job->options->fail_above;
    if (growth.self_in && growth.self > threshold && growth.self >= growth.with_callees / 2) {
        pc_buffer_str(out, lead);
        add_function_growth(job, comparison, growth.self_in, "", growth.self, out);
    } else if (growth.with_callees_in && growth.with_callees > threshold) {
        const struct pc_function_change *cause = narrowest_cause(comparison, growth, threshold);
        pc_buffer_str(out, lead);
        add_function_growth(job, comparison, cause, " with its callees",
                            growth_with_callees(comparison, cause, comparison->by_share), out);
    }
}

static void explain_failure(const struct pc_job *job, const struct pc_comparison *comparison,
                            struct pc_buffer *out) {
    const double threshold = job->options->fail_above;
    const struct growth growth = find_growth(comparison, comparison->by_share);
    const bool total_grew = growth.total > threshold;
    // Shares always move a little. They matter if they would fail too, or explain a good part of the growth.
    const bool all_grew_alike =
        total_grew && worst_of(find_growth(comparison, true)) <= fmin(threshold, growth.total / 4);
    pc_buffer_str(out, "the gate fails: in ");
    add_event(job, comparison, out);
    pc_buffer_str(out, ", ");
    if (total_grew) {
        pc_buffer_str(out, "the total grew by ");
        add_amount(comparison, growth.total, out);
    }
    if (!all_grew_alike)
        add_cause(job, comparison, growth, total_grew ? ", and " : "", out);
    pc_buffer_str(out, ", which is above ");
    add_amount(comparison, threshold, out);
    if (all_grew_alike)
        pc_buffer_str(out, ". All functions grew alike, so the run may only have been longer; --normalize "
                           "compares shares");
}

/** The smallest growth that is no noise wherever it happens: that of the total, or of a share of one half. */
static double smallest_visible_growth(const struct pc_comparison *comparison) {
    if (comparison->by_share)
        return 100 * comparison->sigmas * sqrt(pc_share_variance(comparison, 0.5));
    // The growth g adds variance of its own, so this solves g² = z² (2 v + g p).
    const struct pc_weight base = comparison->sides[PC_BASE].total;
    const struct pc_weight changed = comparison->sides[PC_CHANGED].total;
    const double z2 = PC_LEAST_SIGMAS * PC_LEAST_SIGMAS, period = changed.variance / changed.sum;
    const double variance = base.variance + base.sum * period;
    return 100 * (z2 * period + sqrt(z2 * z2 * period * period + 4 * z2 * variance)) / 2 / base.sum;
}

static void explain_pass(const struct pc_job *job, const pc_comparison_vec *comparisons,
                         struct pc_buffer *out) {
    const struct pc_comparison *coarsest = &comparisons->at[0];
    for (size_t i = 1; i < comparisons->count; i++)
        if (smallest_visible_growth(&comparisons->at[i]) > smallest_visible_growth(coarsest))
            coarsest = &comparisons->at[i];
    pc_buffer_printf(out, "the gate passes: beyond noise, %s grew by more than ",
                     coarsest->by_share ? "no share" : "nothing");
    add_amount(coarsest, job->options->fail_above, out);
    pc_buffer_printf(out, "%s. In ", coarsest->by_share ? "" : " of the base's total");
    add_event(job, coarsest, out);
    pc_buffer_str(out, ", it could have seen a growth of ");
    add_amount(coarsest, fmax(ceil(smallest_visible_growth(coarsest) * 100) / 100, 0.01), out);
    pc_buffer_str(out, " anywhere, and less in a small function");
}

/* ---- Judging ---- */

/** Returns whether the gate can see the side. */
static bool check_sight(struct pc_job *job, const struct pc_comparison *comparison, int side) {
    const struct pc_comparison_side *it = &comparison->sides[side];
    const char *name = side == PC_BASE ? "base" : "new";
    const char *event = pc_profile_cstr(job->profile, job->profile->events.at[it->event].name);
    const bool has_own_name = strcmp(event, "samples") != 0;
    if (it->samples >= 0 && it->samples < LEAST_SAMPLES)
        return pc_fail(
            job->ctx, PC_E_UNSUPPORTED,
            "the gate cannot judge: the %s input has only %d sample%s%s%s, and it needs at least %d; "
            "record for longer, or at a higher frequency",
            name, (int)it->samples, it->samples == 1 ? "" : "s", has_own_name ? " of " : "",
            has_own_name ? event : "", LEAST_SAMPLES);
    if (it->unnamed <= it->total.sum / 2)
        return true;

    // Recorders store symbols at the end, so a cut loses them. The damage is then the cause to report.
    // That holds where each side is one input. Among those of an archive, a cut one need not be the cause.
    const struct pc_input_info *input =
        job->profile->inputs.count == PC_SIDES ? &job->profile->inputs.at[side] : NULL;
    char why[512];
    pc_message_printf(why, sizeof why,
                      "the gate cannot judge: %d%% of the %s input's %s is in code without names; give the "
                      "unstripped binaries with --symdir",
                      (int)fmin(round(100 * it->unnamed / it->total.sum), 100), name, event);
    if (input && (input->damaged || input->salvaged))
        pc_report_note(job->report, PC_NOTE_WARNING, 0, "%s", why);
    else
        pc_fail(job->ctx, PC_E_UNSUPPORTED, "%s", why);
    return false;
}

void pc_gate_judge(struct pc_job *job, const pc_comparison_vec *comparisons, struct pc_arena *scratch) {
    const struct pc_comparison *failed = NULL;
    double worst = job->options->fail_above;
    bool sees = comparisons->count > 0;
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct pc_comparison *comparison = &comparisons->at[i];
        for (int side = 0; side < PC_SIDES; side++)
            sees &= check_sight(job, comparison, side);
        double growth = worst_of(find_growth(comparison, comparison->by_share));
        if (growth > fmax(worst, 0)) {
            worst = growth;
            failed = comparison;
        }
    }
    if (!sees)
        return;
    struct pc_buffer message = {.arena = scratch};
    if (failed)
        explain_failure(job, failed, &message);
    else
        explain_pass(job, comparisons, &message);
    job->report->gate = failed ? PC_GATE_FAILED : PC_GATE_PASSED;
    pc_message_printf(job->report->gate_message, sizeof job->report->gate_message, "%s",
                      pc_buffer_cstr(&message));
}
