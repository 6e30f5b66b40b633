// Protobuf has no magic, so the probe goes by whether the fields are those of a Profile.
#include "formats/pprof/reader.h"

#include "formats/pprof/reader_tables.h"

enum { LAST_INNER_FIELD = 15 };

static bool is_message(uint32_t number) {
    return number < PC_PPROF_STRING || number == PC_PPROF_PERIOD_TYPE;
}

static bool parses_as_message(const struct pc_wire_field *outer) {
    bool only_numbers = outer->number != PC_PPROF_SAMPLE && outer->number != PC_PPROF_LOCATION;
    struct pc_cursor fields = pc_cursor_over(outer->bytes, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);)
        if (field.number > LAST_INNER_FIELD ||
            (only_numbers && field.number <= 2 && field.type != PC_WIRE_VARINT))
            return false;
    return !fields.failed;
}

static bool fits(const struct pc_wire_field *field) {
    if (is_message(field->number))
        return field->type == PC_WIRE_BYTES && parses_as_message(field);
    if (field->number == PC_PPROF_STRING)
        return field->type == PC_WIRE_BYTES;
    return field->number > PC_PPROF_DOC_URL || field->number == PC_PPROF_COMMENT ||
           field->type == PC_WIRE_VARINT;
}

enum pc_match pc_pprof_probe(struct pc_bytes head) {
    bool has_strings = false;
    size_t messages = 0;
    struct pc_cursor fields = pc_cursor_over(head, false);
    struct pc_wire_field field;
    bool sound = true;
    while (sound && pc_protobuf_next_field(&fields, &field)) {
        if (field.number == PC_PPROF_STRING && !has_strings && field.bytes.size > 0)
            return PC_MATCH_NO;
        sound = fits(&field);
        has_strings |= sound && field.number == PC_PPROF_STRING;
        messages += sound && is_message(field.number) && field.bytes.size > 0;
    }
    bool whole = sound && !fields.failed;
    // Text does not pass for several messages in a row, while a damaged profile still does.
    if ((whole && has_strings) || messages > 2)
        return PC_MATCH_LIKELY;
    return messages > 0 || (has_strings && head.size >= PC_PROBE_BYTES) ? PC_MATCH_POSSIBLE : PC_MATCH_NO;
}
