#include "core/view/sheet_styles.h"

#include "core/base/text.h"
#include "core/view/sheet_layout.h"
#include "core/view/short_name_forms.h"

static bool has_any(struct pc_bytes text, const char *set) {
    for (; *set; set++)
        if (text.size && memchr(text.data, *set, text.size))
            return true;
    return false;
}

/* ---- Text ---- */

/** Pads only where more follows, so that no line ends in spaces. `owed` is the padding so far. */
static void put_aligned(struct pc_buffer *out, struct pc_bytes text, size_t width, bool to_right,
                        size_t *owed) {
    const size_t padding = width - PC_MIN(width, pc_text_width(text));
    *owed += to_right ? padding : 0;
    if (text.size) {
        pc_buffer_fill(out, ' ', *owed);
        pc_buffer_bytes(out, text);
        *owed = 0;
    }
    *owed += (to_right ? 0 : padding) + PC_COLUMN_GAP;
}

static void write_groups(struct pc_sheet *sheet, const size_t *widths) {
    const struct pc_column *columns = sheet->columns.at;
    struct pc_buffer *out = &sheet->sink->out, title = {.arena = &sheet->arena};
    const size_t start = out->size;
    for (size_t first = 0, end = 0, owed = 0; first < sheet->columns.count; first = end) {
        const struct pc_bytes group = pc_bytes_str(columns[first].group);
        size_t span = 0;
        for (; end < sheet->columns.count && pc_bytes_is(group, columns[end].group); end++)
            span += widths[end] ? widths[end] + PC_COLUMN_GAP : 0;
        if (!span)
            continue;
        title.size = 0;
        pc_fit_name(&title, PC_NAME_OTHER, group, sheet->width ? span - PC_COLUMN_GAP : 0);
        put_aligned(out, pc_buffer_view(&title), span - PC_COLUMN_GAP, true, &owed);
    }
    pc_buffer_str(out, out->size > start ? "\n" : "");
}

void pc_sheet_write_text(struct pc_sheet *sheet, const size_t *widths) {
    const size_t count = sheet->columns.count;
    write_groups(sheet, widths);
    for (size_t first = 0; count && first <= sheet->cells.count && pc_sink_step(sheet->sink);
         first += count) {
        for (size_t i = 0, owed = 0; i < count; i++) {
            const struct pc_column *column = &sheet->columns.at[i];
            const struct pc_bytes text = first ? sheet->cells.at[first - count + i].text
                                               : pc_first_columns(pc_bytes_str(column->heading), widths[i]);
            if (widths[i])
                put_aligned(&sheet->sink->out, text, widths[i], column->kind == PC_COLUMN_NUMBER, &owed);
        }
        pc_buffer_char(&sheet->sink->out, '\n');
    }
}

void pc_write_wrapped(struct pc_buffer *out, struct pc_bytes text, size_t width) {
    do {
        struct pc_bytes line = width ? pc_first_columns(text, PC_MAX(width, 2)) : text;
        size_t space = line.size;
        while (line.size < text.size && space && text.data[space] != ' ')
            space--;
        line.size = space ? space : line.size;
        pc_buffer_bytes(out, line);
        pc_buffer_char(out, '\n');
        text = pc_bytes_after(text, line.size + (space != 0));
    } while (text.size);
}

/* ---- Markdown ---- */

/** A code span. Escaping would not do: GitHub still makes links, mentions and emoji of escaped text. */
static void put_code_span(struct pc_buffer *out, struct pc_bytes text, bool is_in_table) {
    size_t fence = 1;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        fence = PC_MAX(fence, run + 1);
    }
    pc_buffer_fill(out, '`', fence);
    pc_buffer_str(out, fence > 1 ? " " : "");
    for (size_t i = 0; i < text.size; i++) {
        // Parsers disagree on whether a backslash can undo the one that keeps a bar from ending the cell.
        if (is_in_table && pc_bytes_starts(pc_bytes_after(text, i), "\\|"))
            pc_buffer_str(out, "\\x5c");
        else if (is_in_table && text.data[i] == '|')
            pc_buffer_str(out, "\\|");
        else
            pc_buffer_char(out, (char)text.data[i]);
    }
    pc_buffer_str(out, fence > 1 ? " " : "");
    pc_buffer_fill(out, '`', fence);
}

/** Whether Markdown makes nothing of the word. At the start of a line, "-" or "1." would begin a list. */
static bool is_plain_word(struct pc_bytes word, bool is_first) {
    size_t letters = 0, colons = 0;
    for (size_t i = 0; i < word.size; i++) {
        const uint8_t c = word.data[i];
        if (c == '_' || c == '$' || !(pc_is_word_byte(c) || strchr(",.;:()%+-'=/", c)))
            return false;
        letters += c >= 'A';
        colons += c == ':';
    }
    return (letters || !is_first) && colons < 2 && !pc_text_contains(word, "://") &&
           !pc_text_contains(word, "www.");
}

static void put_words(struct pc_buffer *out, struct pc_bytes text, bool is_in_table) {
    text = pc_text_trim(text);
    for (bool is_first = true; text.size; is_first = false) {
        const struct pc_bytes word = pc_text_split(&text, ' ');
        pc_buffer_str(out, is_first ? "" : " ");
        if (is_plain_word(word, is_first && !is_in_table)) {
            pc_buffer_bytes(out, word);
            continue;
        }
        const bool has_colon =
            !is_in_table && word.size > 1 && pc_bytes_ends(word, ":"); // It is the sentence's.
        put_code_span(out, pc_bytes_first(word, word.size - has_colon), is_in_table);
        pc_buffer_str(out, has_colon ? ":" : "");
    }
}

void pc_write_markdown_prose(struct pc_buffer *out, struct pc_bytes text) {
    put_words(out, text, false);
}

void pc_write_markdown_code(struct pc_buffer *out, struct pc_bytes text) {
    put_code_span(out, text, false);
}

static void put_markdown_cell(struct pc_buffer *out, const struct pc_column *column, struct pc_cell cell) {
    if (column->kind == PC_COLUMN_NUMBER || column->kind == PC_COLUMN_WORD) {
        put_words(out, cell.text, true);
        return;
    }
    for (; pc_bytes_starts(cell.text, " "); cell.text = pc_bytes_after(cell.text, 1))
        pc_buffer_str(out, "&nbsp;"); // A page would run spaces together.
    if (cell.text.size)
        put_code_span(out, cell.text, true);
}

void pc_sheet_write_markdown(struct pc_sheet *sheet, const size_t *widths) {
    struct pc_buffer *out = &sheet->sink->out;
    const struct pc_column *columns = sheet->columns.at;
    const size_t count = sheet->columns.count;
    for (size_t i = 0; i < count; i++) {
        if (!widths[i])
            continue;
        pc_buffer_str(out, "| ");
        put_words(out, pc_bytes_str(columns[i].group), true);
        pc_buffer_str(out, columns[i].group ? " " : "");
        put_words(out, pc_bytes_str(columns[i].heading), true);
        pc_buffer_char(out, ' ');
    }
    pc_buffer_str(out, "|\n");
    for (size_t i = 0; i < count; i++)
        pc_buffer_str(out, !widths[i] ? "" : columns[i].kind == PC_COLUMN_NUMBER ? "| ---: " : "| --- ");
    pc_buffer_str(out, "|\n");
    for (size_t first = 0; first < sheet->cells.count && pc_sink_step(sheet->sink); first += count) {
        for (size_t i = 0; i < count; i++) {
            if (!widths[i])
                continue;
            pc_buffer_str(out, "| ");
            put_markdown_cell(out, &columns[i], sheet->cells.at[first + i]);
            pc_buffer_char(out, ' ');
        }
        pc_buffer_str(out, "|\n");
    }
    pc_buffer_char(out, '\n');
}

/* ---- CSV ---- */

/** Spreadsheets run a field that begins like a formula, quoted or not, unless an apostrophe comes first. In
 *  some languages they part fields at a semicolon. */
static void put_csv_text(struct pc_buffer *out, struct pc_bytes text) {
    const bool needs_quotes = has_any(text, ",;\"");
    pc_buffer_str(out, needs_quotes ? "\"" : "");
    pc_buffer_str(out, has_any(pc_bytes_first(pc_text_trim(text), 1), "=+-@") ? "'" : "");
    while (text.size) {
        const size_t quote = pc_text_find(text, "\"");
        pc_text_printable(out, pc_bytes_first(text, quote));
        pc_buffer_str(out, quote == SIZE_MAX ? "" : "\"\"");
        text = pc_bytes_after(text, quote == SIZE_MAX ? text.size : quote + 1);
    }
    pc_buffer_str(out, needs_quotes ? "\"" : "");
}

/** Which column a program gets at `place`: the main one first, and then the others in order. */
static size_t column_at(const struct pc_sheet *sheet, size_t main, size_t place) {
    return main == sheet->columns.count || place > main ? place : place ? place - 1 : main;
}

static size_t main_column(const struct pc_sheet *sheet) {
    size_t main = 0;
    while (main < sheet->columns.count && !sheet->columns.at[main].is_main)
        main++;
    return main;
}

void pc_sheet_write_csv_header(struct pc_sheet *sheet) {
    for (size_t i = 0, main = main_column(sheet); i < sheet->columns.count; i++) {
        put_csv_text(&sheet->sink->out, pc_bytes_str(sheet->columns.at[column_at(sheet, main, i)].key));
        pc_buffer_char(&sheet->sink->out, i + 1 < sheet->columns.count ? ',' : '\n');
    }
    sheet->has_header = true;
}

void pc_sheet_write_csv_row(struct pc_sheet *sheet) {
    for (size_t i = 0, main = main_column(sheet); i < sheet->columns.count; i++) {
        const struct pc_cell cell = sheet->cells.at[column_at(sheet, main, i)];
        (cell.is_bare ? pc_buffer_bytes : put_csv_text)(&sheet->sink->out, cell.text);
        pc_buffer_char(&sheet->sink->out, i + 1 < sheet->columns.count ? ',' : '\n');
    }
}

/* ---- JSON ---- */

void pc_sheet_write_json_row(struct pc_sheet *sheet) {
    pc_json_open(sheet->json, NULL, '{');
    for (size_t i = 0, main = main_column(sheet); i < sheet->columns.count; i++) {
        const char *key = sheet->columns.at[column_at(sheet, main, i)].key;
        const struct pc_cell cell = sheet->cells.at[column_at(sheet, main, i)];
        if (cell.is_bare) {
            pc_json_key(sheet->json, key);
            pc_buffer_bytes(sheet->json->out, cell.text.size ? cell.text : pc_bytes_str("null"));
        } else {
            pc_json_bytes(sheet->json, key, cell.text);
        }
    }
    pc_json_close(sheet->json, '}');
}
