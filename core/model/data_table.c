#include "core/model/data_table.h"

#include "core/base/text.h"

static bool has_offsets(enum pc_value_type type) {
    return type == PC_VALUE_TEXT || type == PC_VALUE_IDS;
}

static size_t bytes_of_number(enum pc_value_type type) {
    return type == PC_VALUE_INT32 || type == PC_VALUE_UINT32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

struct pc_data_table *pc_data_table_create(struct pc_context *ctx) {
    struct pc_data_table *table = pc_arena_create(ctx, sizeof *table);
    if (table)
        atomic_init(&table->owners, 1);
    return table;
}

struct pc_data_table *pc_data_table_retain(struct pc_data_table *table) {
    atomic_fetch_add(&table->owners, 1);
    return table;
}

void pc_data_table_destroy(struct pc_data_table *table) {
    if (!table || atomic_fetch_sub(&table->owners, 1) != 1)
        return;
    struct pc_context memory; // The table's own is freed along with it.
    pc_context_init(&memory, NULL);
    pc_arena_move(&table->arena, &memory);
    pc_arena_destroy(table);
}

void pc_data_table_finish(struct pc_data_table *table) {
    static const uint64_t nothing;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct pc_table_column *column = table->columns.at[i];
        column->info.values = column->values.data ? (const void *)column->values.data : &nothing;
        column->info.offsets = has_offsets(column->info.type) ? column->offsets.at : NULL;
        column->info.validity = column->nulls ? column->validity.data : NULL;
    }
    pc_context_init(&table->memory, NULL);
    pc_arena_move(&table->arena, &table->memory);
}

size_t pc_data_table_rows(const struct pc_data_table *table) {
    return table->columns.count ? table->columns.at[0]->rows : 0;
}

const struct pc_data_column *pc_data_table_column(const struct pc_data_table *table, size_t index) {
    return index < table->columns.count ? &table->columns.at[index]->info : NULL;
}

struct pc_table_column *pc_data_table_add(struct pc_data_table *table, const char *name,
                                          enum pc_value_type type) {
    struct pc_arena *arena = &table->arena;
    struct pc_table_column *column = PC_NEW(arena, struct pc_table_column);
    if (!column)
        return NULL;
    struct pc_buffer valid_name = {.arena = arena};
    pc_text_utf8(&valid_name, pc_bytes_str(name));
    *column = (struct pc_table_column){.info = {.name = pc_buffer_cstr(&valid_name), .type = type},
                                       .values = {.arena = arena},
                                       .validity = {.arena = arena}};
    return PC_VEC_PUSH(arena, &column->offsets, 0) && PC_VEC_PUSH(arena, &table->columns, column) ? column
                                                                                                  : NULL;
}

void *pc_data_table_array(struct pc_data_table *table, const char *name, enum pc_value_type type,
                          size_t rows) {
    struct pc_table_column *column = pc_data_table_add(table, name, type);
    if (!column)
        return NULL;
    column->rows = rows;
    return column->values.data = pc_arena_resize(&table->arena, NULL, rows, bytes_of_number(type));
}

/* ---- Appending ---- */

static void set_bit(struct pc_buffer *bits, size_t index, bool value) {
    if (index / 8 >= bits->size)
        pc_buffer_fill(bits, UINT8_MAX, index / 8 + 1 - bits->size);
    if (!value && index / 8 < bits->size)
        bits->data[index / 8] &= (uint8_t) ~(1U << index % 8);
}

/** After the row's value has been appended. */
static void end_row(struct pc_table_column *column, bool is_valid) {
    struct pc_arena *arena = column->values.arena;
    if (has_offsets(column->info.type)) {
        const size_t end = column->values.size / (column->info.type == PC_VALUE_IDS ? sizeof(uint32_t) : 1);
        if (end > INT32_MAX)
            pc_fail(arena->ctx, PC_E_LIMIT, "the column %s is too large for a table; filter the samples",
                    column->info.name);
        PC_VEC_PUSH(arena, &column->offsets, (int32_t)(end & INT32_MAX));
    }
    column->nulls += !is_valid;
    if (column->nulls)
        set_bit(&column->validity, column->rows, is_valid);
    column->rows++;
}

void pc_column_append_number(struct pc_table_column *column, const void *value) {
    if (!column)
        return;
    pc_buffer_add(&column->values, value, bytes_of_number(column->info.type));
    end_row(column, true);
}

void pc_column_append_bool(struct pc_table_column *column, bool value) {
    if (!column)
        return;
    set_bit(&column->values, column->rows, value);
    end_row(column, true);
}

void pc_column_append_text(struct pc_table_column *column, struct pc_bytes text) {
    if (!column)
        return;
    pc_text_utf8(&column->values, text);
    end_row(column, true);
}

void pc_column_append_utf8(struct pc_table_column *column, struct pc_bytes text) {
    if (!column)
        return;
    pc_buffer_bytes(&column->values, text);
    end_row(column, true);
}

void pc_column_append_ids(struct pc_table_column *column, const uint32_t *ids, size_t count) {
    if (!column)
        return;
    pc_buffer_add(&column->values, ids, count * sizeof *ids);
    end_row(column, true);
}

void pc_column_append_null(struct pc_table_column *column) {
    if (!column)
        return;
    if (column->info.type == PC_VALUE_BOOL)
        set_bit(&column->values, column->rows, false);
    else if (!has_offsets(column->info.type))
        pc_buffer_fill(&column->values, 0, bytes_of_number(column->info.type));
    end_row(column, false);
}

void pc_column_set_type(struct pc_table_column *column, enum pc_value_type type) {
    if (!column || column->info.type == type)
        return;
    const size_t rows = column->rows;
    column->info.type = type;
    column->rows = column->nulls = column->values.size = 0;
    column->offsets.count = 1;
    for (size_t i = 0; i < rows; i++)
        pc_column_append_null(column);
}
