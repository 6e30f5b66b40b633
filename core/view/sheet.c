#include "core/view/sheet.h"

#include "core/base/text.h"
#include "core/view/sheet_layout.h"
#include "core/view/sheet_styles.h"
#include "core/view/sheet_table.h"
#include "core/view/viewer.h"

#include <math.h>

/** `extension` is in lower case, and may be followed by ".gz". */
static bool has_extension(const char *path, const char *extension) {
    struct pc_bytes name = pc_bytes_str(path);
    name.size -= pc_bytes_ends(name, ".gz") ? strlen(".gz") : 0;
    const size_t size = strlen(extension);
    for (size_t i = 0; i < size; i++) {
        const uint8_t c = name.size >= size ? name.data[name.size - size + i] : 0;
        if ((c >= 'A' && c <= 'Z' ? c | 0x20 : c) != extension[i])
            return false;
    }
    return true;
}

enum pc_sheet_style pc_sheet_style_of(const struct pc_job *job, const struct pc_sink *sink) {
    const struct pc_options *options = job->options;
    if (options->json || options->csv || options->markdown)
        return options->json ? PC_SHEET_JSON : options->csv ? PC_SHEET_CSV : PC_SHEET_MARKDOWN;
    if (has_extension(sink->name, ".md") || has_extension(sink->name, ".markdown"))
        return PC_SHEET_MARKDOWN;
    if (has_extension(sink->name, ".json"))
        return PC_SHEET_JSON;
    return has_extension(sink->name, ".csv") ? PC_SHEET_CSV : PC_SHEET_TEXT;
}

static size_t width_of(const struct pc_job *job) {
    return job->options->full_names ? 0 : job->options->width;
}

void pc_sheet_init(struct pc_sheet *sheet, struct pc_job *job, struct pc_sink *sink) {
    *sheet = (struct pc_sheet){.arena = {.ctx = job->ctx},
                               .job = job,
                               .sink = sink,
                               .style = pc_sheet_style_of(job, sink),
                               .width = width_of(job)};
    sheet->number.arena = &sheet->arena;
}

void pc_sheet_finish(struct pc_sheet *sheet) {
    const size_t *widths = pc_sheet_is_for_people(sheet->style) ? pc_sheet_lay_out(sheet) : NULL;
    if (widths)
        (sheet->style == PC_SHEET_TEXT ? pc_sheet_write_text : pc_sheet_write_markdown)(sheet, widths);
    if (sheet->sink->table)
        pc_sheet_fill_table(sheet);
    else if (sheet->style == PC_SHEET_CSV && !sheet->has_header)
        pc_sheet_write_csv_header(sheet);
    pc_arena_release(&sheet->arena);
}

/** A text without control characters, which lasts as long as the table. */
static struct pc_bytes printable(struct pc_sheet *sheet, struct pc_bytes text, bool copies) {
    struct pc_buffer escaped = {.arena = &sheet->arena};
    pc_text_printable(&escaped, text);
    if (copies || escaped.size != text.size)
        text = pc_bytes_str(pc_arena_text(&sheet->arena, pc_buffer_view(&escaped).data, escaped.size));
    pc_arena_free(&sheet->arena, escaped.data);
    return text;
}

static const char *printable_title(struct pc_sheet *sheet, const char *title) {
    return title ? (const char *)printable(sheet, pc_bytes_str(title), false).data : NULL;
}

void pc_sheet_column(struct pc_sheet *sheet, struct pc_column column) {
    const bool is_shown = pc_sheet_is_for_people(sheet->style) ? column.heading : column.key;
    column.heading = printable_title(sheet, column.heading);
    column.group = printable_title(sheet, column.group);
    PC_VEC_PUSH(&sheet->arena, &sheet->is_shown, is_shown);
    if (is_shown)
        PC_VEC_PUSH(&sheet->arena, &sheet->columns, column);
}

/* ---- Cells ---- */

/** A row for programs is written as soon as it is whole, since their tables can be very long. */
static void end_row(struct pc_sheet *sheet) {
    sheet->next_column = 0;
    if (pc_sheet_is_for_people(sheet->style) || !pc_ok(sheet->job->ctx))
        return;
    struct pc_bytes numbers = pc_buffer_view(&sheet->number); // They lie there one after the other.
    for (size_t i = 0; i < sheet->cells.count; i++) {
        if (sheet->cells.at[i].is_bare) {
            sheet->cells.at[i].text.data = numbers.data;
            numbers = pc_bytes_after(numbers, sheet->cells.at[i].text.size);
        }
    }
    if (sheet->style == PC_SHEET_CSV && !sheet->has_header)
        pc_sheet_write_csv_header(sheet);
    if (sheet->sink->table)
        pc_sheet_fill_table(sheet);
    else
        (sheet->style == PC_SHEET_CSV ? pc_sheet_write_csv_row : pc_sheet_write_json_row)(sheet);
    sheet->cells.count = sheet->number.size = 0;
    pc_sink_step(sheet->sink);
}

static void add_cell(struct pc_sheet *sheet, struct pc_cell cell) {
    if (!pc_ok(sheet->job->ctx))
        return;
    if (sheet->is_shown.at[sheet->next_column] && pc_expand_if_large(sheet->job->ctx, cell.text.size)) {
        if (pc_sheet_is_for_people(sheet->style))
            cell.text = printable(sheet, cell.text, cell.is_bare);
        else if (cell.is_bare)
            cell.text.data = NULL; // The buffer of numbers may still move.
        PC_VEC_PUSH(&sheet->arena, &sheet->cells, cell);
    }
    if (++sheet->next_column == sheet->is_shown.count)
        end_row(sheet);
}

/** Adds what was appended to the numbers since `start`. */
static void add_number(struct pc_sheet *sheet, size_t start) {
    if (pc_ok(sheet->job->ctx) && !sheet->is_shown.at[sheet->next_column])
        sheet->number.size = start;
    add_cell(sheet, (struct pc_cell){.text = pc_bytes_after(pc_buffer_view(&sheet->number), start),
                                     .is_bare = true});
    if (pc_sheet_is_for_people(sheet->style))
        sheet->number.size = 0;
}

void pc_sheet_text(struct pc_sheet *sheet, struct pc_bytes text) {
    add_cell(sheet, (struct pc_cell){.text = text});
}

void pc_sheet_nested_text(struct pc_sheet *sheet, struct pc_bytes text, uint32_t depth) {
    add_cell(sheet, (struct pc_cell){.text = text, .depth = depth});
}

void pc_sheet_nothing(struct pc_sheet *sheet) {
    add_number(sheet, sheet->number.size);
}

void pc_sheet_integer(struct pc_sheet *sheet, int64_t value) {
    const size_t start = sheet->number.size;
    pc_buffer_int(&sheet->number, value);
    add_number(sheet, start);
}

void pc_sheet_bool(struct pc_sheet *sheet, bool value) {
    const size_t start = sheet->number.size;
    pc_buffer_str(&sheet->number, value ? "true" : "false");
    add_number(sheet, start);
}

void pc_format_weight(struct pc_job *job, struct pc_buffer *out, int64_t value, struct pc_unit unit) {
    if (unit.dimension == PC_UNIT_TIME) {
        pc_buffer_fixed(out, pc_viewer_milliseconds(job, value, unit), 3);
        pc_buffer_str(out, " ms");
    } else {
        pc_buffer_int(out, value);
    }
}

static void add_mean(struct pc_buffer *out, double value, struct pc_unit unit, bool is_change,
                     unsigned decimals) {
    const bool is_time = unit.dimension == PC_UNIT_TIME;
    if (is_change)
        pc_buffer_char(out, value < 0 ? '-' : '+');
    value = is_change && value < 0 ? -value : value;
    pc_buffer_fixed(out, is_time ? value * (double)unit.scale / 1e6 : value, is_time ? 3 : decimals);
    pc_buffer_str(out, is_time ? " ms" : "");
}

void pc_format_mean(struct pc_buffer *out, double value, struct pc_unit unit, bool is_change) {
    add_mean(out, value, unit, is_change, 0);
}

void pc_sheet_weight(struct pc_sheet *sheet, int64_t value, struct pc_unit unit) {
    const size_t start = sheet->number.size;
    if (pc_sheet_is_for_people(sheet->style))
        pc_format_weight(sheet->job, &sheet->number, value, unit);
    else
        pc_buffer_int(&sheet->number, value);
    add_number(sheet, start);
}

void pc_sheet_mean(struct pc_sheet *sheet, double value, struct pc_unit unit, bool is_change) {
    const size_t start = sheet->number.size;
    const unsigned decimals =
        unit.dimension != PC_UNIT_TIME && value != floor(value) ? sheet->mean_decimals : 0;
    if (pc_sheet_is_for_people(sheet->style))
        add_mean(&sheet->number, value, unit, is_change, decimals);
    else
        pc_buffer_fixed(&sheet->number, value, decimals);
    add_number(sheet, start);
}

void pc_sheet_percent(struct pc_sheet *sheet, double value, bool is_change) {
    const size_t start = sheet->number.size;
    const bool is_for_people = pc_sheet_is_for_people(sheet->style);
    if (is_for_people && is_change) {
        pc_buffer_char(&sheet->number, value < 0 ? '-' : '+');
        value = value < 0 ? -value : value;
    }
    pc_buffer_fixed(&sheet->number, value, is_for_people ? 2 : 4);
    pc_buffer_str(&sheet->number, is_for_people && !is_change ? "%" : "");
    add_number(sheet, start);
}

/* ---- Around a table ---- */

void pc_sheet_note(struct pc_job *job, struct pc_sink *sink, struct pc_bytes text) {
    const enum pc_sheet_style style = pc_sheet_style_of(job, sink);
    struct pc_arena scratch = {.ctx = job->ctx};
    struct pc_buffer line = {.arena = &scratch};
    if (pc_sheet_is_for_people(style) && pc_expand_if_large(job->ctx, text.size))
        pc_text_printable(&line, text);
    if (style == PC_SHEET_TEXT) {
        pc_write_wrapped(&sink->out, pc_buffer_view(&line), width_of(job));
    } else if (style == PC_SHEET_MARKDOWN) {
        pc_write_markdown_prose(&sink->out, pc_buffer_view(&line));
        pc_buffer_str(&sink->out, "\n\n");
    }
    pc_arena_release(&scratch);
}

void pc_sheet_gap(struct pc_job *job, struct pc_sink *sink) {
    if (pc_sheet_style_of(job, sink) == PC_SHEET_TEXT)
        pc_buffer_char(&sink->out, '\n');
}
