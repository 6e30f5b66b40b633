#include "core/view/sheet_table.h"

#include "core/base/text.h"
#include "core/model/data_table.h"

/** A sheet spells a number as "-12" or "3.1250", and a truth value as a word. */
static void append_bare(struct pc_table_column *column, struct pc_bytes text) {
    uint64_t digits = 0;
    double scale = 0; // 0 until the point.
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] >= '0' && text.data[i] <= '9')
            digits = digits * 10 + (uint64_t)(text.data[i] - '0');
        scale = text.data[i] == '.' ? 1 : scale * 10;
    }
    const int64_t integer = (int64_t)(pc_bytes_starts(text, "-") ? 0 - digits : digits);
    const bool is_bool = pc_bytes_is(text, "true") || pc_bytes_is(text, "false");
    if (column->nulls == column->rows)
        pc_column_set_type(column, is_bool ? PC_VALUE_BOOL : scale > 0 ? PC_VALUE_DOUBLE : PC_VALUE_INT64);
    if (column->info.type == PC_VALUE_TEXT)
        pc_column_append_text(column, text);
    else if (column->info.type == PC_VALUE_BOOL)
        pc_column_append_bool(column, pc_bytes_is(text, "true"));
    else if (column->info.type == PC_VALUE_DOUBLE)
        pc_column_append_number(column, &(double){(double)integer / (scale > 0 ? scale : 1)});
    else
        pc_column_append_number(column, &integer);
}

void pc_sheet_fill_table(struct pc_sheet *sheet) {
    struct pc_data_table *table = sheet->sink->table;
    const bool adds_columns = table->columns.count == 0;
    size_t place = 0;
    for (int is_main = 1; is_main >= 0; is_main--) {
        for (size_t i = 0; i < sheet->columns.count; i++) {
            if (sheet->columns.at[i].is_main != is_main)
                continue;
            if (adds_columns)
                pc_data_table_add(table, sheet->columns.at[i].key, PC_VALUE_TEXT);
            if (i >= sheet->cells.count || !pc_ok(sheet->job->ctx))
                continue;
            struct pc_table_column *column = table->columns.at[place++];
            const struct pc_cell cell = sheet->cells.at[i];
            if (!cell.is_bare)
                pc_column_append_text(column, cell.text);
            else if (cell.text.size)
                append_bare(column, cell.text);
            else
                pc_column_append_null(column);
        }
    }
}
