#include "formats/firefox/columns.h"

#include "core/base/decimal.h"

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

void pc_firefox_add_milliseconds(struct pc_buffer *out, uint64_t whole, uint32_t nanoseconds) {
    uint8_t *to = pc_buffer_reserve(out, (size_t)2 * PC_DECIMAL_BYTES);
    if (!to)
        return;
    to = pc_store_decimal(to, whole, 1);
    if (nanoseconds) {
        *to++ = '.';
        to = pc_store_decimal(to, nanoseconds, 6);
        while (to[-1] == '0')
            to--;
    }
    out->size = (size_t)(to - out->data);
}

void pc_firefox_milliseconds(struct pc_firefox *w, const char *key, uint64_t nanoseconds) {
    pc_json_key(&w->json, key);
    pc_firefox_add_milliseconds(w->json.out, nanoseconds / PC_NS_PER_MS,
                                (uint32_t)(nanoseconds % PC_NS_PER_MS));
}
