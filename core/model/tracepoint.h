// Decodes the fields of a tracepoint sample.
//
// The sample holds them as raw bytes. The recording holds the tracepoint's `format` file from tracefs, which
// has a line for each field, such as "field:pid_t prev_pid; offset:24; size:4; signed:1;".
#pragma once

#include "core/base/buffer.h"

struct pc_tracepoint_field {
    const char *name;
    uint32_t offset, size;
    uint32_t item_size; // Of an array's items; else `size`.
    bool is_signed, is_text, is_pointer;
    bool is_dynamic;  // The field holds the place and length of the data.
    bool is_relative; // And that place counts from the field's end.
};

struct pc_tracepoint {
    PC_VEC(struct pc_tracepoint_field) fields; // Without the `common_` ones.
};

/** Lines that make no sense are passed over. */
void pc_tracepoint_parse(struct pc_arena *arena, struct pc_bytes format, struct pc_tracepoint *out);
/** Appends one field's value: text as it is, numbers in decimal, pointers in hex, arrays in brackets. */
void pc_tracepoint_value(const struct pc_tracepoint_field *field, struct pc_bytes raw, bool big_endian,
                         struct pc_buffer *out);
/** Appends "name=value name=value". */
void pc_tracepoint_text(const struct pc_tracepoint *tracepoint, struct pc_bytes raw, bool big_endian,
                        struct pc_buffer *out);
