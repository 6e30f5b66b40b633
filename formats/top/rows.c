#include "formats/top/rows.h"

#include "core/view/display.h"

/** Room for "..e/render.cpp:123", and for most libraries. */
enum { LINE_WIDTH = 18, MODULE_WIDTH = 14 };

static const struct pc_profile *profile_of(const struct pc_top_page *page) {
    return page->top.job->profile;
}

/* ---- The columns that say what a row is ---- */

/** A tree by thread has rows of two groupings. */
static const struct pc_grouping *grouping_of(const struct pc_top_page *page,
                                             const struct pc_grouping *below_roots, size_t row) {
    return page->top.rows.at[row].depth ? below_roots : page->top.grouping;
}

/** What the rows have, which decides the columns for people. */
struct survey {
    bool has_modules;
    bool has_namesakes; // Without their modules, two rows might look alike.
    bool has_shared_lines;
};

static struct survey survey_rows(const struct pc_top_page *page, const struct pc_grouping *below_roots) {
    struct survey survey = {0};
    for (size_t row = 0; row < page->top.rows.count; row++) {
        const struct pc_grouping *grouping = grouping_of(page, below_roots, row);
        const struct pc_group *group = &grouping->rows.at[page->top.rows.at[row].group];
        survey.has_modules |= pc_module_name(profile_of(page), group->module).size > 0;
        survey.has_namesakes |=
            group->function && grouping->identities.rows.at[group->function].name_is_in_modules;
        survey.has_shared_lines |= group->has_other_functions;
    }
    return survey;
}

static void explain_shared_lines(struct pc_top_page *page) {
    if (!survey_rows(page, page->top.grouping).has_shared_lines)
        return;
    pc_sheet_gap(page->top.job, page->sink);
    pc_buffer_str(&page->text, "A line with + is also part of other functions, and has their weight too.");
    pc_top_write_note(page);
}

static void add_code_columns(struct pc_top_page *page, struct pc_sheet *sheet,
                             const struct pc_grouping *grouping) {
    const enum pc_group_by by = grouping->by;
    const struct survey survey = survey_rows(page, grouping);
    const bool has_functions = by == PC_GROUP_BY_FUNCTION || by == PC_GROUP_BY_LINE;
    const bool shows_modules = by == PC_GROUP_BY_FUNCTION && survey.has_modules;
    pc_sheet_column(sheet, (struct pc_column){.heading = by == PC_GROUP_BY_LINE ? "Line" : NULL,
                                              .kind = PC_COLUMN_PATH,
                                              .least_width = LINE_WIDTH});
    pc_sheet_column(
        sheet, (struct pc_column){.heading = survey.has_shared_lines ? "" : NULL, .kind = PC_COLUMN_WORD});
    pc_sheet_column(sheet,
                    (struct pc_column){.heading = has_functions ? "Function" : pc_grouping_heading(grouping),
                                       .key = "name",
                                       .kind = has_functions ? PC_COLUMN_FUNCTION : PC_COLUMN_PATH,
                                       .is_main = true});
    pc_sheet_column(sheet, (struct pc_column){.key = by == PC_GROUP_BY_LINE ? "function" : NULL});
    pc_sheet_column(sheet, (struct pc_column){.heading = shows_modules ? "Module" : NULL,
                                              .key = by == PC_GROUP_BY_FILE ? NULL : "module",
                                              .kind = PC_COLUMN_NAME,
                                              .drop_order = survey.has_namesakes ? 0 : PC_DROP_DETAIL,
                                              .least_width = MODULE_WIDTH});
    pc_sheet_column(sheet, (struct pc_column){.key = by == PC_GROUP_BY_MODULE ? NULL : "file"});
    pc_sheet_column(sheet, (struct pc_column){.key = by == PC_GROUP_BY_LINE ? "line" : NULL});
}

/** For people, a thread that is the root of a tree: "RenderThread 812". */
static struct pc_bytes label_with_id(struct pc_top_page *page, const struct pc_group *group) {
    const int32_t id = group->tid != PC_NO_ID ? group->tid : group->pid;
    const struct pc_bytes label = pc_profile_text(profile_of(page), group->label);
    return id == PC_NO_ID ? label
                          : pc_bytes_str(pc_arena_printf(page->top.arena, "%s %ld", label.data, (long)id));
}

static void add_code_cells(struct pc_top_page *page, struct pc_sheet *sheet,
                           const struct pc_grouping *grouping, uint32_t id, uint32_t depth) {
    const struct pc_profile *profile = profile_of(page);
    const struct pc_group *group = &grouping->rows.at[id];
    const struct pc_identity *function =
        group->function ? &grouping->identities.rows.at[group->function] : NULL;
    const struct pc_bytes module = function ? pc_identity_module_label(profile, function) : pc_bytes_str("");
    if (pc_sheet_is_for_people(page->style)) {
        pc_sheet_text(sheet, group->line ? pc_profile_text(profile, group->label) : module);
        pc_sheet_text(sheet, pc_bytes_str(group->has_other_functions ? "+" : ""));
        pc_sheet_nested_text(
            sheet, function ? pc_table_label(profile, function, page->top.arena) : label_with_id(page, group),
            depth);
        pc_sheet_nothing(sheet);
        pc_sheet_text(sheet, module);
    } else {
        pc_sheet_nothing(sheet);
        pc_sheet_nothing(sheet);
        pc_top_add_string(page, sheet, group->name);
        pc_top_add_string(page, sheet, function && !group->has_other_functions ? function->name : 0);
        pc_top_add_string(page, sheet, profile->modules.at[group->module].path);
    }
    pc_top_add_string(page, sheet, group->file);
    pc_top_add_number(sheet, group->line, 0);
}

static void add_thread_columns(struct pc_top_page *page, struct pc_sheet *sheet) {
    const struct pc_grouping *grouping = page->top.grouping;
    const bool is_thread = grouping->by == PC_GROUP_BY_THREAD;
    bool has_ids = false;
    for (size_t id = 1; id < grouping->rows.count; id++)
        has_ids |= grouping->rows.at[id].pid != PC_NO_ID || grouping->rows.at[id].tid != PC_NO_ID;
    pc_sheet_column(sheet, (struct pc_column){.heading = has_ids ? "Pid" : NULL, .key = "pid"});
    pc_sheet_column(sheet, (struct pc_column){.heading = has_ids && is_thread ? "Tid" : NULL,
                                              .key = is_thread ? "tid" : NULL});
    pc_sheet_column(sheet, (struct pc_column){.heading = pc_grouping_heading(grouping),
                                              .key = "name",
                                              .kind = PC_COLUMN_NAME,
                                              .is_main = true});
    pc_sheet_column(sheet, (struct pc_column){.heading = has_ids && is_thread ? "Process" : NULL,
                                              .key = is_thread ? "process" : NULL,
                                              .kind = PC_COLUMN_NAME,
                                              .drop_order = PC_DROP_DETAIL});
}

static void add_thread_cells(struct pc_top_page *page, struct pc_sheet *sheet, const struct pc_group *group) {
    pc_top_add_number(sheet, group->pid, PC_NO_ID);
    pc_top_add_number(sheet, group->tid, PC_NO_ID);
    pc_top_add_string(page, sheet, group->name);
    pc_top_add_string(page, sheet, group->process_name);
}

/** A device with many uploads has much weight without being slow, so a row also has the mean of its
 * recordings, for the first event. */
static void add_value_columns(struct pc_top_page *page, struct pc_sheet *sheet) {
    pc_sheet_column(sheet, (struct pc_column){.heading = "Recordings", .key = "recordings"});
    pc_sheet_column(sheet, (struct pc_column){.heading = "Mean", .key = "mean"});
    pc_sheet_column(sheet, (struct pc_column){.heading = pc_grouping_heading(page->top.grouping),
                                              .key = "name",
                                              .kind = PC_COLUMN_NAME,
                                              .is_main = true});
}

static void add_value_cells(struct pc_top_page *page, struct pc_sheet *sheet, size_t row) {
    const struct pc_top *top = &page->top;
    const struct pc_group *group = &top->grouping->rows.at[top->rows.at[row].group];
    pc_sheet_integer(sheet, group->recordings);
    if (group->recordings)
        pc_sheet_mean(sheet, (double)pc_top_cost(top, row, 0).total / group->recordings,
                      pc_event_unit(profile_of(page), top->events[0].event), false);
    else
        pc_sheet_nothing(sheet);
    pc_top_add_string(page, sheet, group->name);
}

/* ---- The tables ---- */

void pc_top_write_hottest(struct pc_top_page *page) {
    const struct pc_top *top = &page->top;
    const struct pc_grouping *grouping = top->grouping;
    const size_t all = top->rows.count + top->left_out;
    if (top->left_out)
        pc_buffer_printf(&page->text, "the hottest %zu of %zu %s", top->rows.count, all,
                         pc_grouping_noun(grouping, all != 1));
    pc_top_write_summary(page);

    struct pc_sheet sheet;
    const bool is_code = pc_groups_are_code(grouping->by);
    pc_top_begin_sheet(page, &sheet, "rows", is_code);
    if (is_code)
        add_code_columns(page, &sheet, grouping);
    else
        (grouping->by == PC_GROUP_BY_COLUMN ? add_value_columns : add_thread_columns)(page, &sheet);
    for (size_t row = 0; row < top->rows.count && pc_ok(top->job->ctx); row++) {
        pc_top_add_weights(page, &sheet, row);
        if (is_code)
            add_code_cells(page, &sheet, grouping, top->rows.at[row].group, 0);
        else if (grouping->by == PC_GROUP_BY_COLUMN)
            add_value_cells(page, &sheet, row);
        else
            add_thread_cells(page, &sheet, &grouping->rows.at[top->rows.at[row].group]);
    }
    pc_top_end_sheet(page, &sheet);
    explain_shared_lines(page);
}

void pc_top_write_matches(struct pc_top_page *page) {
    const struct pc_top *top = &page->top;
    struct pc_sheet sheet;
    pc_top_begin_sheet(page, &sheet, "functions", true);
    add_code_columns(page, &sheet, top->grouping);
    for (size_t row = 0; row < top->rows.count && pc_ok(top->job->ctx); row++) {
        if (top->rows.at[row].role == PC_TOP_MATCH) {
            pc_top_add_weights(page, &sheet, row);
            add_code_cells(page, &sheet, top->grouping, top->rows.at[row].group, 0);
        }
    }
    pc_top_end_sheet(page, &sheet);
}

/** People get each match as a row above its calls. For programs every row is a call, and names its match. */
void pc_top_write_calls(struct pc_top_page *page) {
    const struct pc_top *top = &page->top;
    if (top->left_out)
        pc_buffer_printf(&page->text, "%zu lighter %s left out", top->left_out,
                         top->left_out == 1 ? "row is" : "rows are");
    pc_top_write_summary(page);
    if (page->json)
        pc_top_write_matches(page);

    struct pc_sheet sheet;
    pc_top_begin_sheet(page, &sheet, "rows", true);
    pc_sheet_column(&sheet, (struct pc_column){.heading = "Role", .key = "role", .kind = PC_COLUMN_WORD});
    pc_sheet_column(&sheet, (struct pc_column){.key = "of"});
    add_code_columns(page, &sheet, top->grouping);
    uint32_t match = 0;
    for (size_t row = 0; row < top->rows.count && pc_ok(top->job->ctx); row++) {
        const struct pc_top_row *at = &top->rows.at[row];
        const bool is_match = at->role == PC_TOP_MATCH;
        match = is_match ? at->group : match;
        if (is_match && !pc_sheet_is_for_people(page->style))
            continue;
        pc_top_add_weights(page, &sheet, row);
        pc_sheet_text(&sheet, pc_bytes_str(is_match ? "" : at->role == PC_TOP_CALLER ? "caller" : "callee"));
        pc_top_add_string(page, &sheet, top->grouping->rows.at[match].label);
        add_code_cells(page, &sheet, top->grouping, at->group, !is_match);
    }
    pc_top_end_sheet(page, &sheet);
}

void pc_top_write_tree(struct pc_top_page *page, const struct pc_grouping *functions) {
    const struct pc_top *top = &page->top;
    if (top->left_out && top->rows.count == top->query.most_rows) {
        pc_buffer_printf(&page->text, "only the heaviest %zu %s", top->rows.count,
                         top->rows.count == 1 ? "call" : "calls");
    } else if (top->left_out) {
        pc_buffer_str(&page->text, "calls under ");
        pc_buffer_fixed(&page->text, top->query.min_percent, top->query.min_percent < 0.01 ? 6 : 2);
        pc_buffer_str(&page->text, "% are left out");
    }
    pc_top_write_summary(page);

    struct pc_sheet sheet;
    pc_top_begin_sheet(page, &sheet, "rows", true);
    pc_sheet_column(&sheet, (struct pc_column){.key = "depth"});
    add_code_columns(page, &sheet, functions);
    for (size_t row = 0; row < top->rows.count && pc_ok(top->job->ctx); row++) {
        const struct pc_top_row *at = &top->rows.at[row];
        pc_top_add_weights(page, &sheet, row);
        pc_sheet_integer(&sheet, at->depth);
        add_code_cells(page, &sheet, grouping_of(page, functions, row), at->group, at->depth);
    }
    pc_top_end_sheet(page, &sheet);
    if (functions == top->grouping)
        explain_shared_lines(page);
}
