#include "formats/top/page.h"

#include "core/base/text.h"

enum { SHARE_WIDTH = 8, WEIGHT_WIDTH = 5 };

static const struct pc_event_type *type_of(const struct pc_top *top, size_t event) {
    return &top->job->profile->events.at[top->events[event].event];
}

static struct pc_unit unit_of(const struct pc_top *top, size_t event) {
    return pc_event_unit(top->job->profile, top->events[event].event);
}

/* ---- Notes ---- */

void pc_top_write_note(struct pc_top_page *page) {
    pc_sheet_note(page->top.job, page->sink, pc_buffer_view(&page->text));
    page->text.size = 0;
}

static void describe_event(const struct pc_top *top, size_t index, struct pc_buffer *out) {
    const struct pc_top_event *event = &top->events[index];
    const struct pc_event_type *type = type_of(top, index);
    const struct pc_unit unit = unit_of(top, index);
    pc_buffer_bytes(out, pc_profile_text(top->job->profile, type->name));
    pc_buffer_str(out, event->is_difference && event->sum >= 0 ? ": +" : ": ");
    pc_format_weight(top->job, out, event->sum, unit);
    if (event->is_difference) {
        pc_buffer_str(out, " against a base of ");
        pc_format_weight(top->job, out, event->whole, unit);
    }
    const struct pc_bytes unit_name = pc_profile_text(top->job->profile, type->unit);
    if (unit.dimension != PC_UNIT_TIME && unit_name.size && !pc_bytes_is(unit_name, "count")) {
        pc_buffer_char(out, ' ');
        pc_buffer_bytes(out, unit_name);
    }
    if (type->counted && !event->is_difference) {
        pc_buffer_str(out, " in ");
        pc_buffer_int(out, event->samples);
        pc_buffer_str(out, event->samples == 1 ? " sample" : " samples");
    }
}

void pc_top_write_summary(struct pc_top_page *page) {
    struct pc_buffer line = {.arena = page->top.arena};
    for (size_t event = 0; event < page->top.event_count; event++, line.size = 0) {
        describe_event(&page->top, event, &line);
        if (event + 1 == page->top.event_count && page->text.size) {
            pc_buffer_str(&line, "; ");
            pc_buffer_bytes(&line, pc_buffer_view(&page->text));
        }
        pc_sheet_note(page->top.job, page->sink, pc_buffer_view(&line));
    }
    page->text.size = 0;
    pc_sheet_gap(page->top.job, page->sink);
}

/* ---- Weights ---- */

/** Where events stand side by side in CSV, each column says which it is of: "self:cpu-clock". */
static const char *key_of(const struct pc_top *top, size_t event, const char *key) {
    return top->event_count == 1
               ? key
               : pc_arena_printf(top->arena, "%s:%s", key,
                                 pc_profile_cstr(top->job->profile, type_of(top, event)->name));
}

static void add_columns(struct pc_top_page *page, struct pc_sheet *sheet, size_t event, bool has_callees) {
    const struct pc_top *top = &page->top;
    const char *group =
        top->event_count > 1 ? pc_profile_cstr(top->job->profile, type_of(top, event)->name) : NULL;
    for (int is_total = 0; is_total < 2; is_total++) {
        const bool decides = !has_callees || is_total == top->query.by_total;
        const bool is_shown = has_callees || is_total;
        pc_sheet_column(sheet, (struct pc_column){.heading = !is_shown  ? NULL
                                                             : is_total ? "Total%"
                                                                        : "Self%",
                                                  .group = group,
                                                  .drop_order = decides ? 0 : PC_DROP_OTHER_SHARE,
                                                  .least_width = SHARE_WIDTH});
        pc_sheet_column(sheet,
                        (struct pc_column){.heading = !is_shown  ? NULL
                                                      : is_total ? "Total"
                                                                 : "Self",
                                           .key = key_of(top, event, is_total ? "total" : "self"),
                                           .group = group,
                                           .drop_order = decides ? PC_DROP_WEIGHT : PC_DROP_OTHER_WEIGHT,
                                           .least_width = WEIGHT_WIDTH});
    }
    pc_sheet_column(sheet, (struct pc_column){.key = key_of(top, event, "self_percent")});
    pc_sheet_column(sheet, (struct pc_column){.key = key_of(top, event, "total_percent")});
    const bool is_csv = page->style == PC_SHEET_CSV; // The other styles have these above the rows.
    pc_sheet_column(sheet, (struct pc_column){.key = is_csv && !group ? "event" : NULL});
    pc_sheet_column(sheet, (struct pc_column){.key = is_csv ? key_of(top, event, "unit") : NULL});
}

void pc_top_begin_sheet(struct pc_top_page *page, struct pc_sheet *sheet, const char *key, bool has_callees) {
    pc_sheet_init(sheet, page->top.job, page->sink);
    sheet->json = page->json;
    if (page->json)
        pc_json_open(page->json, key, '[');
    for (size_t event = 0; event < page->top.event_count; event++)
        add_columns(page, sheet, event, has_callees);
}

void pc_top_add_weights(struct pc_top_page *page, struct pc_sheet *sheet, size_t row) {
    const struct pc_top *top = &page->top;
    for (size_t event = 0; event < top->event_count; event++) {
        const struct pc_cost cost = row == SIZE_MAX ? (struct pc_cost){0} : pc_top_cost(top, row, event);
        const int64_t weights[] = {cost.self, cost.total};
        for (size_t i = 0; i < PC_COUNT(weights); i++) {
            if (row == SIZE_MAX && pc_sheet_is_for_people(page->style)) {
                pc_sheet_nothing(sheet);
                pc_sheet_nothing(sheet);
                continue;
            }
            pc_sheet_percent(sheet, pc_top_share(&top->events[event], weights[i]), false);
            pc_sheet_weight(sheet, weights[i], unit_of(top, event));
        }
        for (size_t i = 0; i < PC_COUNT(weights); i++)
            pc_sheet_percent(sheet, pc_top_share(&top->events[event], weights[i]), false);
        pc_top_add_string(page, sheet, type_of(top, event)->name);
        pc_top_add_string(page, sheet, type_of(top, event)->unit);
    }
}

void pc_top_end_sheet(struct pc_top_page *page, struct pc_sheet *sheet) {
    pc_sheet_finish(sheet);
    if (page->json)
        pc_json_close(page->json, ']');
}

void pc_top_add_string(const struct pc_top_page *page, struct pc_sheet *sheet, uint32_t string) {
    if (string)
        pc_sheet_text(sheet, pc_profile_text(page->top.job->profile, string));
    else
        pc_sheet_nothing(sheet);
}

void pc_top_add_number(struct pc_sheet *sheet, int64_t number, int64_t none) {
    if (number != none)
        pc_sheet_integer(sheet, number);
    else
        pc_sheet_nothing(sheet);
}
