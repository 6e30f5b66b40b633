#include "formats/pprof/reader_resume.h"

#include "core/io/protobuf.h"
#include "formats/pprof/fields.h"

enum { FIELDS_IN_A_ROW = 3, MOST_INNER_FIELDS = 64, POLL_BYTES = 1 << 16 };

/** The fields that a message may have, and those that tell it from any part of another, as bits. */
static const struct layout {
    uint32_t allowed, required;
} layouts[] = {
    [PC_PPROF_SAMPLE] = {.allowed = 0x0e, .required = 0x06},   // location_id, value
    [PC_PPROF_LOCATION] = {.allowed = 0x3e, .required = 0x12}, // id, line
    [PC_PPROF_FUNCTION] = {.allowed = 0x3e, .required = 0x06}, // id, name
};

static bool has_layout(struct pc_bytes message, struct layout layout) {
    uint32_t seen = 0;
    struct pc_cursor fields = pc_cursor_over(message, false);
    struct pc_wire_field field;
    for (unsigned count = 0; pc_protobuf_next_field(&fields, &field); count++) {
        if (count == MOST_INNER_FIELDS || field.number >= 32 || !(layout.allowed >> field.number & 1))
            return false;
        seen |= 1U << field.number;
    }
    return !fields.failed && (seen & layout.required) == layout.required;
}

static bool fits_run(const struct pc_wire_field *field, unsigned place) {
    if (field->type != PC_WIRE_BYTES)
        return false;
    if (field->number == PC_PPROF_STRING)
        return (place == 0) == (field->bytes.size == 0);
    return field->number < PC_COUNT(layouts) && layouts[field->number].required &&
           has_layout(field->bytes, layouts[field->number]);
}

static bool begins_run(struct pc_bytes rest) {
    struct pc_cursor fields = pc_cursor_over(rest, false);
    uint32_t kind = rest.data[0] >> 3;
    struct pc_wire_field field;
    for (unsigned place = 0; place < FIELDS_IN_A_ROW; place++)
        if (!pc_protobuf_next_field(&fields, &field) || field.number != kind || !fits_run(&field, place))
            return false;
    return true;
}

size_t pc_pprof_find_resumption(struct pc_context *ctx, struct pc_bytes rest) {
    for (size_t at = 1; at < rest.size && (at % POLL_BYTES || pc_poll(ctx)); at++)
        if (begins_run(pc_bytes_after(rest, at)))
            return at;
    return rest.size;
}
