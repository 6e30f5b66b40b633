#include "core/io/protobuf.h"

#include "core/base/sanitizer.h"

static void *allocate(void *arena, size_t size) {
    return pc_arena_array(arena, size, 1);
}

static void keep(void *arena, void *pointer) {
    (void)arena;
    (void)pointer;
}

void *pc_protobuf_unpack(struct pc_arena *arena, const ProtobufCMessageDescriptor *type,
                         struct pc_bytes bytes) {
    ProtobufCAllocator allocator = {allocate, keep, arena};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
}

static void pack(struct pc_buffer *out, const ProtobufCMessage *message, size_t size) {
    uint8_t *to = pc_buffer_reserve(out, size);
    if (to) {
        out->size += protobuf_c_message_pack(message, to);
        PC_WRITTEN_BY_LIBRARY(to, size);
    }
}

void pc_protobuf_pack(struct pc_buffer *out, const ProtobufCMessage *message) {
    pack(out, message, protobuf_c_message_get_packed_size(message));
}

void pc_protobuf_pack_field(struct pc_buffer *out, uint32_t number, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    pc_buffer_varint(out, (uint64_t)number << 3 | PC_WIRE_BYTES);
    pc_buffer_varint(out, size);
    pack(out, message, size);
}

void pc_protobuf_pack_bounded_field(struct pc_buffer *out, uint32_t number, const ProtobufCMessage *message,
                                    size_t most_bytes) {
    const size_t most_head_bytes = (size_t)2 * PC_VARINT_MAX_BYTES;
    uint8_t *head = pc_buffer_reserve(out, most_head_bytes + most_bytes);
    if (!head)
        return;
    size_t size = protobuf_c_message_pack(message, head + most_head_bytes);
    PC_WRITTEN_BY_LIBRARY(head + most_head_bytes, size);
    uint8_t *body = pc_varint_store(pc_varint_store(head, (uint64_t)number << 3 | PC_WIRE_BYTES), size);
    memmove(body, head + most_head_bytes, size);
    out->size += (size_t)(body - head) + size;
}

void pc_protobuf_pack_sized(struct pc_buffer *out, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    pc_buffer_le32(out, (uint32_t)size);
    pack(out, message, size);
}

void pc_buffer_varint(struct pc_buffer *out, uint64_t value) {
    uint8_t *to = pc_buffer_reserve(out, PC_VARINT_MAX_BYTES);
    if (to)
        out->size += (size_t)(pc_varint_store(to, value) - to);
}
