#include "core/view/diff_words.h"

#include "core/aggregate/gate.h"
#include "core/aggregate/noise.h"
#include "core/base/text.h"
#include "core/view/display.h"
#include "core/view/sheet.h"
#include "core/view/sheet_styles.h"
#include "core/view/short_name.h"

#include <math.h>

/** The gate's message must fit the report's 1024 bytes, with two names, the event and a path. */
enum { NAME_COLUMNS = 100, NAME_BYTES = 120, STEP_COLUMNS = 60, PATH_BYTES = 380 };

/* ---- Names and amounts ---- */

void pc_describe_function(const struct pc_profile *profile, const struct pc_identity *function,
                          struct pc_buffer *out) {
    pc_buffer_bytes(out, pc_table_label(profile, function, out->arena));
    if (function->name_is_in_modules && function->module) {
        pc_buffer_str(out, " (");
        pc_buffer_bytes(out, pc_identity_module_label(profile, function));
        pc_buffer_char(out, ')');
    }
}

/** Cuts a long one between two characters, so that a message keeps its figures. */
static void add_name(const struct pc_words *words, struct pc_bytes name) {
    struct pc_arena scratch = {.ctx = words->job->ctx};
    struct pc_buffer text = {.arena = &scratch};
    pc_text_printable(&text, pc_bytes_first(name, 2 * (size_t)NAME_BYTES));
    if (text.size > NAME_BYTES) {
        text.size = NAME_BYTES;
        while ((text.data[text.size] & 0xc0) == 0x80)
            text.size--;
        pc_buffer_str(&text, "...");
    }
    (words->is_markdown && text.size ? pc_write_markdown_code : pc_buffer_bytes)(words->out,
                                                                                 pc_buffer_view(&text));
    pc_arena_release(&scratch);
}

static struct pc_short_name name_to_shorten(const struct pc_job *job,
                                            const struct pc_function_change *function, size_t width,
                                            struct pc_arena *arena) {
    struct pc_buffer name = {.arena = arena};
    pc_describe_function(job->profile, &function->function, &name);
    return (struct pc_short_name){.name = pc_buffer_view(&name), .width = width};
}

static void add_function(const struct pc_words *words, const struct pc_function_change *function) {
    struct pc_arena scratch = {.ctx = words->job->ctx};
    struct pc_short_name name = name_to_shorten(words->job, function, NAME_COLUMNS, &scratch);
    pc_shorten_names(&scratch, PC_NAME_FUNCTION, &name, 1);
    if (pc_ok(words->job->ctx))
        add_name(words, name.shown);
    pc_arena_release(&scratch);
}

static void add_event(const struct pc_words *words, const struct pc_comparison *comparison, int side) {
    add_name(words, pc_profile_text(words->job->profile,
                                    words->job->profile->events.at[comparison->sides[side].event].name));
}

/** With at most two decimals, and a unit that fits the comparison. */
static void add_amount(const struct pc_words *words, const struct pc_comparison *comparison, double amount) {
    pc_buffer_fixed(words->out, amount, amount == floor(amount) ? 0 : 2);
    pc_buffer_str(words->out, !comparison->by_share ? "%" : amount == 1 ? " point" : " points");
}

const char *pc_noise_name(const struct pc_comparison *comparison) {
    return pc_knows_how_runs_vary(comparison) ? "the noise of sampling and between runs" : "sampling noise";
}

/* ---- The sides ---- */

void pc_describe_side(const struct pc_words *words, const struct pc_comparison *comparison, int side) {
    const struct pc_comparison_side *it = &comparison->sides[side];
    const struct pc_unit unit = pc_event_unit(words->job->profile, it->event);
    const struct pc_bytes unit_name =
        pc_profile_text(words->job->profile, words->job->profile->events.at[it->event].unit);
    pc_buffer_str(words->out, side == PC_BASE ? "Base: " : "New:  ");
    pc_format_mean(words->out, it->total.sum, unit, false);
    pc_buffer_str(words->out, unit.dimension == PC_UNIT_TIME ? " of " : " ");
    if (it->total.sum == 1 &&
        pc_bytes_is(pc_profile_text(words->job->profile, words->job->profile->events.at[it->event].name),
                    "samples"))
        pc_buffer_str(words->out, "sample");
    else
        add_event(words, comparison, side);
    if (unit.dimension != PC_UNIT_TIME && unit_name.size && !pc_bytes_is(unit_name, "count")) {
        pc_buffer_char(words->out, ' ');
        add_name(words, unit_name);
    }
    if (side == PC_CHANGED && comparison->has_like_events) {
        const double change = 100 * (it->total.sum / comparison->sides[PC_BASE].total.sum - 1);
        pc_buffer_str(words->out, change < 0 ? " (-" : " (+");
        pc_buffer_fixed(words->out, fabs(change), 2);
        pc_buffer_str(words->out, "%)");
    }
    if (it->runs.count > 1) {
        pc_buffer_printf(words->out, ", the mean of %zu runs that vary by ", it->runs.count);
        pc_buffer_fixed(words->out, 100 * sqrt(it->total.run_variance) / it->total.sum, 1);
        pc_buffer_char(words->out, '%');
    }
}

/* ---- Doubts ---- */

static void add_damage(const struct pc_words *words, int side) {
    const pc_run_vec *runs = &words->job->runs->of[side];
    const struct pc_input_info *first = NULL;
    size_t count = 0;
    for (size_t i = runs->at[0].first_input; i < runs->at[runs->count - 1].end_input; i++) {
        const struct pc_input_info *input = &words->job->profile->inputs.at[i];
        if ((input->damaged || input->salvaged) && count++ == 0)
            first = input;
    }
    if (!first && !words->job->runs->lost_input[side])
        return;
    pc_buffer_printf(words->out, "The %s side is damaged", pc_side_name(side));
    if (first) {
        pc_buffer_str(words->out, " (");
        add_name(words, pc_text_basename(pc_bytes_str(first->name)));
        if (count > 1)
            pc_buffer_printf(words->out, " and %zu more", count - 1);
        pc_buffer_char(words->out, ')');
    }
    pc_buffer_str(words->out, ", so samples and names may be missing.\n");
}

/** In percent. */
static double unnamed_share(const struct pc_comparison_side *side) {
    double unnamed = 0;
    for (size_t run = 0; run < side->runs.count; run++)
        unnamed += side->runs.at[run].unnamed;
    return 100 * unnamed / (double)side->runs.count / side->total.sum;
}

/** Whether the side has more code without names, and that is about what the functions weigh which only the
 * other side has. That finds missing names in stacks without modules, and in some runs of several. */
static bool has_unnamed_in_their_place(const struct pc_comparison *comparison, int side) {
    const double least_points = 2;
    const double excess = unnamed_share(&comparison->sides[side]) - unnamed_share(&comparison->sides[!side]);
    double only_there = 0;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        if (function->has_name && function->with_callees[side].variance == 0)
            only_there += pc_share(comparison, function->self, !side);
    }
    const struct pc_comparison_side *it = &comparison->sides[side];
    size_t nameless_runs = 0;
    for (size_t run = 0; run < it->runs.count; run++)
        nameless_runs += it->runs.at[run].unnamed > it->runs.at[run].sum / 2;
    return excess >= least_points &&
           (only_there >= excess / 2 || (nameless_runs && nameless_runs < it->runs.count));
}

static void add_missing_names(const struct pc_words *words, const struct pc_comparison *comparison,
                              int side) {
    const struct pc_comparison_side *it = &comparison->sides[side];
    if (!it->nameless_modules && !has_unnamed_in_their_place(comparison, side))
        return;
    pc_buffer_printf(words->out, "The %s side lacks names that the %s side has: ", pc_side_name(side),
                     pc_side_name(!side));
    pc_buffer_fixed(words->out, unnamed_share(it), 1);
    pc_buffer_str(words->out, "% of it has none, against ");
    pc_buffer_fixed(words->out, unnamed_share(&comparison->sides[!side]), 1);
    pc_buffer_str(words->out, "%");
    if (it->nameless_modules) {
        pc_buffer_str(words->out, ", so ");
        add_name(words, pc_module_name(words->job->profile, it->nameless_module));
        if (it->nameless_modules > 1)
            pc_buffer_printf(words->out, " and %u more are each", (unsigned)it->nameless_modules - 1);
        pc_buffer_printf(words->out, "%s compared as a whole", it->nameless_modules > 1 ? "" : " is");
    }
    pc_buffer_str(words->out, ". Give the unstripped binaries with --symdir.\n");
}

static void add_lost_callers(const struct pc_words *words, const struct pc_comparison *comparison, int side) {
    const struct pc_comparison_side *it = &comparison->sides[side], *other = &comparison->sides[!side];
    if (it->has_callers && other->has_callers && pc_loses_more_callers(comparison, side))
        pc_buffer_printf(words->out,
                         "The %s side has more broken or cut stacks: %d%% against %d%%, so weights with "
                         "callees do not compare.\n",
                         pc_side_name(side), (int)round(it->rootless_percent),
                         (int)round(other->rootless_percent));
    if (!it->has_callers && other->has_callers && words->job->options->sort == PC_SORT_TOTAL)
        pc_buffer_printf(words->out,
                         "The %s side has no call chains, so weights with callees do not compare.\n",
                         pc_side_name(side));
}

void pc_describe_doubts(const struct pc_words *words, const struct pc_comparison *comparison) {
    for (int side = 0; side < PC_SIDES; side++) {
        add_damage(words, side);
        add_missing_names(words, comparison, side);
        add_lost_callers(words, comparison, side);
    }
    if (!comparison->has_like_events)
        pc_buffer_str(words->out, "The sides have no event in common, so only their shares compare.\n");
}

/* ---- Growth ---- */

static void add_cause(const struct pc_words *words, const struct pc_comparison *comparison,
                      struct pc_cause cause) {
    pc_buffer_str(words->out, comparison->by_share ? "the share of " : "");
    add_function(words, cause.function);
    pc_buffer_printf(words->out, "%s grew by ", cause.with_callees ? " with its callees" : "");
    add_amount(words, comparison, cause.growth);
    pc_buffer_str(words->out, comparison->by_share ? "" : " of the base's total");
}

/** A long path loses its outer end, which is the same for most of a program. */
static void add_steps(const struct pc_words *words, const struct pc_comparison *comparison,
                      const struct pc_growth_path *path, struct pc_arena *scratch) {
    const size_t count = path->functions.count;
    struct pc_short_name *names = pc_arena_array(scratch, count, sizeof *names);
    if (!names)
        return;
    for (size_t i = 0; i < count; i++)
        names[i] = name_to_shorten(words->job, &comparison->functions.at[path->functions.at[i]], STEP_COLUMNS,
                                   scratch);
    pc_shorten_names(scratch, PC_NAME_FUNCTION, names, count);
    struct pc_buffer measured = {.arena = scratch};
    size_t first = count;
    for (; first > 0 && pc_ok(words->job->ctx); first--) {
        add_name(&(struct pc_words){.job = words->job, .out = &measured}, names[first - 1].shown);
        pc_buffer_str(&measured, " > ");
        if (measured.size > PATH_BYTES)
            break;
    }
    pc_buffer_str(words->out, first > 0 || path->has_more_callers ? "... > " : "");
    for (size_t i = first; i < count && pc_ok(words->job->ctx); i++) {
        pc_buffer_str(words->out, i > first ? " > " : "");
        add_name(words, names[i].shown);
    }
}

/** Appends a sentence, unless the path would only repeat the function's name. */
static void add_path(const struct pc_words *words, const struct pc_comparison *comparison,
                     struct pc_cause cause) {
    struct pc_arena scratch = {.ctx = words->job->ctx};
    const struct pc_growth_path path = pc_find_growth_path(words->job, comparison, cause, &scratch);
    if (path.functions.count > 1) {
        pc_buffer_printf(words->out, ". %d%% of that growth is on the call path ", (int)round(path.percent));
        add_steps(words, comparison, &path, &scratch);
    }
    pc_arena_release(&scratch);
}

/** Where the cause is as wide as `main`, the function that grew most by itself is the place to start. */
static void add_worst_alone(const struct pc_words *words, const struct pc_comparison *comparison,
                            struct pc_cause cause) {
    const struct pc_growth growth = pc_find_growth(comparison, comparison->by_share);
    if (!cause.with_callees || !growth.self_in || growth.self <= words->job->options->fail_above)
        return;
    pc_buffer_str(words->out, ". By itself, ");
    add_function(words, growth.self_in);
    pc_buffer_str(words->out, " grew most: by ");
    add_amount(words, comparison, growth.self);
}

void pc_describe_growth(const struct pc_words *words, const struct pc_comparison *comparison) {
    const struct pc_cause cause = pc_find_cause(comparison, words->job->options->fail_above);
    if (!cause.function)
        return;
    pc_buffer_str(words->out, "Slower: ");
    add_cause(words, comparison, cause);
    add_path(words, comparison, cause);
    add_worst_alone(words, comparison, cause);
}

/* ---- The gate ---- */

/** For a total that grew although each function's part of that is within noise. */
static void add_likeliest_cause(const struct pc_words *words, const struct pc_comparison *comparison) {
    struct pc_cause cause = {0};
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        const double growth =
            100 * pc_weight_change(comparison, function->self) / comparison->sides[PC_BASE].total.sum;
        if (growth > cause.growth)
            cause = (struct pc_cause){.function = function, .growth = growth};
    }
    if (!cause.function)
        return;
    pc_buffer_str(words->out, ". No one function grew beyond noise; at the most, ");
    add_cause(words, comparison, cause);
    add_path(words, comparison, cause);
}

static void add_failure(const struct pc_words *words, const struct pc_comparison *failed) {
    const double threshold = words->job->options->fail_above;
    const struct pc_growth growth = pc_find_growth(failed, failed->by_share);
    const struct pc_cause cause = pc_find_cause(failed, threshold);
    const bool total_grew = growth.total > threshold, cause_fails = cause.growth > threshold;
    // Shares always move a little. They matter if they would fail too, or explain a good part of the growth.
    const bool all_grew_alike =
        total_grew && pc_worst_growth(pc_find_growth(failed, true)) <= fmin(threshold, growth.total / 4);
    pc_buffer_str(words->out, "in ");
    add_event(words, failed, PC_BASE);
    pc_buffer_str(words->out, ", ");
    if (total_grew) {
        pc_buffer_str(words->out, "the total grew by ");
        add_amount(words, failed, growth.total);
        pc_buffer_str(words->out, cause_fails ? ", and " : "");
    }
    if (cause_fails)
        add_cause(words, failed, cause);
    pc_buffer_str(words->out, ", which is above ");
    add_amount(words, failed, threshold);
    if (cause.function && !cause_fails) {
        pc_buffer_str(words->out, "; ");
        add_cause(words, failed, cause);
    }
    if (cause.function)
        add_path(words, failed, cause);
    else
        add_likeliest_cause(words, failed);
    if (all_grew_alike)
        pc_buffer_str(words->out,
                      ". No function's share grew much beyond noise, so the run may only have been longer; "
                      "--normalize compares shares");
    else
        add_worst_alone(words, failed, cause);
}

static void add_pass(const struct pc_words *words, const pc_comparison_vec *comparisons) {
    const struct pc_comparison *coarsest = &comparisons->at[0];
    double visible = 0;
    for (size_t i = 0; i < comparisons->count; i++) {
        const double own = pc_smallest_visible_growth(&comparisons->at[i]);
        coarsest = own > visible ? &comparisons->at[i] : coarsest;
        visible = fmax(visible, own);
    }
    pc_buffer_printf(words->out, "beyond noise, %s grew by more than ",
                     coarsest->by_share ? "no share" : "nothing");
    add_amount(words, coarsest, words->job->options->fail_above);
    pc_buffer_printf(words->out, "%s. In ", coarsest->by_share ? "" : " of the base's total");
    add_event(words, coarsest, PC_BASE);
    pc_buffer_str(words->out, ", it could have seen a growth of ");
    add_amount(words, coarsest, fmax(ceil(visible * 100) / 100, 0.01));
    pc_buffer_str(words->out, " anywhere, and less in a small function");
    if (pc_knows_how_runs_vary(coarsest) && visible > words->job->options->fail_above)
        pc_buffer_str(words->out, "; more runs, or longer ones, make it finer");
}

void pc_describe_gate(const struct pc_words *words, const pc_comparison_vec *comparisons) {
    const struct pc_comparison *failed = pc_failing_event(comparisons, words->job->options->fail_above);
    if (failed)
        add_failure(words, failed);
    else
        add_pass(words, comparisons);
}
