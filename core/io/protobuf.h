// Protocol buffers, through protobuf-c.
//
// protobuf-c unpacks a whole message at once, into many times its size. Profiles are single messages of
// hundreds of megabytes, so readers step through the outer message's fields here, and unpack one inner
// message at a time, within the budget. Writers likewise append one inner message at a time.
#pragma once

#include "core/base/buffer.h"
#include "core/base/cursor.h"

#include <protobuf-c/protobuf-c.h>

enum pc_wire_type { PC_WIRE_VARINT = 0, PC_WIRE_64 = 1, PC_WIRE_BYTES = 2, PC_WIRE_32 = 5 };
enum { PC_VARINT_MAX_BYTES = 10 };

/** Unpacks within the budget; the message lives until the arena is released. NULL if the bytes are
 *  not such a message, or if the context failed. No schema may be recursive. */
void *pc_protobuf_unpack(struct pc_arena *arena, const ProtobufCMessageDescriptor *type,
                         struct pc_bytes bytes);

/** Appends a message: bare, as field `number` of an outer one, or after its u32 size. */
void pc_protobuf_pack(struct pc_buffer *out, const ProtobufCMessage *message);
void pc_protobuf_pack_field(struct pc_buffer *out, uint32_t number, const ProtobufCMessage *message);
void pc_protobuf_pack_sized(struct pc_buffer *out, const ProtobufCMessage *message);

/** As pc_protobuf_pack_field, but quicker, for a message that cannot be larger than `most_bytes`. */
void pc_protobuf_pack_bounded_field(struct pc_buffer *out, uint32_t number, const ProtobufCMessage *message,
                                    size_t most_bytes);

/** For a `bytes` field of a message that is only packed. */
static inline ProtobufCBinaryData pc_protobuf_binary(struct pc_bytes bytes) {
    union {
        const uint8_t *borrowed;
        uint8_t *as_declared;
    } data = {bytes.data};
    return (ProtobufCBinaryData){bytes.size, data.as_declared};
}

/** Returns the end of what it stored. */
static inline uint8_t *pc_varint_store(uint8_t *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to++ = (uint8_t)value;
    return to;
}

void pc_buffer_varint(struct pc_buffer *out, uint64_t value);

struct pc_wire_field {
    uint32_t number;
    enum pc_wire_type type;
    uint64_t value;        // Unless the type is PC_WIRE_BYTES.
    struct pc_bytes bytes; // If it is.
};

/** Steps over one field of a large message, so that its parts can be unpacked one at a time.
 *  False at the end, or with the cursor failed. */
__attribute__((always_inline)) static inline bool pc_protobuf_next_field(struct pc_cursor *message,
                                                                         struct pc_wire_field *out) {
    if (message->left == 0)
        return false;
    uint64_t key = pc_cursor_varint(message);
    *out = (struct pc_wire_field){.number = (uint32_t)(key >> 3), .type = (enum pc_wire_type)(key & 7)};
    if (out->number == 0 || key > UINT32_MAX)
        pc_cursor_fail(message);
    switch (key & 7) {
    case PC_WIRE_VARINT:
        out->value = pc_cursor_varint(message);
        break;
    case PC_WIRE_64:
        out->value = pc_cursor_u64(message);
        break;
    case PC_WIRE_32:
        out->value = pc_cursor_u32(message);
        break;
    case PC_WIRE_BYTES:
        out->bytes = pc_cursor_bytes(message, pc_cursor_varint(message));
        break;
    default:
        pc_cursor_fail(message);
    }
    return !message->failed;
}
