#include "formats/perfetto/read/wire.h"

bool pc_perfetto_parse(struct pc_perfetto_message *out, struct pc_bytes bytes) {
    uint32_t has_number = 0, has_bytes = 0;
    struct pc_cursor fields = pc_cursor_over(bytes, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);) {
        if (field.number >= PC_PERFETTO_FIELDS)
            continue;
        if (field.type == PC_WIRE_BYTES) {
            out->bytes[field.number] = field.bytes;
            has_bytes |= 1U << field.number;
        } else {
            out->numbers[field.number] = field.value;
            has_number |= 1U << field.number;
        }
    }
    out->has_number = fields.failed ? 0 : has_number;
    out->has_bytes = fields.failed ? 0 : has_bytes;
    return !fields.failed;
}

bool pc_perfetto_next_bytes(struct pc_perfetto_list *list, struct pc_bytes *out) {
    for (struct pc_wire_field field; pc_protobuf_next_field(&list->fields, &field);) {
        if (field.number == list->field && field.type == PC_WIRE_BYTES) {
            *out = field.bytes;
            return true;
        }
    }
    return false;
}
