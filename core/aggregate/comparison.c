#include "core/aggregate/comparison.h"

#include "core/aggregate/compared_events.h"
#include "core/aggregate/main_event.h"
#include "core/aggregate/noise.h"
#include "core/aggregate/run_sums.h"
#include "core/base/text.h"

#include <math.h>

struct comparer {
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_arena *arena;
    bool warns;
    struct pc_event_sums *sums; // By event.
    uint32_t *totals;           // Indexes of the profile's, in order of event.
    size_t *event_start;        // Where each event's begin there, and where the last one's end.
    struct pc_identities *identities;
    struct pc_map thread_names, real_names;

    /* Of the current comparison. */
    struct pc_comparison *comparison;
    struct pc_row_keys keys;
    pc_function_change_vec rows; // Beside the identities, and perhaps shorter.
    struct pc_map pooled_into;   // From a row to the one that it counts as.
    pc_u32_vec frame_rows;
};

/** Sums the events of each side, and sorts the totals by event. */
static bool index_events(struct comparer *c) {
    const struct pc_profile *profile = c->profile;
    c->sums = pc_arena_array(c->arena, profile->events.count, sizeof *c->sums);
    c->event_start = pc_arena_array(c->arena, profile->events.count + 1, sizeof *c->event_start);
    c->totals = pc_arena_array(c->arena, profile->totals.count, sizeof *c->totals);
    if (!c->sums || !c->event_start || !c->totals)
        return false;
    for (size_t i = 0; i < profile->totals.count; i++) {
        const struct pc_total *total = &profile->totals.at[i];
        c->sums[total->event].of[i < c->job->runs->base_totals ? PC_BASE : PC_CHANGED] +=
            (double)total->period;
        c->event_start[total->event]++;
    }
    for (size_t event = 1; event <= profile->events.count; event++)
        c->event_start[event] += c->event_start[event - 1];
    for (size_t i = profile->totals.count; i-- > 0;)
        c->totals[--c->event_start[profile->totals.at[i].event]] = (uint32_t)i;
    return true;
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

/* ---- The runs of a side ---- */

static void find_runs(struct comparer *c, int side) {
    struct pc_comparison_side *out = &c->comparison->sides[side];
    const pc_run_vec *runs = &c->job->runs->of[side];
    const uint32_t *at = c->totals + c->event_start[out->event],
                   *end = c->totals + c->event_start[out->event + 1];
    for (size_t i = 0; i < runs->count; i++) {
        while (at < end && *at < runs->at[i].first_total)
            at++;
        struct pc_compared_run run = {.run = &runs->at[i], .totals = at};
        for (; at < end && *at < runs->at[i].end_total; at++, run.total_count++)
            run.sum += (double)c->profile->totals.at[*at].period;
        if (run.sum > 0)
            PC_VEC_PUSH(c->arena, &out->runs, run);
    }
    if (c->warns && out->runs.count < runs->count)
        pc_report_note(c->job->report, PC_NOTE_WARNING, "runs-without-event", 0,
                       "the %s side is the mean of the %zu of its %zu runs that have samples of %s",
                       pc_side_name(side), out->runs.count, runs->count,
                       pc_profile_cstr(c->profile, c->profile->events.at[out->event].name));
}

/** Sums the side, and counts its samples. */
static void weigh_side(struct comparer *c, int side) {
    struct pc_comparison_side *out = &c->comparison->sides[side];
    const bool counted = c->profile->events.at[out->event].counted;
    const uint32_t counting = counted ? 0 : counting_event(c, out->event, side);
    out->usual_period = counted ? 1 : usual_period(c, out->event, side);
    out->samples = counted ? 0 : counting ? c->sums[counting].of[side] : -1;
    struct pc_tally tally = {0};
    double sum = 0, squares = 0;
    for (size_t run = 0; run < out->runs.count; run++) {
        const struct pc_compared_run *it = &out->runs.at[run];
        for (size_t i = 0; i < it->total_count; i++) {
            const struct pc_total *total = &c->profile->totals.at[it->totals[i]];
            pc_tally_add(&tally, out, run, pc_weight_of_total(c->profile, out, it->totals[i]));
            // A counter that was read along has no samples of its own, but at least one went into each total.
            out->samples += counted ? (double)PC_MAX(total->count, 1) : 0;
            out->has_callers |= c->profile->chains.at[c->profile->stacks.at[total->stack].callers].depth > 0;
        }
        out->rootless_percent += it->run->rootless_percent / (double)out->runs.count;
        sum += it->sum;
        squares += it->sum * it->sum;
    }
    out->total = pc_tally_mean(tally, out);
    out->effective_runs = sum * sum / squares;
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

static bool has_real_name(struct comparer *c, uint32_t row) {
    const uint32_t name = c->identities->rows.at[row].name;
    if (!pc_map_get(&c->real_names, name, 0))
        pc_map_put(c->arena, &c->real_names, name, 0, 1 + is_real_name(pc_profile_text(c->profile, name)));
    return pc_map_get(&c->real_names, name, 0) == 2;
}

/** The function that a sample is judged to have a name by. A thread always waits in the kernel's scheduler,
 *  so for a wait it is the innermost function outside the kernel. */
static uint32_t telling_function(struct comparer *c, struct pc_stack stack, bool may_wait) {
    const struct pc_chain callers = c->profile->chains.at[stack.callers];
    uint32_t frame = stack.leaf;
    for (uint32_t i = 0; may_wait && i < callers.depth; i++)
        if (pc_frame_category(c->profile, &c->profile->frames.at[frame]) == PC_CATEGORY_KERNEL)
            frame = callers.frames[i];
    struct pc_frame_functions functions = pc_functions_of_frame(c->identities, frame);
    return functions.count ? functions.at[functions.count - 1] : 0;
}

static void weigh_unnamed(struct comparer *c, struct pc_comparison_side *side) {
    const bool may_wait = pc_event_includes_waits(c->profile, side->event);
    for (size_t run = 0; run < side->runs.count; run++) {
        struct pc_compared_run *it = &side->runs.at[run];
        for (size_t i = 0; i < it->total_count && pc_ok(c->job->ctx); i++) {
            const struct pc_total *total = &c->profile->totals.at[it->totals[i]];
            const uint32_t row = telling_function(c, c->profile->stacks.at[total->stack], may_wait);
            if (total->period > 0 && (!row || !has_real_name(c, row) || c->identities->rows.at[row].is_label))
                it->unnamed += (double)total->period;
        }
    }
}

/* ---- Summing by function ---- */

static uint32_t counted_as(const struct comparer *c, uint32_t row) {
    const uint32_t pool = pc_map_get(&c->pooled_into, row, 0);
    return pool ? pool : row;
}

static struct pc_frame_functions rows_of_frame(struct pc_row_keys *keys, uint32_t frame) {
    struct comparer *c = PC_OUTER(keys, struct comparer, keys);
    const struct pc_frame_functions functions = pc_functions_of_frame(c->identities, frame);
    if (!c->pooled_into.count || !PC_VEC_RESIZE(c->arena, &c->frame_rows, functions.count))
        return functions;
    for (size_t i = 0; i < functions.count; i++)
        c->frame_rows.at[i] = counted_as(c, functions.at[i]);
    return (struct pc_frame_functions){.at = c->frame_rows.at, .count = functions.count};
}

/** `pools` has the number of functions in each. Those of libc that only start a thread are not worth a doubt.
 */
static void note_nameless_modules(struct comparer *c, int side, const struct pc_map *pools) {
    const double least_percent = 0.5;
    const uint32_t least_functions = 10;
    struct pc_comparison_side *out = &c->comparison->sides[side];
    uint32_t heaviest = 0;
    for (uint32_t row = 1; row < c->rows.count; row++) {
        const uint32_t functions = pc_map_get(pools, row, (uint32_t)side);
        if (!functions)
            continue;
        out->nameless_modules += functions >= least_functions ||
                                 pc_share(c->comparison, c->rows.at[row].self, side) >= least_percent;
        if (!heaviest || c->rows.at[row].self[side].sum > c->rows.at[heaviest].self[side].sum)
            heaviest = row;
    }
    out->nameless_module = c->identities->rows.at[heaviest].module;
    if (heaviest && c->warns)
        pc_report_note(c->job->report, PC_NOTE_WARNING, "names-on-one-side", 0,
                       "a module that has names on one side only is compared as a whole, such as %s",
                       pc_profile_cstr(c->profile, c->identities->rows.at[heaviest].name));
}

/** Where one side has no name at all in a module and the other has, each of those functions would seem new
 *  or gone. So they count as the module's code without a name. Returns whether there are any. */
static bool pool_modules_without_names(struct comparer *c) {
    struct pc_arena scratch = {.ctx = c->job->ctx};
    struct pc_map unnamed = {0}, named = {0}; // Rows, by home and side.
    struct pc_map pools = {0};                // By row and side.
    const struct pc_identity *rows = c->identities->rows.at;
    for (uint32_t row = 1; row < c->rows.count; row++)
        for (uint32_t side = 0; side < PC_SIDES; side++)
            if (rows[row].module && c->rows.at[row].with_callees[side].sum > 0)
                pc_map_put(&scratch, rows[row].function ? &named : &unnamed, rows[row].home, side, row);
    for (uint32_t row = 1; row < c->rows.count; row++) {
        for (uint32_t side = 0; rows[row].function && side < PC_SIDES; side++) {
            const uint32_t pool = pc_map_get(&unnamed, rows[row].home, side);
            if (pool && !pc_map_get(&named, rows[row].home, side) &&
                pc_has_samples(c->rows.at[row].with_callees)) {
                pc_map_put(c->arena, &c->pooled_into, row, 0, pool);
                pc_map_put(&scratch, &pools, pool, side, pc_map_get(&pools, pool, side) + 1);
            }
        }
    }
    for (int side = 0; side < PC_SIDES && pools.count; side++)
        note_nameless_modules(c, side, &pools);
    pc_arena_release(&scratch);
    return c->pooled_into.count > 0;
}

static void describe_functions(struct comparer *c, size_t identity_count) {
    struct pc_comparison *out = c->comparison;
    for (uint32_t row = 1; row < c->rows.count; row++) {
        struct pc_function_change change = c->rows.at[row];
        if (!pc_has_samples(change.with_callees))
            continue;
        change.function = c->identities->rows.at[row];
        change.has_name = has_real_name(c, row);
        change.is_thread = change.function.is_label ||
                           (!change.function.module && pc_map_get(&c->thread_names, change.function.name, 0));
        if (PC_VEC_PUSH(c->arena, &out->functions, change))
            pc_map_put(c->arena, &out->function_of_identity, row, 0, (uint32_t)out->functions.count);
    }
    for (uint32_t row = 1; c->pooled_into.count && row < identity_count; row++) {
        const uint32_t number = pc_map_get(&out->function_of_identity, counted_as(c, row), 0);
        if (number)
            pc_map_put(c->arena, &out->function_of_identity, row, 0, number);
    }
}

static void compare_event(struct comparer *c) {
    struct pc_comparison *comparison = c->comparison;
    for (int side = 0; side < PC_SIDES; side++)
        find_runs(c, side);
    if (!pc_ok(c->job->ctx))
        return;
    for (int side = 0; side < PC_SIDES; side++) {
        weigh_side(c, side);
        weigh_unnamed(c, &comparison->sides[side]);
    }
    pc_map_clear(c->arena, &c->pooled_into);
    pc_sum_rows(c->job, comparison, &c->keys, c->arena, &c->rows);
    const size_t identity_count = c->rows.count;
    if (!c->job->plan.exact_names && pool_modules_without_names(c))
        pc_sum_rows(c->job, comparison, &c->keys, c->arena, &c->rows);
    describe_functions(c, identity_count);
    pc_judge_noise(comparison, c->arena);
}

void pc_compare(struct pc_job *job, enum pc_compared_events which, struct pc_arena *arena,
                pc_comparison_vec *out) {
    struct comparer c = {.job = job,
                         .profile = job->profile,
                         .arena = arena,
                         .warns = which == PC_COMPARE_CHOSEN,
                         .identities = PC_NEW(arena, struct pc_identities),
                         .keys = {.of_frame = rows_of_frame}};
    if (!c.identities || !index_events(&c))
        return;
    pc_event_pair_vec pairs = {0};
    pc_choose_compared_events(job, c.sums, which == PC_COMPARE_EVERY, arena, &pairs);
    pc_identities_init_comparison(c.identities, job, arena, job->runs->base_totals);
    for (size_t id = 0; id < c.profile->threads.count; id++)
        pc_map_put(arena, &c.thread_names, c.profile->threads.at[id].name, 0, 1);
    for (size_t i = 0; i < pairs.count && pc_ok(job->ctx); i++) {
        struct pc_comparison comparison = {
            .sides =
                {[PC_BASE].event = pairs.at[i].of[PC_BASE], [PC_CHANGED].event = pairs.at[i].of[PC_CHANGED]},
            .has_like_events = pairs.at[i].is_like,
            .by_share = job->options->normalize || !pairs.at[i].is_like,
            .identities = c.identities};
        c.comparison = &comparison;
        compare_event(&c);
        if (pc_ok(job->ctx))
            PC_VEC_PUSH(arena, out, comparison);
    }
}
