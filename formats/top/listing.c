#include "formats/top/listing.h"

#include "core/base/text.h"
#include "core/view/sheet_styles.h"
#include "core/view/short_name.h"
#include "formats/top/rows.h"

enum { MARGIN_LINES = 5, LONGEST_STRETCH_LINES = 50, TAB_WIDTH = 4 };

/** The lines of one function in one file. */
struct listing {
    struct pc_top_page *page;
    struct pc_sheet *sheet;
    size_t match;      // The function's row.
    size_t first, end; // The rows of its lines.
    const struct pc_group *function;
    struct pc_bytes shown_name;
    uint32_t path;                     // String, as recorded.
    const struct pc_source_file *file; // NULL if it cannot be shown.
};

static void begin_sheet(struct pc_top_page *page, struct pc_sheet *sheet) {
    pc_top_begin_sheet(page, sheet, "rows", true);
    pc_sheet_column(sheet,
                    (struct pc_column){.key = "name", .is_main = !pc_sheet_is_for_people(page->style)});
    pc_sheet_column(sheet, (struct pc_column){.key = "function"});
    pc_sheet_column(sheet, (struct pc_column){.key = "file"});
    pc_sheet_column(sheet, (struct pc_column){.heading = "Line", .key = "line"});
    pc_sheet_column(sheet, (struct pc_column){.heading = "Source",
                                              .key = "source",
                                              .kind = PC_COLUMN_CODE,
                                              .is_main = pc_sheet_is_for_people(page->style),
                                              .least_width = 40});
}

static struct pc_bytes without_tabs(struct pc_arena *arena, struct pc_bytes line) {
    if (!pc_text_contains(line, "\t"))
        return line;
    struct pc_buffer out = {.arena = arena};
    for (size_t i = 0; i < line.size; i++)
        pc_buffer_fill(&out, line.data[i] == '\t' ? ' ' : line.data[i],
                       line.data[i] == '\t' ? TAB_WIDTH - out.size % TAB_WIDTH : 1);
    return pc_buffer_view(&out);
}

/** `row` is SIZE_MAX for a line without samples. */
static void add_line(const struct listing *l, uint32_t number, size_t row) {
    struct pc_top_page *page = l->page;
    const bool is_for_people = pc_sheet_is_for_people(page->style);
    pc_top_add_weights(page, l->sheet, row);
    if (!is_for_people) { // The row is written as soon as it is whole, so the page's text lasts long enough.
        pc_buffer_bytes(&page->text,
                        pc_profile_text(page->top.job->profile, number ? l->path : l->function->name));
        if (number)
            pc_buffer_printf(&page->text, ":%lu", (unsigned long)number);
    }
    pc_sheet_text(l->sheet, pc_buffer_view(&page->text));
    pc_top_add_string(page, l->sheet, l->function->label);
    pc_top_add_string(page, l->sheet, l->path);
    pc_top_add_number(l->sheet, number, 0);
    if (number && l->file) {
        const struct pc_bytes line = l->file->lines.at[number - 1];
        pc_sheet_text(l->sheet, is_for_people ? without_tabs(&l->sheet->arena, line) : line);
    } else if (!number && is_for_people) {
        pc_sheet_text(l->sheet, pc_bytes_str(row == SIZE_MAX ? "..." : "(no line)"));
    } else {
        pc_sheet_nothing(l->sheet);
    }
    page->text.size = 0;
}

/** The lines from `first` to before `end`, none of which has samples. */
static void add_stretch(const struct listing *l, uint32_t first, uint32_t end) {
    for (uint32_t number = first; l->file && number < end; number++) {
        if (number == first + MARGIN_LINES && end - first > LONGEST_STRETCH_LINES) {
            number = end - MARGIN_LINES;
            if (pc_sheet_is_for_people(l->page->style))
                add_line(l, 0, SIZE_MAX);
        }
        add_line(l, number, SIZE_MAX);
    }
}

/** The line on which the function begins, if it does so in this file and no later than `line`; else 0. */
static uint32_t start_line(const struct listing *l, uint32_t line) {
    const struct pc_top *top = &l->page->top;
    const struct pc_identity *identity = &top->grouping->identities.rows.at[l->function->function];
    const struct pc_inlined call = {.function = identity->function};
    const uint32_t start = top->job->profile->functions.at[identity->function].start_line;
    return start <= line && pc_file_of_call(top->grouping, l->function->function, call) == l->path ? start
                                                                                                   : 0;
}

/** In most languages, a function ends with a brace that is indented as its first line is. */
static bool is_last_line(const struct listing *l, uint32_t line, uint32_t start) {
    const struct pc_bytes text = l->file->lines.at[line - 1];
    const struct pc_bytes first = start ? l->file->lines.at[start - 1] : pc_bytes_str("");
    const size_t indent = first.size - pc_text_trim(first).size; // No line ends in blanks.
    return line == l->file->lines.count || pc_bytes_starts(pc_bytes_after(text, indent), "}");
}

static void add_lines(const struct listing *l) {
    uint32_t start = 0, last = 0;
    for (size_t row = l->first; row < l->end && pc_ok(l->sheet->arena.ctx); row++) {
        const uint32_t line = l->page->top.rows.at[row].line;
        if (line && !last) {
            start = start_line(l, line);
            last = start ? start - 1 : line - PC_MIN(line, MARGIN_LINES + 1);
        }
        add_stretch(l, last + 1, line);
        add_line(l, line, row);
        last = line;
    }
    // After a failure, no line may have been added.
    for (uint32_t more = 0; l->file && last && more < MARGIN_LINES && !is_last_line(l, last, start); more++)
        add_line(l, ++last, SIZE_MAX);
}

/** Sets the listing's `file`, or returns why it has none. */
static const char *open_file(struct listing *l, struct pc_source_files *files) {
    const struct pc_top *top = &l->page->top;
    const uint32_t last_line = top->rows.at[l->end - 1].line;
    l->file = NULL;
    if (!last_line)
        return "has no source lines; they need the binary with its debug information (--symdir)";
    const struct pc_source_file *file = pc_source_file_of(files, l->path);
    if (file && file->path && last_line > file->lines.count)
        return "is not the file that was compiled: it is too short";
    l->file = file && file->path ? file : NULL;
    return file ? file->problem : NULL;
}

static void write_heading(const struct listing *l, const char *problem) {
    struct pc_top_page *page = l->page;
    const struct pc_top *top = &page->top;
    const struct pc_profile *profile = top->job->profile;
    const struct pc_cost cost = pc_top_cost(top, l->match, 0);
    const struct pc_unit unit = pc_event_unit(profile, top->events[0].event);
    const struct pc_identity *identity = &top->grouping->identities.rows.at[l->function->function];
    if (page->style == PC_SHEET_MARKDOWN) {
        pc_text_printable(&page->text, l->shown_name);
        pc_buffer_str(&page->sink->out, "### ");
        pc_write_markdown_code(&page->sink->out, pc_buffer_view(&page->text));
        pc_buffer_str(&page->sink->out, "\n\n");
        page->text.size = 0;
    } else {
        pc_sheet_note(top->job, page->sink, l->shown_name);
    }
    for (int is_total = 0; is_total < 2; is_total++) {
        pc_buffer_str(&page->text, is_total ? ", total " : "Self ");
        pc_format_weight(top->job, &page->text, is_total ? cost.total : cost.self, unit);
        pc_buffer_str(&page->text, " (");
        pc_buffer_fixed(&page->text, pc_top_share(&top->events[0], is_total ? cost.total : cost.self), 2);
        pc_buffer_str(&page->text, "%)");
    }
    if (identity->name_is_in_modules) {
        pc_buffer_str(&page->text, ", of ");
        pc_buffer_bytes(&page->text, pc_identity_module_label(profile, identity));
    }
    pc_buffer_str(&page->text, problem ? "; " : ", in ");
    if (problem)
        pc_buffer_printf(&page->text, "%s %s", l->path ? pc_profile_cstr(profile, l->path) : "it", problem);
    else if (l->file)
        pc_buffer_str(&page->text,
                      top->job->options->redact ? pc_profile_cstr(profile, l->path) : l->file->path);
    pc_top_write_note(page);
    pc_sheet_gap(top->job, page->sink);
}

static void write_listing(struct listing *l, struct pc_source_files *files) {
    struct pc_top_page *page = l->page;
    struct pc_job *job = page->top.job;
    const char *problem = open_file(l, files);
    if (problem)
        pc_report_note(job->report, PC_NOTE_WARNING, "source-unavailable", 0, "--source: %.200s %s",
                       pc_profile_cstr(job->profile, l->path ? l->path : l->function->label), problem);
    if (!pc_sheet_is_for_people(page->style)) {
        add_lines(l);
        return;
    }
    if (l->first > 1)
        pc_sheet_gap(job, page->sink);
    write_heading(l, problem);
    begin_sheet(page, l->sheet);
    add_lines(l);
    pc_top_end_sheet(page, l->sheet);
}

/** For each row that is a function, its name as it fits a line. */
static const struct pc_short_name *shorten_names(const struct pc_top *top) {
    const struct pc_options *options = top->job->options;
    PC_VEC(struct pc_short_name) names = {0};
    for (size_t row = 0; row < top->rows.count; row++) {
        const uint32_t label = top->grouping->rows.at[top->rows.at[row].group].label;
        const struct pc_bytes name = pc_profile_text(top->job->profile, label);
        if (top->rows.at[row].role == PC_TOP_MATCH)
            PC_VEC_PUSH(top->arena, &names,
                        (struct pc_short_name){.name = name, .width = options->width, .shown = name});
    }
    if (options->width && !options->full_names)
        pc_shorten_names(top->arena, PC_NAME_FUNCTION, names.at, names.count);
    return names.at;
}

static bool is_line(const struct pc_top *top, size_t row) {
    return row < top->rows.count && top->rows.at[row].role == PC_TOP_LINE;
}

/** People get a table for each function, under its name. Programs get one for all. */
void pc_top_write_listing(struct pc_top_page *page, struct pc_source_files *files) {
    const struct pc_top *top = &page->top;
    if (top->left_out)
        pc_buffer_printf(&page->text, "%zu lighter %s left out", top->left_out,
                         top->left_out == 1 ? "function is" : "functions are");
    pc_top_write_summary(page);
    if (page->json)
        pc_top_write_matches(page);

    struct pc_sheet sheet;
    const struct pc_short_name *next_name = shorten_names(top);
    if (!pc_sheet_is_for_people(page->style))
        begin_sheet(page, &sheet);
    for (size_t row = 0; next_name && row < top->rows.count && pc_ok(top->job->ctx);) {
        struct listing l = {.page = page,
                            .sheet = &sheet,
                            .match = row,
                            .function = &top->grouping->rows.at[top->rows.at[row].group],
                            .shown_name = next_name++->shown};
        for (row++; is_line(top, row) && pc_ok(top->job->ctx);) {
            l.first = row;
            l.path = top->rows.at[row].file;
            while (is_line(top, row) && top->rows.at[row].file == l.path)
                row++;
            l.end = row;
            write_listing(&l, files);
        }
    }
    if (!pc_sheet_is_for_people(page->style))
        pc_top_end_sheet(page, &sheet);
}
