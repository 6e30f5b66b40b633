#include "core/aggregate/comparison.h"

#include "core/aggregate/main_event.h"
#include "core/base/text.h"

#include <math.h>

/** How often chance alone may make any function of a comparison seem to have grown. */
#define FALSE_ALARM_RATE 0.05

struct comparer {
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_arena *arena;
    size_t base_totals;
    struct pc_event_sums *sums; // By event.
    struct pc_identities identities;

    /* Of the current comparison. */
    struct pc_comparison *comparison;
    PC_VEC(struct pc_function_change) changes; // Beside the identities.
    pc_u32_vec counted_as;                     // Beside the identities: another row, or 0 for itself.
    pc_u32_vec last_chain, last_stack;         // Plus 1, so that a recursive function counts once.
};

static int side_of(const struct comparer *c, size_t total) {
    return total < c->base_totals ? PC_BASE : PC_CHANGED;
}

static void add_weight(struct pc_weight *to, struct pc_weight weight) {
    to->sum += weight.sum;
    to->variance += weight.variance;
}

/* ---- How many samples ---- */

static bool is_count(const struct comparer *c, uint32_t event, int side) {
    return c->sums[event].of[side] > 0 && !c->profile->events.at[event].counted &&
           pc_bytes_is(pc_profile_text(c->profile, c->profile->events.at[event].unit), "count");
}

/** For an event without a count of its own: the event whose weight is its number of samples, or 0. A pprof
 * has "samples" beside "cpu", or a count before each sum, as "contentions" before "delay". */
static uint32_t counting_event(const struct comparer *c, uint32_t event, int side) {
    for (uint32_t id = 1; id < c->profile->events.count; id++)
        if (is_count(c, id, side) &&
            pc_bytes_is(pc_profile_text(c->profile, c->profile->events.at[id].name), "samples"))
            return id;
    return is_count(c, event, side) ? event : is_count(c, event - 1, side) ? event - 1 : 0;
}

/** What one sample weighs, for an event without a count of its own. */
static double usual_period(const struct comparer *c, uint32_t event, int side) {
    uint32_t counting = counting_event(c, event, side);
    double period = counting ? c->sums[event].of[side] / c->sums[counting].of[side] : 1;
    if (event == c->profile->period_event && (!counting || counting == event))
        period = fmax(period, (double)c->profile->period);
    // Folded counts with fractions are scaled to whole numbers, of a unit such as "1/1000".
    struct pc_bytes unit = pc_profile_text(c->profile, c->profile->events.at[event].unit);
    uint64_t scale = 0;
    return pc_bytes_starts(unit, "1/") && pc_text_number(pc_bytes_after(unit, 2), 10, &scale) && scale
               ? (double)scale
               : period;
}

/** Sums the side's totals by stack, and counts its samples. */
static void weigh_stacks(struct comparer *c, int side, struct pc_weight *by_stack) {
    struct pc_comparison_side *out = &c->comparison->sides[side];
    const bool counted = c->profile->events.at[out->event].counted;
    const uint32_t counting = counted ? 0 : counting_event(c, out->event, side);
    const double usual = counted ? 1 : usual_period(c, out->event, side);
    out->samples = counted ? 0 : counting ? c->sums[counting].of[side] : -1;
    for (size_t i = 0; i < c->profile->totals.count; i++) {
        const struct pc_total *total = &c->profile->totals.at[i];
        if (total->event != out->event || side_of(c, i) != side)
            continue;
        double sum = (double)total->period;
        double period = counted && total->count > 0 ? sum / (double)total->count : usual;
        struct pc_weight weight = {.sum = sum, .variance = fabs(sum * period)};
        add_weight(&by_stack[total->stack], weight);
        add_weight(&out->total, weight);
        // A counter that was read along has no samples of its own, but at least one went into each total.
        out->samples += counted ? (double)PC_MAX(total->count, 1) : 0;
    }
}

/* ---- Names ---- */

/** Tools write code without a symbol as "[unknown]", "[libfoo.so]", "0x7f12", "libfoo.so+0x12" or
 *  "libfoo.so[+12]". */
static bool is_real_name(struct pc_bytes name) {
    name.size -= pc_bytes_ends(name, "_[k]") ? strlen("_[k]") : 0;
    if (pc_bytes_starts(name, "[") && pc_bytes_ends(name, "]"))
        return false;
    uint64_t address = 0;
    return !(name.size == 0 || pc_bytes_starts(name, "0x") || pc_text_contains(name, "+0x") ||
             pc_text_contains(name, "[+") || pc_text_contains(name, "@0x") || pc_bytes_is(name, "unknown") ||
             pc_bytes_is(name, "<unknown>") || pc_bytes_is(name, "??") ||
             (name.size >= 12 && pc_text_number(name, 16, &address)));
}

/** The rows of the identities grow as frames are asked for. */
static struct pc_frame_functions functions_of(struct comparer *c, uint32_t frame) {
    struct pc_frame_functions functions = pc_functions_of_frame(&c->identities, frame);
    size_t count = c->identities.rows.count;
    bool fits =
        count <= c->changes.count ||
        (PC_VEC_RESIZE(c->arena, &c->counted_as, count) && PC_VEC_RESIZE(c->arena, &c->last_chain, count) &&
         PC_VEC_RESIZE(c->arena, &c->last_stack, count) && PC_VEC_RESIZE(c->arena, &c->changes, count));
    return fits ? functions : (struct pc_frame_functions){0};
}

static uint32_t row_of(const struct comparer *c, uint32_t function) {
    return c->counted_as.at[function] ? c->counted_as.at[function] : function;
}

/** The function that a sample is judged to have a name by. A thread always waits in the kernel's scheduler,
 *  so for a wait it is the innermost function outside the kernel. */
static uint32_t telling_function(struct comparer *c, struct pc_stack stack, bool may_wait) {
    const struct pc_chain callers = c->profile->chains.at[stack.callers];
    uint32_t frame = stack.leaf;
    for (uint32_t i = 0; may_wait && i < callers.depth; i++)
        if (pc_frame_category(c->profile, &c->profile->frames.at[frame]) == PC_CATEGORY_KERNEL)
            frame = callers.frames[i];
    struct pc_frame_functions functions = functions_of(c, frame);
    return functions.count ? functions.at[functions.count - 1] : 0;
}

/* ---- Summing by function ---- */

static void add_to_callers(struct comparer *c, int side, uint32_t chain, struct pc_weight weight) {
    const struct pc_chain callers = c->profile->chains.at[chain];
    c->comparison->sides[side].has_callers |= callers.depth > 0;
    for (uint32_t i = 0; i < callers.depth; i++) {
        struct pc_frame_functions functions = functions_of(c, callers.frames[i]);
        for (size_t k = 0; k < functions.count; k++) {
            uint32_t row = row_of(c, functions.at[k]);
            if (c->last_chain.at[row] != chain + 1)
                add_weight(&c->changes.at[row].with_callees[side], weight);
            c->last_chain.at[row] = chain + 1;
        }
    }
}

/** After add_to_callers() for the stack's chain. */
static void add_to_leaf(struct comparer *c, int side, uint32_t id, struct pc_weight weight) {
    const struct pc_stack stack = c->profile->stacks.at[id];
    struct pc_frame_functions functions = functions_of(c, stack.leaf);
    for (size_t k = 0; k < functions.count; k++) {
        uint32_t row = row_of(c, functions.at[k]);
        if (c->last_chain.at[row] != stack.callers + 1 && c->last_stack.at[row] != id + 1)
            add_weight(&c->changes.at[row].with_callees[side], weight);
        c->last_stack.at[row] = id + 1;
        if (k + 1 == functions.count)
            add_weight(&c->changes.at[row].self[side], weight);
    }
}

/** Most stacks share their callers with others, so each chain is walked once, for all of its stacks. */
static void sum_side(struct comparer *c, int side, const struct pc_weight *by_stack) {
    const struct pc_profile *profile = c->profile;
    struct pc_arena scratch = {.ctx = c->job->ctx};
    uint32_t *first = pc_arena_array(&scratch, profile->chains.count, sizeof *first); // A stack plus 1.
    uint32_t *next = pc_arena_array(&scratch, profile->stacks.count, sizeof *next);
    for (uint32_t stack = 0; first && next && stack < profile->stacks.count; stack++) {
        if (by_stack[stack].variance > 0) {
            next[stack] = first[profile->stacks.at[stack].callers];
            first[profile->stacks.at[stack].callers] = stack + 1;
        }
    }
    for (size_t row = 0; row < c->changes.count; row++)
        c->last_chain.at[row] = c->last_stack.at[row] = 0;
    for (uint32_t chain = 0; first && next && chain < profile->chains.count; chain++) {
        if (chain % 4096 == 0 && !pc_poll(c->job->ctx))
            break;
        struct pc_weight weight = {0};
        for (uint32_t at = first[chain]; at; at = next[at - 1])
            add_weight(&weight, by_stack[at - 1]);
        if (first[chain])
            add_to_callers(c, side, chain, weight);
        for (uint32_t at = first[chain]; at; at = next[at - 1])
            add_to_leaf(c, side, at - 1, by_stack[at - 1]);
    }
    pc_arena_release(&scratch);
}

static void sum_sides(struct comparer *c, struct pc_weight *const by_stack[PC_SIDES]) {
    for (size_t row = 0; row < c->changes.count; row++)
        c->changes.at[row] = (struct pc_function_change){0};
    for (int side = 0; side < PC_SIDES; side++)
        sum_side(c, side, by_stack[side]);
}

/** Where one side has no name at all in a module and the other has, each of those functions would seem new
 *  or gone. So they count as the module's code without a name. Returns whether there are any. */
static bool pool_modules_without_names(struct comparer *c, bool warns) {
    struct pc_map unnamed = {0}, named = {0}; // Rows, by home and side.
    const struct pc_identity *rows = c->identities.rows.at;
    for (uint32_t row = 1; row < c->changes.count; row++)
        for (uint32_t side = 0; side < PC_SIDES; side++)
            if (rows[row].module && c->changes.at[row].with_callees[side].sum > 0)
                pc_map_put(c->arena, rows[row].function ? &named : &unnamed, rows[row].home, side, row);
    uint32_t example = 0;
    for (uint32_t row = 1; row < c->changes.count; row++) {
        for (uint32_t side = 0; rows[row].function && side < PC_SIDES; side++)
            if (pc_map_get(&unnamed, rows[row].home, side) && !pc_map_get(&named, rows[row].home, side))
                c->counted_as.at[row] = pc_map_get(&unnamed, rows[row].home, side);
        if (c->counted_as.at[row] && !example)
            example = c->counted_as.at[row];
    }
    if (example && warns)
        pc_report_note(c->job->report, PC_NOTE_WARNING, 0,
                       "a module that has names on one side only is compared as a whole, such as %s",
                       pc_profile_cstr(c->profile, rows[example].name));
    return example != 0;
}

static void describe_functions(struct comparer *c) {
    struct pc_map thread_names = {0}, real_names = {0};
    for (size_t id = 0; id < c->profile->threads.count; id++)
        pc_map_put(c->arena, &thread_names, c->profile->threads.at[id].name, 0, 1);
    for (size_t row = 1; row < c->changes.count; row++) {
        struct pc_function_change *change = &c->changes.at[row];
        const struct pc_identity function = change->function = c->identities.rows.at[row];
        if (!pc_map_get(&real_names, function.name, 0))
            pc_map_put(c->arena, &real_names, function.name, 0,
                       1 + is_real_name(pc_profile_text(c->profile, function.name)));
        change->has_name = pc_map_get(&real_names, function.name, 0) == 2;
        change->is_thread =
            function.is_label || (!function.module && pc_map_get(&thread_names, function.name, 0));
        if (change->with_callees[PC_BASE].variance > 0 || change->with_callees[PC_CHANGED].variance > 0)
            PC_VEC_PUSH(c->arena, &c->comparison->functions, *change);
    }
}

static void weigh_unnamed(struct comparer *c, int side, const struct pc_weight *by_stack) {
    struct pc_comparison_side *out = &c->comparison->sides[side];
    bool may_wait = pc_event_includes_waits(c->profile, out->event);
    for (uint32_t stack = 0; stack < c->profile->stacks.count && pc_ok(c->job->ctx); stack++) {
        if (by_stack[stack].sum <= 0)
            continue;
        uint32_t row = telling_function(c, c->profile->stacks.at[stack], may_wait);
        if (!row || !c->changes.at[row].has_name || c->changes.at[row].function.is_label)
            out->unnamed += by_stack[stack].sum;
    }
}

/** Testing many functions gives chance many tries, so each test gets a part of the false alarms (Bonferroni).
 *  A function with too few samples to ever pass its test is no try. */
static double sigmas_for(const struct pc_comparison *comparison) {
    double tests = 0;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        const struct pc_weight tested[] = {function->self[PC_CHANGED], function->with_callees[PC_CHANGED]};
        for (size_t k = tested[0].sum == tested[1].sum; k < PC_COUNT(tested); k++)
            tests += tested[k].sum * tested[k].sum > PC_LEAST_SIGMAS * PC_LEAST_SIGMAS * tested[k].variance;
    }
    int steps = 0;
    while (tests * erfc((PC_LEAST_SIGMAS + steps * 0.05) / sqrt(2)) / 2 > FALSE_ALARM_RATE)
        steps++;
    return PC_LEAST_SIGMAS + steps * 0.05;
}

static void compare_event(struct comparer *c, bool warns) {
    struct pc_arena scratch = {.ctx = c->job->ctx};
    struct pc_weight *by_stack[PC_SIDES];
    for (int side = 0; side < PC_SIDES; side++)
        by_stack[side] = pc_arena_array(&scratch, c->profile->stacks.count, sizeof *by_stack[side]);
    if (by_stack[PC_BASE] && by_stack[PC_CHANGED]) {
        for (int side = 0; side < PC_SIDES; side++)
            weigh_stacks(c, side, by_stack[side]);
        c->changes.count = c->counted_as.count = c->last_chain.count = c->last_stack.count = 0;
        sum_sides(c, by_stack);
        if (!c->job->plan.exact_names && pool_modules_without_names(c, warns))
            sum_sides(c, by_stack);
        describe_functions(c);
        for (int side = 0; side < PC_SIDES; side++)
            weigh_unnamed(c, side, by_stack[side]);
        c->comparison->sigmas = sigmas_for(c->comparison);
    }
    pc_arena_release(&scratch);
}

void pc_compare(struct pc_job *job, size_t base_totals, bool warns, struct pc_arena *arena,
                pc_comparison_vec *out) {
    const struct pc_profile *profile = job->profile;
    struct comparer c = {.job = job, .profile = profile, .arena = arena, .base_totals = base_totals};
    c.sums = pc_arena_array(arena, profile->events.count, sizeof *c.sums);
    if (!c.sums)
        return;
    for (size_t i = 0; i < profile->totals.count; i++)
        c.sums[profile->totals.at[i].event].of[side_of(&c, i)] += (double)profile->totals.at[i].period;
    pc_event_pair_vec pairs = {0};
    pc_choose_compared_events(job, c.sums, warns, arena, &pairs);
    pc_identities_init_comparison(&c.identities, job, arena, base_totals);
    for (size_t i = 0; i < pairs.count && pc_ok(job->ctx); i++) {
        struct pc_comparison comparison = {
            .sides =
                {[PC_BASE].event = pairs.at[i].of[PC_BASE], [PC_CHANGED].event = pairs.at[i].of[PC_CHANGED]},
            .has_like_events = pairs.at[i].is_like,
            .by_share = job->options->normalize || !pairs.at[i].is_like};
        c.comparison = &comparison;
        compare_event(&c, warns);
        PC_VEC_PUSH(arena, out, comparison);
    }
}

/* ---- Noise ---- */

double pc_share(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES], int side) {
    return 100 * weights[side].sum / comparison->sides[side].total.sum;
}

double pc_share_change(const struct pc_comparison *comparison, const struct pc_weight weights[PC_SIDES]) {
    return pc_share(comparison, weights, PC_CHANGED) - pc_share(comparison, weights, PC_BASE);
}

/** Samples of unequal periods count as fewer (Kish's effective sample size). */
static double effective_samples(const struct pc_comparison *comparison, int side) {
    struct pc_weight total = comparison->sides[side].total;
    return total.sum * total.sum / total.variance;
}

double pc_share_variance(const struct pc_comparison *comparison, double share) {
    return fmax(share * (1 - share), 0) *
           (1 / effective_samples(comparison, PC_BASE) + 1 / effective_samples(comparison, PC_CHANGED));
}

/** The test for two proportions. */
bool pc_share_change_is_noise(const struct pc_comparison *comparison,
                              const struct pc_weight weights[PC_SIDES]) {
    const double rounding = 1e-9; // A share of 100% on both sides has no variance to hide it.
    double samples = 0, in_function = 0;
    for (int side = 0; side < PC_SIDES; side++) {
        samples += effective_samples(comparison, side);
        in_function += effective_samples(comparison, side) * pc_share(comparison, weights, side) / 100;
    }
    return fabs(pc_share_change(comparison, weights)) / 100 <=
           comparison->sigmas * sqrt(pc_share_variance(comparison, in_function / samples)) + rounding;
}

bool pc_sum_change_is_noise(const struct pc_weight weights[PC_SIDES], double sigmas) {
    double change = weights[PC_CHANGED].sum - weights[PC_BASE].sum;
    return change * change <= sigmas * sigmas * (weights[PC_BASE].variance + weights[PC_CHANGED].variance);
}
