// Writes JSON as a stream, on one line, without building a tree.
//
//     pc_json_open(&json, NULL, '{');
//     pc_json_uint(&json, "samples", 3);
//     pc_json_close(&json, '}');
//
// A `key` of NULL is for a value in an array or at the top. Names from a recording may be any bytes, and
// always come out as valid UTF-8.
#pragma once

#include "core/base/buffer.h"

/** Set up as `{.out = buffer}`. */
struct pc_json {
    struct pc_buffer *out;
    bool comma; // Before the next value.
};

/** `bracket` is one of { [ and of } ]. */
void pc_json_open(struct pc_json *json, const char *key, char bracket);
void pc_json_close(struct pc_json *json, char bracket);
/** Begins a value that the caller then appends to `out` itself. */
void pc_json_key(struct pc_json *json, const char *key);
/** Ends a top-level value and its line. */
void pc_json_end_line(struct pc_json *json);

/** Any bytes give valid JSON. `<` is escaped too, so the result can stand inside a script element. */
void pc_json_bytes(struct pc_json *json, const char *key, struct pc_bytes text);
/** NULL gives null. */
void pc_json_string(struct pc_json *json, const char *key, const char *text);
void pc_json_int(struct pc_json *json, const char *key, int64_t value);
void pc_json_uint(struct pc_json *json, const char *key, uint64_t value);
/** Many values of an array at once. UINT32_MAX gives null. */
void pc_json_indexes(struct pc_json *json, const uint32_t *values, size_t count);
void pc_json_fixed(struct pc_json *json, const char *key, double value, unsigned decimals);
void pc_json_bool(struct pc_json *json, const char *key, bool value);
/** A string such as "0x7f12", since JSON's numbers are doubles. */
void pc_json_address(struct pc_json *json, const char *key, uint64_t value);
