#include "core/view/diff_table.h"

#include "core/aggregate/noise.h"
#include "core/base/text.h"
#include "core/view/diff_rows.h"
#include "core/view/diff_words.h"
#include "core/view/sheet.h"

#include <math.h>

enum { DEFAULT_ROWS_FOR_PEOPLE = 20 };
/** GitHub refuses a comment of more than 65,536 characters. Names that would fill half of one are shortened.
 */
enum { COMMENT_NAME_BYTES = 32768, COMMENT_WIDTH = 200 };

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    enum pc_sheet_style style;
    const pc_comparison_vec *comparisons;
    struct pc_grouping *grouping; // NULL for functions.
    struct pc_buffer text;
    struct pc_words words; // Into `text`.
};

static struct pc_diff_rows rows_of(struct writer *w, const struct pc_comparison *comparison) {
    const size_t usual = pc_sheet_is_for_people(w->style) ? DEFAULT_ROWS_FOR_PEOPLE : SIZE_MAX;
    return pc_choose_diff_rows(w->job, comparison, w->grouping,
                               w->job->options->rows ? w->job->options->rows : usual, &w->arena);
}

static const struct pc_event_type *event_of(const struct writer *w, const struct pc_comparison *comparison,
                                            int side) {
    return &w->profile->events.at[comparison->sides[side].event];
}

static unsigned decimals_of(const struct pc_comparison *comparison) {
    return pc_knows_how_runs_vary(comparison) ? 2 : 0;
}

/* ---- For people ---- */

/** Writes each line of `text` after `lead`, and empties it. */
static void write_notes(struct writer *w, const char *lead) {
    struct pc_buffer line = {.arena = &w->arena};
    for (struct pc_bytes rest = pc_buffer_view(&w->text); rest.size; line.size = 0) {
        pc_buffer_str(&line, lead);
        pc_buffer_bytes(&line, pc_text_split(&rest, '\n'));
        if (w->words.is_markdown)
            pc_buffer_printf(&w->sink->out, "%s\n\n", pc_buffer_cstr(&line));
        else
            pc_sheet_note(w->job, w->sink, pc_buffer_view(&line));
    }
    w->text.size = 0;
}

static void write_doubts(struct writer *w, const struct pc_comparison *comparison) {
    pc_describe_doubts(&w->words, comparison);
    const bool has_any = w->text.size > 0;
    write_notes(w, w->words.is_markdown ? "> **Warning:** " : "Warning: ");
    if (has_any)
        pc_sheet_gap(w->job, w->sink);
}

static void write_verdict(struct writer *w) {
    if (!*w->job->report->gate_message)
        return;
    pc_describe_gate(&w->words, w->comparisons);
    write_notes(w, w->job->report->gate == PC_GATE_FAILED ? "**The gate fails:** " : "**The gate passes:** ");
}

static void write_heading(struct writer *w, const struct pc_diff_rows *rows) {
    pc_describe_side(&w->words, &rows->comparison, PC_BASE);
    pc_buffer_char(&w->text, '\n');
    pc_describe_side(&w->words, &rows->comparison, PC_CHANGED);
    pc_buffer_str(&w->text, rows->comparison.by_share ? "\nThe base is scaled to the new total." : "");
    const bool has_callees = !w->grouping || pc_groups_are_code(w->grouping->by);
    pc_buffer_str(&w->text, rows->with_callees && has_callees ? "\nWeights include callees." : "");
    pc_buffer_str(&w->text,
                  rows->of_own_runs ? "\nA row is the mean of its own runs; 100% is the mean of all." : "");
    write_notes(w, "");
    pc_sheet_gap(w->job, w->sink);
}

static enum pc_column_kind kind_of_names(const struct writer *w) {
    if (!w->grouping)
        return PC_COLUMN_FUNCTION;
    return pc_groups_are_code(w->grouping->by) ? PC_COLUMN_PATH : PC_COLUMN_NAME;
}

static void declare_columns_for_people(const struct writer *w, struct pc_sheet *sheet) {
    static const struct pc_column columns[] = {
        {.heading = "Change"},
        {.heading = "Base", .drop_order = 2},
        {.heading = "New", .drop_order = 1},
        {.heading = "Points", .drop_order = 3},
        {.heading = "Base%", .drop_order = 5},
        {.heading = "New%", .drop_order = 4},
        {.heading = "", .kind = PC_COLUMN_WORD, .least_width = 1},
    };
    for (size_t i = 0; i < PC_COUNT(columns); i++)
        pc_sheet_column(sheet, columns[i]);
    pc_sheet_column(sheet,
                    (struct pc_column){.heading = w->grouping ? pc_grouping_heading(w->grouping) : "Function",
                                       .kind = kind_of_names(w),
                                       .is_main = true});
}

/** Returns whether any row is marked as noise. */
static bool write_rows_for_people(struct writer *w, const struct pc_diff_rows *rows) {
    const struct pc_comparison *comparison = &rows->comparison;
    const struct pc_unit unit = pc_event_unit(w->profile, comparison->sides[PC_CHANGED].event);
    struct pc_sheet sheet;
    pc_sheet_init(&sheet, w->job, w->sink);
    sheet.mean_decimals = decimals_of(comparison);
    declare_columns_for_people(w, &sheet);
    bool any_noise = false;
    size_t name_bytes = 0;
    for (size_t i = 0; i < rows->count && pc_ok(w->job->ctx); i++) {
        const struct pc_function_change *row = rows->at[i].weights;
        const struct pc_weight *weights = rows->with_callees ? row->with_callees : row->self;
        const bool is_noise = rows->with_callees ? row->with_callees_is_noise : row->self_is_noise;
        struct pc_buffer name = {.arena = &sheet.arena};
        pc_describe_function(w->profile, &row->function, &name);
        pc_sheet_mean(&sheet, rows->at[i].change, unit, true);
        pc_sheet_mean(&sheet, pc_scaled_base(comparison, weights[PC_BASE].sum), unit, false);
        pc_sheet_mean(&sheet, weights[PC_CHANGED].sum, unit, false);
        pc_sheet_percent(&sheet, pc_share_change(comparison, weights), true);
        for (int side = 0; side < PC_SIDES; side++)
            pc_sheet_percent(&sheet, pc_share(comparison, weights, side), false);
        pc_sheet_text(&sheet, pc_bytes_str(is_noise ? "~" : ""));
        pc_sheet_text(&sheet, pc_buffer_view(&name));
        any_noise |= is_noise;
        name_bytes += name.size;
    }
    if (w->style == PC_SHEET_MARKDOWN && !sheet.width && !w->job->options->full_names &&
        name_bytes > COMMENT_NAME_BYTES / w->comparisons->count)
        sheet.width = COMMENT_WIDTH;
    pc_sheet_finish(&sheet);
    return any_noise;
}

static void write_for_people(struct writer *w) {
    const bool verdict_has_the_cause =
        w->words.is_markdown && w->job->report->gate == PC_GATE_FAILED && w->comparisons->count == 1;
    for (size_t i = 0; i < w->comparisons->count && pc_ok(w->job->ctx); i++) {
        const struct pc_comparison *comparison = &w->comparisons->at[i];
        const struct pc_diff_rows rows = rows_of(w, comparison);
        if (i > 0)
            pc_sheet_gap(w->job, w->sink);
        write_doubts(w, comparison);
        if (w->words.is_markdown && i == 0)
            write_verdict(w);
        write_heading(w, &rows);
        if (write_rows_for_people(w, &rows))
            pc_buffer_printf(&w->text, "%s The change is within %s.\n", w->words.is_markdown ? "`~`" : "~",
                             pc_noise_name(comparison));
        if (!verdict_has_the_cause && !w->grouping)
            pc_describe_growth(&w->words, comparison);
        if (w->text.size)
            pc_sheet_gap(w->job, w->sink);
        write_notes(w, "");
    }
}

/* ---- For programs ---- */

static void declare_columns_for_programs(const struct writer *w, struct pc_sheet *sheet) {
    static const char *const keys[] = {"base",
                                       "new",
                                       "change",
                                       "change_is_noise",
                                       "base_share",
                                       "new_share",
                                       "points",
                                       "points_are_noise",
                                       "base_with_callees",
                                       "new_with_callees",
                                       "change_with_callees",
                                       "change_with_callees_is_noise",
                                       "module",
                                       "file"};
    pc_sheet_column(sheet, (struct pc_column){.key = "name", .is_main = true});
    for (size_t i = 0; i < PC_COUNT(keys); i++)
        pc_sheet_column(sheet, (struct pc_column){.key = keys[i]});
    pc_sheet_column(sheet, (struct pc_column){.key = w->style == PC_SHEET_CSV ? "event" : NULL});
    pc_sheet_column(sheet, (struct pc_column){.key = w->style == PC_SHEET_CSV ? "unit" : NULL});
}

static void add_string(const struct writer *w, struct pc_sheet *sheet, uint32_t string) {
    if (string)
        pc_sheet_text(sheet, pc_profile_text(w->profile, string));
    else
        pc_sheet_nothing(sheet);
}

static void add_weights(struct pc_sheet *sheet, const struct pc_comparison *comparison,
                        const struct pc_weight weights[PC_SIDES], bool is_noise) {
    const struct pc_unit bare = {.scale = 1};
    pc_sheet_mean(sheet, pc_scaled_base(comparison, weights[PC_BASE].sum), bare, false);
    pc_sheet_mean(sheet, weights[PC_CHANGED].sum, bare, false);
    pc_sheet_mean(sheet, pc_weight_change(comparison, weights), bare, true);
    pc_sheet_bool(sheet, is_noise);
}

static void add_rows_for_programs(struct writer *w, const struct pc_comparison *of_functions,
                                  struct pc_sheet *sheet) {
    const struct pc_diff_rows rows = rows_of(w, of_functions);
    const struct pc_comparison *comparison = &rows.comparison;
    sheet->mean_decimals = decimals_of(comparison);
    for (size_t i = 0; i < rows.count && pc_ok(w->job->ctx); i++) {
        const struct pc_function_change *row = rows.at[i].weights;
        pc_sheet_text(sheet, rows.at[i].name);
        add_weights(sheet, comparison, row->self, row->self_is_noise);
        for (int side = 0; side < PC_SIDES; side++)
            pc_sheet_percent(sheet, pc_share(comparison, row->self, side), false);
        pc_sheet_percent(sheet, pc_share_change(comparison, row->self), true);
        pc_sheet_bool(sheet, rows.at[i].points_are_noise);
        add_weights(sheet, comparison, row->with_callees, row->with_callees_is_noise);
        add_string(w, sheet, w->profile->modules.at[row->function.module].path);
        add_string(w, sheet, row->function.file);
        add_string(w, sheet, event_of(w, comparison, PC_CHANGED)->name);
        add_string(w, sheet, event_of(w, comparison, PC_CHANGED)->unit);
    }
}

static void write_csv(struct writer *w) {
    struct pc_sheet sheet;
    pc_sheet_init(&sheet, w->job, w->sink);
    declare_columns_for_programs(w, &sheet);
    for (size_t i = 0; i < w->comparisons->count; i++)
        add_rows_for_programs(w, &w->comparisons->at[i], &sheet);
    pc_sheet_finish(&sheet);
}

static void write_json_sides(const struct writer *w, const struct pc_comparison *comparison,
                             struct pc_json *json) {
    for (int side = 0; side < PC_SIDES; side++) {
        const double total = comparison->sides[side].total.sum;
        pc_json_open(json, pc_side_name(side), '{');
        pc_json_bytes(json, "event", pc_profile_text(w->profile, event_of(w, comparison, side)->name));
        pc_json_bytes(json, "unit", pc_profile_text(w->profile, event_of(w, comparison, side)->unit));
        pc_json_fixed(json, "total", total, total == floor(total) ? 0 : decimals_of(comparison));
        pc_json_uint(json, "runs", comparison->sides[side].runs.count);
        pc_json_close(json, '}');
    }
}

static void write_json_doubts(struct writer *w, const struct pc_comparison *comparison,
                              struct pc_json *json) {
    w->text.size = 0;
    pc_describe_doubts(&w->words, comparison);
    pc_json_open(json, "warnings", '[');
    for (struct pc_bytes rest = pc_buffer_view(&w->text); rest.size;)
        pc_json_bytes(json, NULL, pc_text_split(&rest, '\n'));
    pc_json_close(json, ']');
}

static void write_json_cause(struct writer *w, const struct pc_comparison *comparison, struct pc_json *json) {
    const struct pc_cause cause = pc_find_cause(comparison, w->job->options->fail_above);
    if (!cause.function) {
        pc_json_string(json, "cause", NULL);
        return;
    }
    const struct pc_growth_path path = pc_find_growth_path(w->job, comparison, cause, &w->arena);
    pc_json_open(json, "cause", '{');
    pc_json_bytes(json, "name", pc_profile_text(w->profile, cause.function->function.name));
    pc_json_bool(json, "with_callees", cause.with_callees);
    pc_json_fixed(json, "growth", cause.growth, 4);
    pc_json_open(json, "path", '[');
    for (size_t i = 0; i < path.functions.count; i++)
        pc_json_bytes(
            json, NULL,
            pc_profile_text(w->profile, comparison->functions.at[path.functions.at[i]].function.name));
    pc_json_close(json, ']');
    pc_json_fixed(json, "path_percent", path.percent, 4);
    pc_json_close(json, '}');
}

static void write_json(struct writer *w) {
    struct pc_json json = {.out = &w->sink->out};
    pc_json_open(&json, NULL, '{');
    pc_json_fixed(&json, "worst_regression", w->job->report->worst_regression, 4);
    pc_json_open(&json, "events", '[');
    for (size_t i = 0; i < w->comparisons->count; i++) {
        const struct pc_comparison *comparison = &w->comparisons->at[i];
        pc_json_open(&json, NULL, '{');
        write_json_sides(w, comparison, &json);
        pc_json_bool(&json, "normalized", comparison->by_share);
        write_json_doubts(w, comparison, &json);
        write_json_cause(w, comparison, &json);
        struct pc_sheet sheet;
        pc_sheet_init(&sheet, w->job, w->sink);
        sheet.json = &json;
        declare_columns_for_programs(w, &sheet);
        pc_json_open(&json, "functions", '[');
        add_rows_for_programs(w, comparison, &sheet);
        pc_sheet_finish(&sheet);
        pc_json_close(&json, ']');
        pc_json_close(&json, '}');
    }
    pc_json_close(&json, ']');
    pc_json_close(&json, '}');
    pc_json_end_line(&json);
}

void pc_diff_write_table(struct pc_job *job, const pc_comparison_vec *comparisons, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx},
                       .job = job,
                       .profile = job->profile,
                       .sink = sink,
                       .style = pc_sheet_style_of(job, sink),
                       .comparisons = comparisons};
    w.text.arena = &w.arena;
    w.words = (struct pc_words){.job = job, .out = &w.text, .is_markdown = w.style == PC_SHEET_MARKDOWN};
    struct pc_grouping grouping;
    if (pc_group_by_of(job->options->by) != PC_GROUP_BY_FUNCTION) {
        pc_grouping_init(&grouping, job, &w.arena, job->options->by, &job->runs->base_totals);
        w.grouping = &grouping;
    }
    if (pc_ok(job->ctx))
        (w.style == PC_SHEET_JSON ? write_json : w.style == PC_SHEET_CSV ? write_csv : write_for_people)(&w);
    pc_arena_release(&w.arena);
}
