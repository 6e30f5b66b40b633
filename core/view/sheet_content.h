// The columns and cells of a table that is being written. sheet.h fills them in.
#pragma once

#include "core/io/json.h"
#include "core/io/sink.h"
#include "core/model/names.h"

enum pc_sheet_style { PC_SHEET_TEXT, PC_SHEET_MARKDOWN, PC_SHEET_CSV, PC_SHEET_JSON };

static inline bool pc_sheet_is_for_people(enum pc_sheet_style style) {
    return style == PC_SHEET_TEXT || style == PC_SHEET_MARKDOWN;
}

enum pc_column_kind {
    PC_COLUMN_NUMBER, // Aligned to the right, and never shortened.
    PC_COLUMN_WORD,   // Our own, such as a mark; never shortened.
    /* Names from an input. Each kind is shortened in its way, and different names stay different. */
    PC_COLUMN_FUNCTION,
    PC_COLUMN_PATH,
    PC_COLUMN_NAME,
    PC_COLUMN_CODE, // A line of source, which loses its end.
};

struct pc_column {
    const char *heading; // For people; NULL leaves the column out for them.
    const char *key;     // For programs; likewise.
    const char *group;   // For people: a title over the neighbouring columns that have it.
    enum pc_column_kind kind;
    bool is_main;         // It says what the row is, so it gets most of the width, and comes first in CSV.
    unsigned drop_order;  // Where the width is short, columns go from the highest number down; 0 stays.
    unsigned least_width; // Of a number, where there is room; of a name, where there is not.
};

struct pc_cell {
    struct pc_bytes text;
    uint32_t depth; // Of its indentation.
    bool is_bare;   // JSON has it without quotes.
};

struct pc_sheet {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_sink *sink;
    enum pc_sheet_style style;
    size_t width;           // 0 if nothing is shortened.
    unsigned mean_decimals; // Set by the caller, for a mean that is neither a time nor a whole number.
    struct pc_json *json; // For that style, set by the caller: each row becomes an object in its open array.

    PC_VEC(struct pc_column) columns; // Those that this style shows.
    PC_VEC(bool) is_shown;            // For each that was declared.
    PC_VEC(struct pc_cell) cells;     // For programs, only those of the current row.
    size_t next_column;
    bool has_header;
    struct pc_buffer number;
};
