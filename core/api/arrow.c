// Hands a table over through Apache Arrow's C stream interface, which pandas, Polars and DuckDB read.
//
// The interface is three structs whose layout Arrow's specification fixes, so no Arrow library is needed. A
// consumer may move any array or schema out of its parent and release it on its own. So each has its own
// block of memory, and its own share in the table that holds the values.
#include "core/model/data_table.h"

#include <errno.h>
#include <stdlib.h>

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

enum { NULLABLE = 2, UNKNOWN_NULL_COUNT = -1 };
/** DuckDB gives each batch to a thread, and stores rows in groups of this many. */
enum { BATCH_ROWS = 122880 };

/** What an array, a schema or a stream owns. */
struct node {
    struct pc_data_table *table;
    size_t next_row; // Of a stream.
    const void *buffers[3];
    void *pointers, *children;
};

static void destroy_node(struct node *node) {
    pc_data_table_destroy(node->table);
    free(node->pointers);
    free(node->children);
    free(node);
}

/** The children are zeroed. NULL if memory is short. */
static struct node *create_node(struct pc_data_table *table, size_t children, size_t child_bytes) {
    struct node *node = malloc(sizeof *node);
    if (!node)
        return NULL;
    *node = (struct node){.table = pc_data_table_retain(table),
                          .pointers = calloc(children + 1, sizeof(void *)),
                          .children = calloc(children + 1, child_bytes)};
    if (node->pointers && node->children)
        return node;
    destroy_node(node);
    return NULL;
}

/* ---- Schemas ---- */

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    destroy_node(schema->private_data);
    schema->release = NULL;
}

static bool init_schema(struct ArrowSchema *schema, struct pc_data_table *table, const char *format,
                        const char *name, size_t children) {
    struct node *node = create_node(table, children, sizeof *schema);
    if (!node)
        return false;
    *schema = (struct ArrowSchema){.format = format,
                                   .name = name,
                                   .flags = NULLABLE,
                                   .n_children = (int64_t)children,
                                   .children = (struct ArrowSchema **)node->pointers,
                                   .release = release_schema,
                                   .private_data = node};
    for (size_t i = 0; i < children; i++)
        schema->children[i] = (struct ArrowSchema *)node->children + i;
    return true;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    static const char *const formats[] = {
        [PC_VALUE_INT32] = "i",  [PC_VALUE_UINT32] = "I", [PC_VALUE_INT64] = "l", [PC_VALUE_UINT64] = "L",
        [PC_VALUE_DOUBLE] = "g", [PC_VALUE_BOOL] = "b",   [PC_VALUE_TEXT] = "u",  [PC_VALUE_IDS] = "+l"};
    struct pc_data_table *table = ((struct node *)stream->private_data)->table;
    if (!init_schema(out, table, "+s", "", table->columns.count))
        return ENOMEM;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct pc_data_column *column = &table->columns.at[i]->info;
        const bool is_list = column->type == PC_VALUE_IDS;
        if (!init_schema(out->children[i], table, formats[column->type], column->name, is_list) ||
            (is_list && !init_schema(out->children[i]->children[0], table, "I", "item", 0))) {
            release_schema(out);
            return ENOMEM;
        }
    }
    return 0;
}

/* ---- Arrays ---- */

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    destroy_node(array->private_data);
    array->release = NULL;
}

/** It has one buffer so far, for the validity, which is NULL. */
static bool init_array(struct ArrowArray *array, struct pc_data_table *table, size_t length,
                       size_t children) {
    struct node *node = create_node(table, children, sizeof *array);
    if (!node)
        return false;
    *array = (struct ArrowArray){.length = (int64_t)length,
                                 .n_buffers = 1,
                                 .n_children = (int64_t)children,
                                 .buffers = node->buffers,
                                 .children = (struct ArrowArray **)node->pointers,
                                 .release = release_array,
                                 .private_data = node};
    for (size_t i = 0; i < children; i++)
        array->children[i] = (struct ArrowArray *)node->children + i;
    return true;
}

static bool init_column(struct ArrowArray *array, struct pc_data_table *table,
                        const struct pc_table_column *column, size_t first, size_t rows) {
    const struct pc_data_column *info = &column->info;
    const bool is_list = info->type == PC_VALUE_IDS;
    if (!init_array(array, table, rows, is_list))
        return false;
    array->offset = (int64_t)first;
    array->null_count = info->validity ? UNKNOWN_NULL_COUNT : 0;
    array->buffers[0] = info->validity;
    if (is_list || info->type == PC_VALUE_TEXT)
        array->buffers[array->n_buffers++] = info->offsets;
    struct ArrowArray *holder = is_list ? array->children[0] : array;
    if (is_list && !init_array(holder, table, (size_t)info->offsets[column->rows], 0))
        return false;
    holder->buffers[holder->n_buffers++] = info->values;
    return true;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct node *node = stream->private_data;
    struct pc_data_table *table = node->table;
    const size_t rows = PC_MIN(pc_data_table_rows(table) - node->next_row, BATCH_ROWS);
    *out = (struct ArrowArray){0}; // Without `release`, it marks the end.
    if (rows == 0)
        return 0;
    if (!init_array(out, table, rows, table->columns.count))
        return ENOMEM;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!init_column(out->children[i], table, table->columns.at[i], node->next_row, rows)) {
            release_array(out);
            return ENOMEM;
        }
    }
    node->next_row += rows;
    return 0;
}

/* ---- The stream ---- */

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "out of memory"; // Nothing else can fail.
}

static void release_stream(struct ArrowArrayStream *stream) {
    destroy_node(stream->private_data);
    stream->release = NULL;
}

enum pc_status pc_data_table_to_arrow(struct pc_data_table *table, struct ArrowArrayStream *stream_out) {
    struct node *node = table ? create_node(table, 0, 1) : NULL;
    *stream_out = (struct ArrowArrayStream){.get_schema = get_schema,
                                            .get_next = get_next,
                                            .get_last_error = get_last_error,
                                            .release = node ? release_stream : NULL,
                                            .private_data = node};
    return node ? PC_OK : PC_E_NOMEM;
}
