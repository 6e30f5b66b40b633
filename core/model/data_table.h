// Tables of typed columns for the library's callers, laid out as Apache Arrow has them, so that a data frame
// can take them without a copy.
//
// A table is filled a column at a time with pc_data_table_array(), or a cell at a time with the functions
// that append. Its memory comes from the job's budget, and is its own once it is finished.
#pragma once

#include "core/base/buffer.h"

struct pc_table_column {
    struct pc_data_column info; // Its pointers are set when the table is finished.
    size_t rows, nulls;
    struct pc_buffer values, validity;
    PC_VEC(int32_t) offsets;
};

struct pc_data_table {
    struct pc_arena arena;
    struct pc_context memory; // The arena's, once the table is finished.
    atomic_size_t owners;
    PC_VEC(struct pc_table_column *) columns;
};

/** It has one owner. NULL if the context failed. */
struct pc_data_table *pc_data_table_create(struct pc_context *ctx);
struct pc_data_table *pc_data_table_retain(struct pc_data_table *table);
/** Makes it independent of the context, which has not failed. */
void pc_data_table_finish(struct pc_data_table *table);

/** The name is copied. NULL on failure, which the functions below take. */
struct pc_table_column *pc_data_table_add(struct pc_data_table *table, const char *name,
                                          enum pc_value_type type);
/** Adds a column of numbers, and returns its `rows` values for the caller to store. NULL on failure. */
void *pc_data_table_array(struct pc_data_table *table, const char *name, enum pc_value_type type,
                          size_t rows);

/** `value` points to a number of the column's type. */
void pc_column_append_number(struct pc_table_column *column, const void *value);
void pc_column_append_bool(struct pc_table_column *column, bool value);
/** Bytes that are not UTF-8 become U+FFFD. */
void pc_column_append_text(struct pc_table_column *column, struct pc_bytes text);
/** For text that is known to be UTF-8. */
void pc_column_append_utf8(struct pc_table_column *column, struct pc_bytes text);
void pc_column_append_ids(struct pc_table_column *column, const uint32_t *ids, size_t count);
void pc_column_append_null(struct pc_table_column *column);
/** Gives another type to a column that has only nulls so far. */
void pc_column_set_type(struct pc_table_column *column, enum pc_value_type type);
