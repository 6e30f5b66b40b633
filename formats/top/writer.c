// The hottest functions of one event, as a table for the terminal.
//
// A function's self weight is that of the samples in which it was running, and its total that of the samples
// which have it anywhere in their stack. Samples are first summed by stack, so each stack is walked once.
#include "core/base/text.h"
#include "core/model/format.h"
#include "core/view/display.h"
#include "core/view/viewer.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_ROWS = 30, SHARE_WIDTH = 8, MODULE_COLUMN_LIMIT = 60 };

struct cost {
    uint32_t shown;
    uint32_t last_stack; // So that a recursive function counts once in a stack.
    int64_t self, total;
};

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_buffer *out;
    struct pc_display display;
    PC_VEC(struct cost) costs; // By row of the display, until they are sorted.
    int64_t samples, sum;
    // What shares are of, as in pprof: the sum without signs, or for a difference that of its base.
    int64_t whole;
    bool is_difference;
    struct pc_unit unit;
    struct pc_buffer cell;
    size_t value_width, name_width;
};

/* ---- Adding up ---- */

static void add_stack(struct writer *w, uint32_t stack, int64_t value, pc_u32_vec *rows) {
    pc_display_stack(&w->display, stack, rows);
    if (!stack)
        pc_display_add_frame(&w->display, pc_viewer_no_stack_frame(w->job), rows);
    if (rows->count == 0 || !PC_VEC_RESIZE(&w->arena, &w->costs, w->display.rows.count))
        return;
    for (size_t i = 0; i < rows->count; i++) {
        struct cost *cost = &w->costs.at[rows->at[i]];
        if (cost->last_stack != stack + 1)
            *cost = (struct cost){.shown = rows->at[i],
                                  .last_stack = stack + 1,
                                  .self = cost->self,
                                  .total = cost->total + value};
    }
    struct cost *leaf = &w->costs.at[rows->at[rows->count - 1]];
    leaf->self += value;
}

static void add_up(struct writer *w) {
    int64_t *by_stack = pc_arena_array(&w->arena, w->profile->stacks.count, sizeof *by_stack);
    const bool *is_base = pc_find_base_labels(w->profile, &w->arena);
    if (!by_stack)
        return;
    int64_t base = 0;
    for (size_t i = 0; i < w->profile->totals.count; i++) {
        const struct pc_total *total = &w->profile->totals.at[i];
        by_stack[total->stack] += total->period;
        w->samples += total->count;
        w->sum += total->period;
        w->whole += imaxabs(total->period);
        base += is_base && is_base[total->labels] ? imaxabs(total->period) : 0;
    }
    w->is_difference = base > 0;
    w->whole = w->is_difference ? base : w->whole;
    pc_u32_vec rows = {0};
    for (uint32_t stack = 0; stack < w->profile->stacks.count; stack++) {
        if (stack % 4096 == 0 && !pc_poll(w->job->ctx))
            return;
        if (by_stack[stack])
            add_stack(w, stack, by_stack[stack], &rows);
    }
}

static int compare_costs(const void *left, const void *right) {
    const struct cost *a = left, *b = right;
    if (imaxabs(a->self) != imaxabs(b->self))
        return imaxabs(a->self) > imaxabs(b->self) ? -1 : 1;
    if (imaxabs(a->total) != imaxabs(b->total))
        return imaxabs(a->total) > imaxabs(b->total) ? -1 : 1;
    return (a->shown > b->shown) - (a->shown < b->shown);
}

/* ---- Cells ---- */

static void format_value(struct writer *w, int64_t value) {
    if (w->unit.dimension == PC_UNIT_TIME) {
        pc_buffer_fixed(&w->cell, pc_viewer_milliseconds(w->job, value, w->unit), 3);
        pc_buffer_str(&w->cell, " ms");
    } else {
        pc_buffer_int(&w->cell, value);
    }
}

static void format_name(struct writer *w, const struct cost *cost) {
    pc_text_printable(&w->cell, pc_profile_text(w->profile, w->display.rows.at[cost->shown].label));
}

/** Empties the cell, and returns how many columns it took. */
static size_t take_width(struct writer *w) {
    size_t width = pc_text_width(pc_buffer_view(&w->cell));
    w->cell.size = 0;
    return width;
}

static void put_right(struct writer *w, size_t width) {
    pc_buffer_fill(w->out, ' ', width - PC_MIN(width, w->cell.size));
    pc_buffer_str(w->out, pc_buffer_cstr(&w->cell));
    pc_buffer_str(w->out, "  ");
    w->cell.size = 0;
}

/** Ends the line with the cell and the module, if there is one. */
static void put_names(struct writer *w, struct pc_bytes module) {
    pc_buffer_str(w->out, pc_buffer_cstr(&w->cell));
    size_t width = take_width(w);
    if (module.size) {
        pc_buffer_fill(w->out, ' ', w->name_width - PC_MIN(w->name_width, width) + 2);
        pc_text_printable(w->out, module);
    }
    pc_buffer_char(w->out, '\n');
}

static void put_value(struct writer *w, int64_t value) {
    pc_buffer_fixed(&w->cell, 100 * (double)value / (double)w->whole, 2);
    pc_buffer_char(&w->cell, '%');
    put_right(w, SHARE_WIDTH);
    format_value(w, value);
    put_right(w, w->value_width);
}

/* ---- The table ---- */

static void measure(struct writer *w, const struct cost *cost) {
    const int64_t values[] = {cost->self, cost->total};
    for (size_t i = 0; i < PC_COUNT(values); i++) {
        format_value(w, values[i]);
        size_t width = take_width(w);
        w->value_width = PC_MAX(w->value_width, width);
    }
    format_name(w, cost);
    size_t width = take_width(w);
    if (width <= MODULE_COLUMN_LIMIT) // A longer name is whole, and pushes only its own module aside.
        w->name_width = PC_MAX(w->name_width, width);
}

static void write_summary(struct writer *w, size_t shown, size_t functions) {
    const struct pc_event_type *event = &w->profile->events.at[w->profile->main_event];
    pc_text_printable(w->out, pc_profile_text(w->profile, event->name));
    pc_buffer_str(&w->cell, w->is_difference && w->sum >= 0 ? "+" : "");
    format_value(w, w->sum);
    if (w->is_difference) {
        pc_buffer_str(&w->cell, " against a base of ");
        format_value(w, w->whole);
    }
    struct pc_bytes unit = pc_profile_text(w->profile, event->unit);
    if (w->unit.dimension != PC_UNIT_TIME && unit.size && !pc_bytes_is(unit, "count")) {
        pc_buffer_char(&w->cell, ' ');
        pc_text_printable(&w->cell, unit);
    }
    pc_buffer_printf(w->out, ": %s", pc_buffer_cstr(&w->cell));
    w->cell.size = 0;
    if (event->counted && !w->is_difference) {
        pc_buffer_str(w->out, " in ");
        pc_buffer_int(w->out, w->samples);
        pc_buffer_str(w->out, w->samples == 1 ? " sample" : " samples");
    }
    if (shown < functions)
        pc_buffer_printf(w->out, "; the hottest %zu of %zu functions", shown, functions);
    pc_buffer_str(w->out, "\n\n");
}

static void write_heading(struct writer *w) {
    static const char *const headings[] = {"Self%", "Self", "Total%", "Total"};
    for (size_t i = 0; i < PC_COUNT(headings); i++) {
        pc_buffer_str(&w->cell, headings[i]);
        put_right(w, i % 2 ? w->value_width : SHARE_WIDTH);
    }
    pc_buffer_str(&w->cell, "Function");
    put_names(w, pc_bytes_str(w->profile->modules.count > 1 ? "Module" : ""));
}

static void write_table(struct writer *w, struct pc_sink *sink) {
    struct cost *costs = w->costs.at + 1;
    size_t functions = w->costs.count - 1;
    qsort(costs, functions, sizeof *costs, compare_costs);
    size_t shown = PC_MIN(functions, w->job->options->rows ? w->job->options->rows : DEFAULT_ROWS);

    w->value_width = strlen("Total");
    w->name_width = strlen("Function");
    for (size_t i = 0; i < shown; i++)
        measure(w, &costs[i]);
    write_summary(w, shown, functions);
    write_heading(w);
    for (size_t i = 0; i < shown && pc_sink_step(sink); i++) {
        put_value(w, costs[i].self);
        put_value(w, costs[i].total);
        format_name(w, &costs[i]);
        put_names(w, pc_identity_module_label(w->profile, &w->display.rows.at[costs[i].shown]));
    }
}

static void write_top(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .out = &sink->out};
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    w.cell.arena = &w.arena;
    w.unit = pc_event_unit(w.profile, w.profile->main_event);
    add_up(&w);
    if (w.costs.count == 0)
        pc_buffer_str(w.out, job->profile->totals.count ? "All values are zero.\n" : "No samples.\n");
    else if (pc_ok(job->ctx))
        write_table(&w, sink);
    pc_arena_release(&w.arena);
}

const struct pc_format pc_format_top = {
    .info = {.name = "top",
             .summary = "a table of the hottest functions",
             .extensions = (const char *const[]){".top.txt", ".txt", NULL},
             .writable = true,
             .for_terminal = true},
    .write = write_top,
    .needs.one_event = true,
};
