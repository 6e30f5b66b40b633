// The fields of a small protobuf message, by number. The native hook has a dozen messages of a few numbers
// and strings each, and millions of them in a trace, so they are read where they lie.
#pragma once

#include "core/io/protobuf.h"

enum { PC_FIELDS_KEPT = 9 };

/** A field that is absent is 0 or empty, and of one that is repeated the last counts. */
struct pc_fields {
    uint64_t number[PC_FIELDS_KEPT];
    struct pc_bytes bytes[PC_FIELDS_KEPT];
};

/** False if the bytes are no message. */
static inline bool pc_fields_parse(struct pc_bytes message, struct pc_fields *out) {
    *out = (struct pc_fields){0};
    struct pc_cursor c = pc_cursor_over(message, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&c, &field);) {
        if (field.number < PC_FIELDS_KEPT && field.type == PC_WIRE_BYTES)
            out->bytes[field.number] = field.bytes;
        else if (field.number < PC_FIELDS_KEPT)
            out->number[field.number] = field.value;
    }
    return !c.failed;
}
