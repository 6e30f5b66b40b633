// Protobuf has no magic, so the probe goes by whether the fields are those of a Profile. Other protobuf files
// begin alike: a Perfetto trace is a run of field 1 too. So the fields within each message are checked as
// well.
#include "formats/pprof/reader.h"

#include "core/io/protobuf.h"
#include "formats/pprof/fields.h"

/** For each kind of message: its last field, and a bit for each field that may be more than one number. */
static const struct {
    uint32_t last, with_size;
} messages_by_field[] = {
    [PC_PPROF_SAMPLE_TYPE] = {.last = 3}, // OpenTelemetry's early profiles add one to pprof's two.
    [PC_PPROF_SAMPLE] = {.last = 15, .with_size = 0xfffe},
    [PC_PPROF_MAPPING] = {.last = 15, .with_size = 0xf800},
    [PC_PPROF_LOCATION] = {.last = 15, .with_size = 0xffd0},
    [PC_PPROF_FUNCTION] = {.last = 15, .with_size = 0xffc0},
    [PC_PPROF_PERIOD_TYPE] = {.last = 3},
};

static bool is_message(uint32_t number) {
    return number < PC_COUNT(messages_by_field) && messages_by_field[number].last;
}

static bool parses_as_message(const struct pc_wire_field *outer) {
    struct pc_cursor fields = pc_cursor_over(outer->bytes, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);)
        if (field.number > messages_by_field[outer->number].last ||
            (field.type != PC_WIRE_VARINT &&
             !(messages_by_field[outer->number].with_size >> field.number & 1)))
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

/** The key of a message's first field is the byte 8, which text does not have. */
static bool is_text(struct pc_bytes head) {
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i] < '\t')
            return false;
    return true;
}

enum pc_match pc_pprof_probe(struct pc_bytes head) {
    if (is_text(head))
        return PC_MATCH_NO;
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
    // Other data does not pass for several messages in a row, while a damaged profile still does.
    if ((whole && has_strings) || messages > 2)
        return PC_MATCH_LIKELY;
    return messages > 0 || (has_strings && head.size >= PC_PROBE_BYTES) ? PC_MATCH_POSSIBLE : PC_MATCH_NO;
}
