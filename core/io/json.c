#include "core/io/json.h"

#include "core/base/decimal.h"
#include "core/base/text.h"

#include <inttypes.h>

static bool is_plain(uint8_t c) {
    return c >= 0x20 && c < 0x7f && c != '"' && c != '\\' && c != '<';
}

/** Appends the character that `text` begins with, and returns its length. */
static size_t add_special(struct pc_buffer *out, struct pc_bytes text) {
    size_t length = pc_utf8_length(text);
    const uint8_t *c = text.data;
    if (length == 0) {
        pc_buffer_str(out, "\xef\xbf\xbd");
        return 1;
    }
    if (c[0] == '"' || c[0] == '\\') {
        pc_buffer_char(out, '\\');
        pc_buffer_add(out, c, 1);
    } else if (length == 1 || (c[0] == 0xc2 && c[1] < 0xa0)) { // JSON is printed on terminals too.
        pc_buffer_str(out, "\\u00");
        pc_buffer_hex(out, pc_bytes_of(c + length - 1, 1));
    } else {
        pc_buffer_add(out, c, length);
    }
    return length;
}

static void add_quoted(struct pc_buffer *out, struct pc_bytes text) {
    pc_buffer_char(out, '"');
    while (text.size) {
        size_t done = 0;
        while (done < text.size && is_plain(text.data[done]))
            done++;
        pc_buffer_add(out, text.data, done);
        if (done < text.size)
            done += add_special(out, pc_bytes_after(text, done));
        text = pc_bytes_after(text, done);
    }
    pc_buffer_char(out, '"');
}

void pc_json_key(struct pc_json *json, const char *key) {
    if (json->comma)
        pc_buffer_char(json->out, ',');
    json->comma = true;
    if (key) {
        add_quoted(json->out, pc_bytes_str(key));
        pc_buffer_char(json->out, ':');
    }
}

void pc_json_open(struct pc_json *json, const char *key, char bracket) {
    pc_json_key(json, key);
    pc_buffer_char(json->out, bracket);
    json->comma = false;
}

void pc_json_close(struct pc_json *json, char bracket) {
    pc_buffer_char(json->out, bracket);
    json->comma = true;
}

void pc_json_end_line(struct pc_json *json) {
    pc_buffer_char(json->out, '\n');
    json->comma = false;
}

void pc_json_bytes(struct pc_json *json, const char *key, struct pc_bytes text) {
    pc_json_key(json, key);
    add_quoted(json->out, text);
}

void pc_json_string(struct pc_json *json, const char *key, const char *text) {
    pc_json_key(json, key);
    if (text)
        add_quoted(json->out, pc_bytes_str(text));
    else
        pc_buffer_str(json->out, "null");
}

void pc_json_int(struct pc_json *json, const char *key, int64_t value) {
    pc_json_key(json, key);
    pc_buffer_int(json->out, value);
}

void pc_json_uint(struct pc_json *json, const char *key, uint64_t value) {
    pc_json_key(json, key);
    pc_buffer_uint(json->out, value);
}

void pc_json_indexes(struct pc_json *json, const uint32_t *values, size_t count) {
    uint8_t *to = pc_buffer_reserve(json->out, count * (1 + PC_DECIMAL_BYTES));
    if (!to)
        return;
    for (size_t i = 0; i < count; i++) {
        *to = ',';
        to += i > 0 || json->comma;
        to = values[i] == UINT32_MAX ? (uint8_t *)memcpy(to, "null", sizeof "null") + strlen("null")
                                     : pc_store_decimal(to, values[i], 1);
    }
    json->out->size = (size_t)(to - json->out->data);
    json->comma |= count != 0;
}

void pc_json_fixed(struct pc_json *json, const char *key, double value, unsigned decimals) {
    pc_json_key(json, key);
    pc_buffer_fixed(json->out, value, decimals);
}

void pc_json_bool(struct pc_json *json, const char *key, bool value) {
    pc_json_key(json, key);
    pc_buffer_str(json->out, value ? "true" : "false");
}

void pc_json_address(struct pc_json *json, const char *key, uint64_t value) {
    pc_json_key(json, key);
    pc_buffer_printf(json->out, "\"0x%" PRIx64 "\"", value);
}
