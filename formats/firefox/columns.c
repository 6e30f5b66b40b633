#include "formats/firefox/columns.h"

void pc_firefox_begin_table(struct pc_firefox *w, const char *key, size_t length) {
    pc_json_open(&w->json, key, '{');
    pc_json_uint(&w->json, "length", length);
}

void pc_firefox_literal(struct pc_firefox *w, const char *json) {
    pc_json_key(&w->json, NULL);
    pc_buffer_str(w->json.out, json);
}

void pc_firefox_constant_column(struct pc_firefox *w, const char *key, size_t count, const char *value) {
    PC_FIREFOX_COLUMN (w, key, i, count)
        pc_firefox_literal(w, value);
}

enum { ROWS_IN_A_PART = PC_SINK_CHUNK_BYTES / 8 };

struct index_column {
    const struct pc_firefox *writer;
    size_t count;
    pc_firefox_index_reader *read;
    const void *user;
};

static void encode_indexes(void *user, size_t part, struct pc_buffer *out) {
    const struct index_column *column = user;
    const size_t end = PC_MIN((part + 1) * ROWS_IN_A_PART, column->count);
    struct pc_json json = {.out = out, .comma = part != 0};
    uint32_t values[256];
    for (size_t first = part * ROWS_IN_A_PART; first < end; first += PC_COUNT(values)) {
        const size_t count = PC_MIN(end - first, PC_COUNT(values));
        column->read(column->writer, column->user, first, count, values);
        pc_json_indexes(&json, values, count);
    }
}

void pc_firefox_index_column(struct pc_firefox *w, const char *key, size_t count,
                             pc_firefox_index_reader *read, const void *user) {
    struct index_column column = {.writer = w, .count = count, .read = read, .user = user};
    pc_json_open(&w->json, key, '[');
    pc_sink_write_parts(w->sink,
                        (struct pc_sink_parts){.count = (count + ROWS_IN_A_PART - 1) / ROWS_IN_A_PART,
                                               .encode = encode_indexes,
                                               .user = &column});
    pc_json_close(&w->json, ']');
}

void pc_firefox_string(struct pc_firefox *w, uint32_t string) {
    pc_json_uint(&w->json, NULL, pc_used_number(&w->arena, &w->strings, string));
}

void pc_firefox_milliseconds(struct pc_firefox *w, const char *key, double nanoseconds) {
    pc_json_fixed(&w->json, key, nanoseconds / 1e6, 6);
}
