#include "core/view/sheet_layout.h"

#include "core/base/text.h"
#include "core/view/short_name.h"

enum {
    GOOD_MAIN_WIDTH = 32,  // Columns are dropped for the sake of this,
    LEAST_NAME_WIDTH = 10, // and a row overflows for the sake of this.
    /** Without a width, a longer name pushes only the rest of its own row aside. */
    LONGEST_ALIGNED_WIDTH = 60,
    LONGEST_INDENT = 200,
    SPACES_PER_LEVEL = 2,
};

static bool can_shrink(const struct pc_column *column) {
    return column->kind != PC_COLUMN_NUMBER && column->kind != PC_COLUMN_WORD;
}

static size_t natural_width(const struct pc_sheet *sheet, size_t index) {
    const struct pc_column *column = &sheet->columns.at[index];
    size_t width = PC_MAX(pc_text_width(pc_bytes_str(column->heading)),
                          sheet->width || can_shrink(column) ? 1 : column->least_width);
    for (size_t i = index; i < sheet->cells.count; i += sheet->columns.count) {
        const struct pc_cell *cell = &sheet->cells.at[i];
        const size_t own = pc_text_width(cell->text);
        if (sheet->width || own <= LONGEST_ALIGNED_WIDTH)
            width = PC_MAX(width, own + PC_MIN((size_t)cell->depth * SPACES_PER_LEVEL, LONGEST_INDENT));
    }
    return PC_MAX(width, 1);
}

static size_t least_width(const struct pc_column *column, size_t width, size_t of_main) {
    return !can_shrink(column)
               ? width
               : PC_MIN(width, PC_MAX(column->is_main ? of_main : LEAST_NAME_WIDTH, column->least_width));
}

/** The width of a row whose names are as short as they may be. */
static size_t least_row_width(const struct pc_sheet *sheet, const size_t *widths, size_t of_main) {
    size_t sum = 0;
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (widths[i])
            sum += (sum ? PC_COLUMN_GAP : 0) + least_width(&sheet->columns.at[i], widths[i], of_main);
    return sum;
}

static void drop_columns(const struct pc_sheet *sheet, size_t *widths) {
    while (least_row_width(sheet, widths, GOOD_MAIN_WIDTH) > sheet->width) {
        unsigned highest = 0;
        for (size_t i = 0; i < sheet->columns.count; i++)
            highest = PC_MAX(highest, widths[i] ? sheet->columns.at[i].drop_order : 0);
        if (!highest)
            return;
        for (size_t i = 0; i < sheet->columns.count; i++)
            widths[i] = sheet->columns.at[i].drop_order == highest ? 0 : widths[i];
    }
}

static void share_room(const struct pc_sheet *sheet, size_t *widths) {
    size_t spare = sheet->width - PC_MIN(sheet->width, least_row_width(sheet, widths, LEAST_NAME_WIDTH));
    size_t wanted_by_main = 0;
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.at[i].is_main)
            wanted_by_main = widths[i] - least_width(&sheet->columns.at[i], widths[i], LEAST_NAME_WIDTH);
    size_t kept_for_main = PC_MIN(PC_MIN(wanted_by_main, spare),
                                  PC_MAX(GOOD_MAIN_WIDTH + PC_COLUMN_GAP - LEAST_NAME_WIDTH, spare * 2 / 3));
    for (int is_main = 0; is_main < 2; is_main++, kept_for_main = 0) {
        for (size_t i = 0; i < sheet->columns.count; i++) {
            if (sheet->columns.at[i].is_main != is_main)
                continue;
            const size_t least = least_width(&sheet->columns.at[i], widths[i], LEAST_NAME_WIDTH);
            const size_t more = PC_MIN(widths[i] - least, spare - kept_for_main);
            widths[i] = least + more;
            spare -= more;
        }
    }
}

/** Appends a cell's indentation. Where that would pass `most` columns, it ends in the depth as a number. */
static void add_indent(struct pc_buffer *out, uint32_t depth, size_t step, size_t most) {
    if (depth * step <= most)
        pc_buffer_fill(out, ' ', depth * step);
    else
        pc_buffer_printf(out, "%*u: ", (int)(most - PC_MIN(most, 2)), (unsigned)depth);
}

static void shorten_code(struct pc_sheet *sheet, struct pc_short_name *lines, size_t count) {
    for (struct pc_short_name *line = lines; line < lines + count; line++) {
        if (pc_text_width(line->name) <= line->width)
            continue;
        const struct pc_bytes start = pc_first_columns(line->name, line->width - PC_MIN(line->width, 2));
        line->shown = pc_bytes_str(pc_arena_printf(&sheet->arena, "%.*s..", (int)start.size, start.data));
    }
}

static void fit_column(struct pc_sheet *sheet, size_t index, size_t width) {
    const size_t stride = sheet->columns.count, count = sheet->cells.count / stride;
    struct pc_short_name *names = pc_arena_array(&sheet->arena, count, sizeof *names);
    if (!names || count == 0)
        return;
    struct pc_cell *cells = sheet->cells.at + index;
    bool all_fit = true;
    for (size_t row = 0; sheet->width && row < count; row++)
        all_fit &=
            pc_text_width(cells[row * stride].text) + (size_t)cells[row * stride].depth * SPACES_PER_LEVEL <=
            width;
    const size_t step = all_fit ? SPACES_PER_LEVEL : 1;
    const size_t most = all_fit ? LONGEST_INDENT : PC_MIN(width * 2 / 5, LONGEST_INDENT);
    for (size_t row = 0; row < count; row++) {
        const struct pc_cell *cell = &cells[row * stride];
        names[row] = (struct pc_short_name){
            .name = cell->text, .width = width - PC_MIN(cell->depth * step, most), .shown = cell->text};
    }

    const enum pc_column_kind kind = sheet->columns.at[index].kind;
    if (!all_fit && kind == PC_COLUMN_CODE)
        shorten_code(sheet, names, count);
    else if (!all_fit)
        pc_shorten_names(&sheet->arena,
                         kind == PC_COLUMN_FUNCTION ? PC_NAME_FUNCTION
                         : kind == PC_COLUMN_PATH   ? PC_NAME_PATH
                                                    : PC_NAME_OTHER,
                         names, count);

    struct pc_buffer text = {.arena = &sheet->arena};
    for (size_t row = 0; row < count; row++) {
        struct pc_cell *cell = &cells[row * stride];
        cell->text = names[row].shown;
        if (!cell->depth)
            continue;
        text.size = 0;
        add_indent(&text, cell->depth, step, most);
        pc_buffer_bytes(&text, cell->text);
        cell->text = pc_bytes_str(pc_arena_text(&sheet->arena, text.data, text.size));
    }
}

const size_t *pc_sheet_lay_out(struct pc_sheet *sheet) {
    size_t *widths = pc_arena_array(&sheet->arena, sheet->columns.count, sizeof *widths);
    if (!widths || !pc_ok(sheet->job->ctx))
        return NULL;
    for (size_t i = 0; i < sheet->columns.count; i++)
        widths[i] = natural_width(sheet, i);
    if (sheet->width) {
        drop_columns(sheet, widths);
        share_room(sheet, widths);
    }
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (widths[i] && can_shrink(&sheet->columns.at[i]))
            fit_column(sheet, i, widths[i]);
    return pc_ok(sheet->job->ctx) ? widths : NULL;
}
