// Takes the messages of a Perfetto trace apart where they lie, without allocating.
//
// A trace holds millions of small messages, and most of their fields are of no use to us. So they are not
// unpacked through a schema. A message is either split into its single fields, or one repeated field of it is
// gone through:
//
//     struct pc_perfetto_message frame;
//     if (pc_perfetto_parse(&frame, bytes))
//         address = pc_perfetto_number(&frame, FRAME_REL_PC);
#pragma once

#include "core/io/protobuf.h"

enum { PC_PERFETTO_FIELDS = 20 };

/** The last value of each field whose number is below PC_PERFETTO_FIELDS. */
struct pc_perfetto_message {
    uint32_t has_number, has_bytes; // A bit for each field.
    uint64_t numbers[PC_PERFETTO_FIELDS];
    struct pc_bytes bytes[PC_PERFETTO_FIELDS];
};

/** False, with no fields, if the bytes are no message. */
bool pc_perfetto_parse(struct pc_perfetto_message *out, struct pc_bytes bytes);

static inline bool pc_perfetto_has(const struct pc_perfetto_message *message, unsigned field) {
    return (message->has_number | message->has_bytes) >> field & 1;
}

/** 0 if the field is absent. */
static inline uint64_t pc_perfetto_number(const struct pc_perfetto_message *message, unsigned field) {
    return message->has_number >> field & 1 ? message->numbers[field] : 0;
}

/** Empty if the field is absent. */
static inline struct pc_bytes pc_perfetto_bytes(const struct pc_perfetto_message *message, unsigned field) {
    return message->has_bytes >> field & 1 ? message->bytes[field] : pc_bytes_of("", 0);
}

/** The values of one repeated field. After the last, `fields.failed` says whether the message is broken. */
struct pc_perfetto_list {
    struct pc_cursor fields, packed;
    uint32_t field;
};

static inline struct pc_perfetto_list pc_perfetto_list_of(struct pc_bytes message, uint32_t field) {
    return (struct pc_perfetto_list){.fields = pc_cursor_over(message, false), .field = field};
}

bool pc_perfetto_next_bytes(struct pc_perfetto_list *list, struct pc_bytes *out);

/** Takes numbers whether they are packed or not. */
static inline bool pc_perfetto_next_number(struct pc_perfetto_list *list, uint64_t *out) {
    // A callstack is a long run of this field, unpacked, with a key of one byte and ids of up to four. A CPU
    // could not predict their lengths, so this does not branch on them.
    const uint64_t word = list->fields.left >= 8 && !list->packed.left ? pc_load_le64(list->fields.pos) : 0;
    const uint32_t varint = (uint32_t)(word >> 8), last_bytes = ~varint & 0x80808080;
    if (list->field < 16 && (word & 0xff) == list->field << 3 && last_bytes) {
        const uint32_t bits = varint & (last_bytes ^ (last_bytes - 1));
        *out = (bits & 0x7f) | (bits >> 1 & 0x3f80) | (bits >> 2 & 0x1fc000) | (bits >> 3 & 0xfe00000);
        pc_cursor_bytes(&list->fields, 2 + (unsigned)__builtin_ctz(last_bytes) / 8);
        return true;
    }
    while (list->packed.left == 0) {
        struct pc_wire_field field;
        if (!pc_protobuf_next_field(&list->fields, &field))
            return false;
        if (field.number != list->field)
            continue;
        *out = field.value;
        if (field.type != PC_WIRE_BYTES)
            return true;
        list->packed = pc_cursor_over(field.bytes, false);
    }
    *out = pc_cursor_varint(&list->packed);
    if (list->packed.failed)
        pc_cursor_fail(&list->fields);
    return !list->packed.failed;
}
