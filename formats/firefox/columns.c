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

void pc_firefox_string(struct pc_firefox *w, uint32_t string) {
    pc_json_uint(&w->json, NULL, pc_used_number(&w->arena, &w->strings, string));
}

void pc_firefox_milliseconds(struct pc_firefox *w, const char *key, double nanoseconds) {
    pc_json_fixed(&w->json, key, nanoseconds / 1e6, 6);
}
