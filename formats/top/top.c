// Where the time goes, as a table: the hottest functions, their callers and callees, the call tree, or
// source.
//
// The numbers come from core/aggregate/top.h, and core/view/sheet.h spells them as text, Markdown, CSV or
// JSON.
#include "core/aggregate/top_calls.h"
#include "core/aggregate/top_lines.h"
#include "core/model/format.h"
#include "core/transform/lists.h"
#include "core/view/top_tree.h"
#include "core/view/viewer.h"
#include "formats/top/listing.h"
#include "formats/top/request.h"
#include "formats/top/rows.h"

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_sink *sink;
    enum pc_top_kind kind;
    enum pc_sheet_style style;
    uint32_t no_stack_frame;
    struct pc_grouping grouping;
    struct pc_grouping functions; // Only for a tree whose roots are threads or the like.
    struct pc_source_files files;
};

/** Says so, if there is nothing to show. Programs get a table without rows. */
static bool tell_if_empty(struct writer *w, const struct pc_top *top) {
    if (top->rows.count || top->left_out || !pc_sheet_is_for_people(w->style))
        return false;
    const bool has_pattern = w->kind == PC_TOP_CALLS || w->kind == PC_TOP_SOURCE;
    const char *why = has_pattern ? "No function matches." : "All values are zero.";
    pc_sheet_note(w->job, w->sink, pc_bytes_str(w->job->profile->totals.count ? why : "No samples."));
    return true;
}

static void write_page(struct writer *w, const struct pc_top_event *events, size_t count,
                       struct pc_json *json) {
    const struct pc_options *options = w->job->options;
    struct pc_arena arena = {.ctx = w->job->ctx};
    struct pc_top_page page = {.top = {.job = w->job,
                                       .arena = &arena,
                                       .grouping = &w->grouping,
                                       .events = events,
                                       .event_count = count,
                                       .query = pc_top_query_of(options, w->style),
                                       .no_stack_frame = w->no_stack_frame},
                               .sink = w->sink,
                               .style = w->style,
                               .json = json,
                               .text = {.arena = &arena}};
    struct pc_grouping *functions = w->functions.state ? &w->functions : &w->grouping;
    if (w->kind == PC_TOP_CALLS)
        pc_top_calls(&page.top, options->callers, options->callees);
    else if (w->kind == PC_TOP_TREE)
        pc_top_tree(&page.top, functions);
    else if (w->kind == PC_TOP_SOURCE)
        pc_top_lines(&page.top, options->source);
    else
        pc_top_hottest(&page.top);

    if (pc_ok(w->job->ctx) && !tell_if_empty(w, &page.top)) {
        if (w->kind == PC_TOP_CALLS)
            pc_top_write_calls(&page);
        else if (w->kind == PC_TOP_TREE)
            pc_top_write_tree(&page, functions);
        else if (w->kind == PC_TOP_SOURCE)
            pc_top_write_listing(&page, &w->files);
        else
            pc_top_write_hottest(&page);
    }
    pc_arena_release(&arena);
}

static void write_json(struct writer *w, const pc_top_events *events) {
    const struct pc_profile *profile = w->job->profile;
    struct pc_json json = {.out = &w->sink->out};
    pc_json_open(&json, NULL, '{');
    pc_json_open(&json, "events", '[');
    for (size_t i = 0; i < events->count && pc_ok(w->job->ctx); i++) {
        const struct pc_top_event *event = &events->at[i];
        const struct pc_event_type *type = &profile->events.at[event->event];
        pc_json_open(&json, NULL, '{');
        pc_json_bytes(&json, "event", pc_profile_text(profile, type->name));
        pc_json_bytes(&json, "unit", pc_profile_text(profile, type->unit));
        pc_json_int(&json, "total", event->sum);
        if (event->is_difference)
            pc_json_int(&json, "base_total", event->whole);
        else if (type->counted)
            pc_json_int(&json, "samples", event->samples);
        write_page(w, event, 1, &json);
        pc_json_close(&json, '}');
    }
    pc_json_close(&json, ']');
    pc_json_close(&json, '}');
    pc_json_end_line(&json);
}

static void write_top(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx},
                       .job = job,
                       .sink = sink,
                       .kind = pc_top_kind_of(job->options),
                       .style = pc_sheet_style_of(job, sink),
                       .no_stack_frame = pc_viewer_no_stack_frame(job)};
    w.files = (struct pc_source_files){.job = job, .arena = &w.arena};
    pc_grouping_init(&w.grouping, job, &w.arena, w.kind == PC_TOP_SOURCE ? NULL : job->options->by, NULL);
    if (w.kind == PC_TOP_TREE && !pc_groups_are_code(w.grouping.by))
        pc_grouping_init(&w.functions, job, &w.arena, NULL, NULL);
    pc_top_events events = {0};
    pc_find_top_events(job, &w.arena, &events);
    if (pc_ok(job->ctx) && w.style == PC_SHEET_JSON)
        write_json(&w, &events);
    else if (pc_ok(job->ctx))
        write_page(&w, events.at, events.count, NULL);
    pc_arena_release(&w.arena);
}

static void prepare(struct pc_job *job, struct pc_needs *needs) {
    const struct pc_options *options = job->options;
    pc_top_check_options(job);
    needs->one_event = pc_list_length(options->events) < 2;
    needs->digests = options->by && strcmp(options->by, "id") == 0;
}

const struct pc_format pc_format_top = {
    .info = {.name = "top",
             .summary = "a table of the hottest functions",
             .extensions = (const char *const[]){".top.txt", ".txt", ".csv", ".md", NULL},
             .writable = true,
             .for_terminal = true},
    .write = write_top,
    .prepare = prepare,
    .needs.one_event = true,
};
