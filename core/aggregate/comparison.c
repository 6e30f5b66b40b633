#include "core/aggregate/comparison.h"

#include "core/model/names.h"
#include "core/transform/patterns.h"

/** A change within this many standard deviations is noise. Two would flag one function in twenty. */
#define NOISE_SIGMAS 3.0

struct event_sums {
    double sides[PC_SIDES];
    struct pc_comparison *comparison[PC_SIDES]; // That its samples on each side go into, or NULL.
};

struct comparer {
    struct pc_job *job;
    struct pc_arena *arena;
    size_t base_totals;
    struct event_sums *events;
    struct pc_map rows; // From (name, the changed side's event) to 1 + the function's index.
};

static int side_of(const struct comparer *comparer, size_t total) {
    return total < comparer->base_totals ? PC_BASE : PC_CHANGED;
}

/* ---- Which events ---- */

static bool is_shared(const struct event_sums *event) {
    return event->sides[PC_BASE] > 0 && event->sides[PC_CHANGED] > 0;
}

/** The main event if it fits, else the first that does, else 0. */
static uint32_t best_event(const struct comparer *comparer, int side, bool shared) {
    const struct pc_profile *profile = comparer->job->profile;
    uint32_t best = 0;
    for (uint32_t event = 1; event < profile->events.count; event++) {
        bool fits = shared ? is_shared(&comparer->events[event]) : comparer->events[event].sides[side] > 0;
        if (fits && (event == profile->main_event || (!best && !profile->events.at[event].auxiliary)))
            best = event;
    }
    return best;
}

static void choose_unlike_events(struct comparer *comparer, pc_comparison_vec *out) {
    const struct pc_job *job = comparer->job;
    const struct pc_profile *profile = job->profile;
    uint32_t base = best_event(comparer, PC_BASE, false), changed = best_event(comparer, PC_CHANGED, false);
    if (!base || !changed) {
        const char *other = pc_profile_cstr(profile, profile->events.at[base | changed].name);
        pc_fail(job->ctx, PC_E_UNSUPPORTED, "the %s input has no samples to compare%s%s",
                base ? "new" : "base", *other ? " with " : "", other);
        return;
    }
    pc_report_note(job->report, PC_NOTE_WARNING, 0,
                   "the inputs have no event in common, so shares of %s are compared with shares of %s",
                   pc_profile_cstr(profile, profile->events.at[base].name),
                   pc_profile_cstr(profile, profile->events.at[changed].name));
    PC_VEC_PUSH(comparer->arena, out, (struct pc_comparison){.events = {base, changed}});
}

static void choose_events(struct comparer *comparer, pc_comparison_vec *out) {
    const struct pc_profile *profile = comparer->job->profile;
    for (size_t i = 0; i < profile->totals.count; i++)
        comparer->events[profile->totals.at[i].event].sides[side_of(comparer, i)] +=
            (double)profile->totals.at[i].period;

    // Of events that were asked for, only those are left in the profile.
    bool all = pc_listed(comparer->job->options->events);
    uint32_t best = best_event(comparer, PC_BASE, true);
    for (uint32_t event = 1; event < profile->events.count; event++)
        if (all ? is_shared(&comparer->events[event]) : event == best)
            PC_VEC_PUSH(comparer->arena, out, (struct pc_comparison){.events = {event, event}});
    if (!out->count)
        choose_unlike_events(comparer, out);
}

/* ---- Summing ---- */

/** Where the input does not count its samples, each is taken to weigh its stated interval, or else 1. */
static struct pc_weight weight_of(const struct pc_profile *profile, const struct pc_total *total) {
    double sum = (double)total->period, period = 1;
    if (profile->events.at[total->event].counted && total->count > 0)
        period = sum / (double)total->count;
    else if (total->event == profile->period_event && profile->period > 0)
        period = (double)profile->period;
    return (struct pc_weight){.sum = sum, .variance = sum * period < 0 ? -sum * period : sum * period};
}

static void add_weight(struct pc_weight *to, struct pc_weight weight) {
    to->sum += weight.sum;
    to->variance += weight.variance;
}

/** Of the innermost function, inlined or not. */
static uint32_t leaf_name(struct comparer *comparer, uint32_t stack) {
    struct pc_profile *profile = comparer->job->profile;
    uint32_t frame = profile->stacks.at[stack].leaf;
    uint32_t inlined = profile->frames.at[frame].inlined;
    while (profile->inlined.at[inlined].inner)
        inlined = profile->inlined.at[inlined].inner;
    uint32_t function = inlined ? profile->inlined.at[inlined].function : profile->frames.at[frame].function;
    uint32_t name = profile->functions.at[function].name;
    return name ? name : pc_unnamed_code_name(comparer->job, comparer->arena, pc_frame_module(profile, &profile->frames.at[frame]));
}

static void add_total(struct comparer *comparer, struct pc_comparison *comparison, int side,
                      const struct pc_total *total) {
    uint32_t name = leaf_name(comparer, total->stack);
    uint32_t row = pc_map_get(&comparer->rows, name, comparison->events[PC_CHANGED]);
    if (!row) {
        if (!PC_VEC_PUSH(comparer->arena, &comparison->functions, (struct pc_function_change){.name = name}))
            return;
        row = (uint32_t)comparison->functions.count;
        pc_map_put(comparer->arena, &comparer->rows, name, comparison->events[PC_CHANGED], row);
    }
    struct pc_weight weight = weight_of(comparer->job->profile, total);
    add_weight(&comparison->functions.at[row - 1].sides[side], weight);
    add_weight(&comparison->totals[side], weight);
}

void pc_compare(struct pc_job *job, size_t base_totals, struct pc_arena *arena, pc_comparison_vec *out) {
    const struct pc_profile *profile = job->profile;
    struct comparer comparer = {
        .job = job,
        .arena = arena,
        .base_totals = base_totals,
        .events = pc_arena_array(arena, profile->events.count, sizeof(struct event_sums)),
    };
    if (!comparer.events)
        return;
    choose_events(&comparer, out);
    for (size_t i = 0; i < out->count; i++)
        for (int side = 0; side < PC_SIDES; side++)
            comparer.events[out->at[i].events[side]].comparison[side] = &out->at[i];

    for (size_t i = 0; i < profile->totals.count && pc_ok(job->ctx); i++) {
        int side = side_of(&comparer, i);
        struct pc_comparison *comparison = comparer.events[profile->totals.at[i].event].comparison[side];
        if (comparison)
            add_total(&comparer, comparison, side, &profile->totals.at[i]);
    }
}

/* ---- Judging ---- */

double pc_share(const struct pc_comparison *comparison, const struct pc_function_change *function, int side) {
    return 100 * function->sides[side].sum / comparison->totals[side].sum;
}

double pc_share_change(const struct pc_comparison *comparison, const struct pc_function_change *function) {
    return pc_share(comparison, function, PC_CHANGED) - pc_share(comparison, function, PC_BASE);
}

static bool is_noise(double change, double variance) {
    return change * change <= NOISE_SIGMAS * NOISE_SIGMAS * variance;
}

/** The test for two proportions. Unequal periods count as fewer samples (Kish's effective size). */
bool pc_share_change_is_noise(const struct pc_comparison *comparison,
                              const struct pc_function_change *function) {
    double samples = 0, in_function = 0, inverses = 0;
    for (int side = 0; side < PC_SIDES; side++) {
        struct pc_weight total = comparison->totals[side];
        double effective = total.sum * total.sum / total.variance;
        samples += effective;
        in_function += effective * function->sides[side].sum / total.sum;
        inverses += 1 / effective;
    }
    double pooled = in_function / samples;
    return is_noise(pc_share_change(comparison, function) / 100, PC_MAX(pooled * (1 - pooled), 0) * inverses);
}

bool pc_sum_change_is_noise(const struct pc_function_change *function) {
    const struct pc_weight *sides = function->sides;
    return is_noise(sides[PC_CHANGED].sum - sides[PC_BASE].sum,
                    sides[PC_BASE].variance + sides[PC_CHANGED].variance);
}

double pc_worst_regression(const struct pc_comparison *comparison) {
    double worst = 0;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        if (!pc_share_change_is_noise(comparison, function))
            worst = PC_MAX(worst, pc_share_change(comparison, function));
    }
    return worst;
}
