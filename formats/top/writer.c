// The hottest functions of one event, as a table for the terminal.
#include "core/base/text.h"
#include "core/view/display.h"
#include "core/model/format.h"
#include "core/view/viewer.h"

#include <math.h>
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
    double whole; // What shares are of: the sum, with negative values counted as positive.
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
            *cost = (struct cost){.shown = rows->at[i], .last_stack = stack + 1, .self = cost->self, .total = pc_wrapping_add(cost->total, value)};
    }
    struct cost *leaf = &w->costs.at[rows->at[rows->count - 1]];
    leaf->self = pc_wrapping_add(leaf->self, value);
}

static void add_up(struct writer *w) {
    int64_t *by_stack = pc_arena_array(&w->arena, w->profile->stacks.count, sizeof *by_stack);
    if (!by_stack)
        return;
    for (size_t i = 0; i < w->profile->totals.count; i++) {
        const struct pc_total *total = &w->profile->totals.at[i];
        by_stack[total->stack] = pc_wrapping_add(by_stack[total->stack], total->period);
        w->samples = pc_wrapping_add(w->samples, total->count);
        w->sum = pc_wrapping_add(w->sum, total->period);
        w->whole += fabs((double)total->period);
    }
    pc_u32_vec rows = {0};
    for (uint32_t stack = 0; stack < w->profile->stacks.count; stack++) {
        if (stack % 4096 == 0 && !pc_poll(w->job->ctx))
            return;
        if (by_stack[stack])
            add_stack(w, stack, by_stack[stack], &rows);
    }
}

static uint64_t magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static int compare_costs(const void *left, const void *right) {
    const struct cost *a = left, *b = right;
    if (magnitude(a->self) != magnitude(b->self))
        return magnitude(a->self) > magnitude(b->self) ? -1 : 1;
    if (magnitude(a->total) != magnitude(b->total))
        return magnitude(a->total) > magnitude(b->total) ? -1 : 1;
    return (a->shown > b->shown) - (a->shown < b->shown);
}

/* ---- Cells ---- */

static void format_value(struct writer *w, int64_t value) {
    if (pc_event_in_nanoseconds(w->profile, w->profile->main_event)) {
        pc_buffer_fixed(&w->cell, (double)value / 1e6, 3);
        pc_buffer_str(&w->cell, " ms");
    } else {
        pc_buffer_int(&w->cell, value);
    }
}

static void format_name(struct writer *w, const struct cost *cost) {
    pc_text_printable(&w->cell, pc_profile_text(w->profile, w->display.rows.at[cost->shown].name));
}

/** Empties the cell, and returns how many characters it had. */
static size_t take_width(struct writer *w) {
    size_t width = 0;
    for (size_t i = 0; i < w->cell.size; i++)
        width += (w->cell.data[i] & 0xc0) != 0x80;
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
    pc_buffer_fixed(&w->cell, 100 * (double)value / w->whole, 2);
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
    format_value(w, w->sum);
    pc_buffer_printf(w->out, ": %s", pc_buffer_cstr(&w->cell));
    w->cell.size = 0;
    if (event->counted) {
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
        put_names(w, pc_module_name(w->profile, w->display.rows.at[costs[i].shown].module));
    }
}

static void write_top(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .out = &sink->out};
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    w.cell.arena = &w.arena;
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
