#include "formats/firefox/read/table.h"

enum { MOST_COLUMNS = 8, WIDEST_ROW = 16, MILLION = 1000000 };

/** Gecko's rows, until the schema is known. The numbers are in millionths. */
struct rows {
    pc_json_integers cells[WIDEST_ROW]; // By position. Each ends with its last value that is not null.
    size_t count;
    int64_t positions[MOST_COLUMNS], weight_position; // From the schema; else PC_JSON_NONE.
};

static void load_rows(struct pc_json_document *document, struct rows *rows) {
    PC_JSON_ITEMS (document) {
        size_t position = 0;
        PC_JSON_ITEMS (document) {
            if (position < WIDEST_ROW && document->json.token != PC_JSON_NULL) {
                pc_json_integers *cells = &rows->cells[position];
                while (cells->count < rows->count && PC_VEC_PUSH(&document->arena, cells, PC_JSON_NONE))
                    continue;
                PC_VEC_PUSH(&document->arena, cells, pc_json_integer(document, 6));
            }
            position++;
        }
        rows->count++;
    }
}

static void load_schema(struct pc_json_document *document, const struct pc_firefox_column *columns,
                        size_t count, struct rows *rows) {
    PC_JSON_MEMBERS (document) {
        for (size_t i = 0; i < count; i++)
            if (pc_json_key_is(document, columns[i].name))
                rows->positions[i] = pc_json_integer(document, 0);
        if (pc_json_key_is(document, "weight"))
            rows->weight_position = pc_json_integer(document, 0);
    }
}

static int64_t cell_at(const struct rows *rows, size_t row, int64_t position) {
    return (uint64_t)position < WIDEST_ROW ? pc_json_cell(&rows->cells[position], (int64_t)row) : PC_JSON_BAD;
}

static void take_column(struct pc_arena *arena, const struct rows *rows, int64_t position,
                        const struct pc_firefox_column *column) {
    if (position == PC_JSON_NONE || !PC_VEC_RESIZE(arena, column->out, rows->count))
        return;
    for (size_t row = 0; row < rows->count; row++) {
        const int64_t cell = cell_at(rows, row, position);
        column->out->at[row] = cell <= PC_JSON_BAD || column->is_time ? cell : cell / MILLION;
    }
}

static void take_weights(struct pc_arena *arena, const struct rows *rows,
                         struct pc_firefox_weights *weights) {
    if (rows->weight_position == PC_JSON_NONE || !PC_VEC_RESIZE(arena, &weights->values, rows->count))
        return;
    weights->are_given = true;
    for (size_t row = 0; row < rows->count; row++) {
        const int64_t cell = cell_at(rows, row, rows->weight_position);
        weights->values.at[row] = pc_decimal_of(cell == PC_JSON_NONE ? MILLION : cell, MILLION);
        weights->values.at[row].is_valid = cell != PC_JSON_BAD;
    }
}

static void load_weights_member(struct pc_json_document *document, struct pc_firefox_weights *weights) {
    if (pc_json_key_is(document, "weight")) {
        weights->are_given = document->json.token != PC_JSON_NULL;
        pc_json_read_decimals(document, &weights->values);
    } else if (pc_json_key_is(document, "weightType") && document->json.token != PC_JSON_NULL) {
        weights->type = pc_json_is_text(document, "samples")      ? PC_WEIGHT_SAMPLES
                        : pc_json_is_text(document, "tracing-ms") ? PC_WEIGHT_MILLISECONDS
                        : pc_json_is_text(document, "bytes")      ? PC_WEIGHT_BYTES
                                                                  : PC_WEIGHT_UNKNOWN;
    }
}

static void load_column(struct pc_json_document *document, const struct pc_firefox_column *columns,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pc_json_key_is(document, columns[i].name)) {
            pc_json_read_integers(document, columns[i].is_time ? 6 : 0, columns[i].out);
            return;
        }
    }
}

void pc_firefox_load_table(struct pc_json_document *document, const struct pc_firefox_column *columns,
                           size_t count, struct pc_firefox_weights *weights) {
    struct rows rows = {.weight_position = PC_JSON_NONE};
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        rows.positions[i] = PC_JSON_NONE;
    count = PC_MIN(count, MOST_COLUMNS);
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "data"))
            load_rows(document, &rows);
        else if (pc_json_key_is(document, "schema"))
            load_schema(document, columns, count, &rows);
        else if (weights && strncmp(document->key, "weight", strlen("weight")) == 0)
            load_weights_member(document, weights);
        else
            load_column(document, columns, count);
    }
    for (size_t i = 0; i < count; i++) {
        take_column(&document->arena, &rows, rows.positions[i], &columns[i]);
        if (!pc_json_is_closed(document))
            columns[i].out->count = 0;
    }
    if (weights)
        take_weights(&document->arena, &rows, weights);
    for (size_t i = 0; i < WIDEST_ROW; i++)
        pc_arena_free(&document->arena, rows.cells[i].at);
}
