#include "core/aggregate/diff.h"

#include "core/aggregate/gate.h"
#include "core/aggregate/inlining.h"
#include "core/base/text.h"
#include "core/io/json.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_TEXT_ROWS = 20, SUM_WIDTH = 15, SHARE_WIDTH = 9 };

struct row {
    const struct pc_function_change *function;
    struct pc_bytes name;
    double base, change; // If the table is normalised, with the base scaled to the new total.
    bool noise;
};

struct table {
    const struct pc_profile *profile;
    const struct pc_comparison *comparison;
    struct row *rows;
    size_t count;
};

/* ---- Choosing the rows ---- */

/** The greater first, and by name and then by first sample among equals. */
static int order(double left, double right, const struct row *a, const struct row *b) {
    if (left != right)
        return left > right ? -1 : 1;
    int by_bytes = memcmp(a->name.data, b->name.data, PC_MIN(a->name.size, b->name.size));
    if (by_bytes || a->name.size != b->name.size)
        return by_bytes ? by_bytes : a->name.size > b->name.size ? 1 : -1;
    return (a->function > b->function) - (a->function < b->function);
}

static int by_size_of_change(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    return order(fabs(a->change), fabs(b->change), a, b);
}

static int by_change(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    return order(a->change, b->change, a, b);
}

static double scaled_base(const struct pc_comparison *comparison, double base) {
    const struct pc_comparison_side *sides = comparison->sides;
    return comparison->by_share ? base * sides[PC_CHANGED].total.sum / sides[PC_BASE].total.sum : base;
}

static struct row row_of(const struct table *table, const struct pc_function_change *function) {
    const struct pc_comparison *comparison = table->comparison;
    double base = scaled_base(comparison, function->self[PC_BASE].sum);
    return (struct row){
        .function = function,
        .name = pc_profile_text(table->profile, function->function.name),
        .base = base,
        .change = function->self[PC_CHANGED].sum - base,
        .noise = comparison->by_share ? pc_share_change_is_noise(comparison, function->self)
                                      : pc_sum_change_is_noise(function->self, comparison->sigmas),
    };
}

/** The `limit` greatest changes in self weight, from the greatest gain to the greatest loss. */
static struct table table_of(const struct pc_job *job, struct pc_arena *arena,
                             const struct pc_comparison *comparison, size_t limit) {
    struct table table = {
        .profile = job->profile,
        .comparison = comparison,
        .rows = pc_arena_array(arena, comparison->functions.count, sizeof(struct row)),
    };
    if (!table.rows)
        return table;
    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct pc_function_change *function = &comparison->functions.at[i];
        if (function->self[PC_BASE].variance > 0 || function->self[PC_CHANGED].variance > 0)
            table.rows[table.count++] = row_of(&table, function);
    }
    qsort(table.rows, table.count, sizeof *table.rows, by_size_of_change);
    table.count = PC_MIN(table.count, limit);
    qsort(table.rows, table.count, sizeof *table.rows, by_change);
    return table;
}

static const struct pc_event_type *event_of(const struct table *table, int side) {
    return &table->profile->events.at[table->comparison->sides[side].event];
}

/* ---- Text ---- */

static void add_signed(struct pc_buffer *out, double value, unsigned decimals) {
    pc_buffer_char(out, value < 0 ? '-' : '+');
    pc_buffer_fixed(out, fabs(value), decimals);
}

/** Moves what was appended since `start` to the right of a column. */
static void align(struct pc_buffer *out, size_t start, size_t width) {
    size_t size = out->size - start, padding = size < width ? width - size : 1;
    if (!pc_buffer_reserve(out, padding))
        return;
    memmove(out->data + start + padding, out->data + start, size);
    memset(out->data + start, ' ', padding);
    out->size += padding;
}

static void add_cell(struct pc_buffer *out, double value, bool is_change, bool is_share) {
    size_t start = out->size;
    (is_change ? add_signed : pc_buffer_fixed)(out, value, is_share ? 2 : 0);
    pc_buffer_str(out, is_share && !is_change ? "%" : "");
    align(out, start, is_share ? SHARE_WIDTH : SUM_WIDTH);
}

static void write_heading(const struct table *table, struct pc_buffer *out) {
    const struct pc_comparison_side *sides = table->comparison->sides;
    for (int side = 0; side < PC_SIDES; side++) {
        pc_buffer_str(out, side == PC_BASE ? "Base: " : "New:  ");
        pc_buffer_fixed(out, sides[side].total.sum, 0);
        pc_buffer_char(out, ' ');
        pc_text_printable(out, pc_profile_text(table->profile, event_of(table, side)->name));
        struct pc_bytes unit = pc_profile_text(table->profile, event_of(table, side)->unit);
        if (unit.size && !pc_bytes_is(unit, "count")) {
            pc_buffer_char(out, ' ');
            pc_text_printable(out, pc_bytes_is(unit, "nanoseconds") ? pc_bytes_str("ns") : unit);
        }
        if (side == PC_CHANGED && table->comparison->has_like_events) {
            pc_buffer_str(out, " (");
            add_signed(out, 100 * (sides[PC_CHANGED].total.sum / sides[PC_BASE].total.sum - 1), 2);
            pc_buffer_str(out, "%)");
        }
        pc_buffer_char(out, '\n');
    }
    if (table->comparison->by_share)
        pc_buffer_str(out, "The base is scaled to the new total.\n");
    pc_buffer_printf(out, "\n%*s%*s%*s%*s%*s%*s    %s\n", SUM_WIDTH, "Change", SUM_WIDTH, "Base", SUM_WIDTH,
                     "New", SHARE_WIDTH, "Points", SHARE_WIDTH, "Base%", SHARE_WIDTH, "New%", "Function");
}

static void write_text(const struct table *table, struct pc_sink *sink) {
    struct pc_buffer *out = &sink->out;
    bool any_noise = false;
    write_heading(table, out);
    for (size_t i = 0; i < table->count && pc_sink_step(sink); i++) {
        const struct row *row = &table->rows[i];
        add_cell(out, row->change, true, false);
        add_cell(out, row->base, false, false);
        add_cell(out, row->function->self[PC_CHANGED].sum, false, false);
        add_cell(out, pc_share_change(table->comparison, row->function->self), true, true);
        for (int side = 0; side < PC_SIDES; side++)
            add_cell(out, pc_share(table->comparison, row->function->self, side), false, true);
        pc_buffer_str(out, row->noise ? "  ~ " : "    ");
        pc_describe_function(table->profile, &row->function->function, out);
        pc_buffer_char(out, '\n');
        any_noise |= row->noise;
    }
    if (any_noise)
        pc_buffer_str(out, "\n~ The change is within sampling noise.\n");
}

/* ---- JSON ---- */

static void write_json_path(const struct table *table, const char *key, uint32_t path, struct pc_json *json) {
    if (path)
        pc_json_bytes(json, key, pc_profile_text(table->profile, path));
    else
        pc_json_string(json, key, NULL);
}

static void write_json_row(const struct table *table, const struct row *row, struct pc_json *json) {
    const struct pc_comparison *comparison = table->comparison;
    pc_json_open(json, NULL, '{');
    pc_json_bytes(json, "name", row->name);
    pc_json_fixed(json, "base", row->base, 0);
    pc_json_fixed(json, "new", row->function->self[PC_CHANGED].sum, 0);
    pc_json_fixed(json, "change", row->change, 0);
    pc_json_bool(json, "change_is_noise", row->noise);
    pc_json_fixed(json, "base_share", pc_share(comparison, row->function->self, PC_BASE), 4);
    pc_json_fixed(json, "new_share", pc_share(comparison, row->function->self, PC_CHANGED), 4);
    pc_json_fixed(json, "points", pc_share_change(comparison, row->function->self), 4);
    pc_json_bool(json, "points_are_noise", pc_share_change_is_noise(comparison, row->function->self));
    pc_json_fixed(json, "base_with_callees",
                  scaled_base(comparison, row->function->with_callees[PC_BASE].sum), 0);
    pc_json_fixed(json, "new_with_callees", row->function->with_callees[PC_CHANGED].sum, 0);
    const struct pc_identity *function = &row->function->function;
    write_json_path(table, "module", table->profile->modules.at[function->module].path, json);
    write_json_path(table, "file", function->file, json);
    pc_json_close(json, '}');
}

static void write_json(const struct table *table, struct pc_json *json, struct pc_sink *sink) {
    pc_json_open(json, NULL, '{');
    for (int side = 0; side < PC_SIDES; side++) {
        pc_json_open(json, side == PC_BASE ? "base" : "new", '{');
        pc_json_bytes(json, "event", pc_profile_text(table->profile, event_of(table, side)->name));
        pc_json_bytes(json, "unit", pc_profile_text(table->profile, event_of(table, side)->unit));
        pc_json_fixed(json, "total", table->comparison->sides[side].total.sum, 0);
        pc_json_close(json, '}');
    }
    pc_json_bool(json, "normalized", table->comparison->by_share);
    pc_json_open(json, "functions", '[');
    for (size_t i = 0; i < table->count && pc_sink_step(sink); i++)
        write_json_row(table, &table->rows[i], json);
    pc_json_close(json, ']');
    pc_json_close(json, '}');
}

/* ---- All events ---- */

static void write_all_json(const struct pc_job *job, struct pc_arena *arena,
                           const pc_comparison_vec *comparisons, struct pc_sink *sink) {
    struct pc_json json = {.out = &sink->out};
    pc_json_open(&json, NULL, '{');
    pc_json_fixed(&json, "worst_regression", pc_worst_regression(comparisons), 4);
    pc_json_open(&json, "events", '[');
    for (size_t i = 0; i < comparisons->count; i++) {
        struct table table =
            table_of(job, arena, &comparisons->at[i], job->options->rows ? job->options->rows : SIZE_MAX);
        write_json(&table, &json, sink);
    }
    pc_json_close(&json, ']');
    pc_json_close(&json, '}');
    pc_json_end_line(&json);
}

static void write_all_text(const struct pc_job *job, struct pc_arena *arena,
                           const pc_comparison_vec *comparisons, struct pc_sink *sink) {
    for (size_t i = 0; i < comparisons->count; i++) {
        struct table table = table_of(job, arena, &comparisons->at[i],
                                      job->options->rows ? job->options->rows : DEFAULT_TEXT_ROWS);
        pc_buffer_str(&sink->out, i ? "\n" : "");
        write_text(&table, sink);
    }
}

void pc_diff_write_table(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    struct pc_arena arena = {.ctx = job->ctx};
    pc_comparison_vec comparisons = {0};
    pc_compare(job, base_totals, false, &arena, &comparisons);
    if (pc_ok(job->ctx))
        (job->options->json ? write_all_json : write_all_text)(job, &arena, &comparisons, sink);
    pc_arena_release(&arena);
}

/** A profile that was saved from a damaged recording lacks samples as that did, so it damages a gate alike.
 */
static void report_if_salvaged(struct pc_job *job, const struct pc_input_info *input) {
    static const char text[] = "it was salvaged from a damaged recording, so samples may be missing";
    if (!input->salvaged)
        return;
    if (job->options->has_fail_above) {
        job->report->input_name = input->name;
        pc_report_damage(job->report, job->ctx, PC_NO_OFFSET, text);
        job->report->input_name = NULL;
    } else {
        pc_report_note(job->report, PC_NOTE_WARNING, 0, "%s: %s", input->name, text);
    }
}

void pc_diff_judge(struct pc_job *job, size_t base_totals) {
    struct pc_arena arena = {.ctx = job->ctx};
    pc_comparison_vec comparisons = {0};
    for (size_t i = 0; i < job->profile->inputs.count; i++)
        report_if_salvaged(job, &job->profile->inputs.at[i]);
    pc_align_inlined_calls(job, base_totals);
    pc_compare(job, base_totals, true, &arena, &comparisons);
    if (pc_ok(job->ctx))
        job->report->worst_regression = pc_worst_regression(&comparisons);
    if (pc_ok(job->ctx) && job->options->has_fail_above)
        pc_gate_judge(job, &comparisons, &arena);
    pc_arena_release(&arena);
}
