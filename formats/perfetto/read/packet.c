#include "formats/perfetto/read/packet.h"

enum {
    TIMESTAMP = 8,
    SEQUENCE_ID = 10,
    SEQUENCE_FLAGS = 13,
    STATE_CLEARED = 41, // What came before the flags.
    PREVIOUS_DROPPED = 42,
    CLOCK_ID = 58,
    DEFAULTS = 59,
};
enum { FLAG_CLEARED = 1, FLAG_NEEDS_STATE = 2 };

/* Perfetto writes a size in at most four bytes. A real packet has fewer than twenty fields, and the bound
 * keeps the search for a packet after damage linear. */
enum { MOST_PACKET_BYTES = 1 << 28, MOST_FIELDS = 64 };

static bool holds_samples(uint32_t kind) {
    return kind == PC_PERFETTO_PERF_SAMPLE || kind == PC_PERFETTO_STREAMING_PROFILE ||
           kind == PC_PERFETTO_HEAP_PROFILE || kind == PC_PERFETTO_STACK_SAMPLE;
}

static void take_bytes(struct pc_perfetto_packet *packet, uint32_t number, struct pc_bytes bytes) {
    if (number == PC_PERFETTO_INTERNED_DATA) {
        packet->interned = bytes;
        packet->interned_count++;
    } else if (number == DEFAULTS) {
        packet->defaults = bytes;
    } else if (!holds_samples(packet->kind)) { // An extension beside a sample must not hide it.
        packet->kind = number;
        packet->payload = bytes;
    }
}

static void take_number(struct pc_perfetto_packet *packet, uint32_t number, uint64_t value) {
    switch (number) {
    case TIMESTAMP:
        packet->timestamp = value;
        break;
    case SEQUENCE_ID:
        packet->sequence = (uint32_t)value;
        packet->has_sequence = true;
        break;
    case SEQUENCE_FLAGS:
        packet->clears_state |= (value & FLAG_CLEARED) != 0;
        packet->needs_state = value & FLAG_NEEDS_STATE;
        break;
    case STATE_CLEARED:
        packet->clears_state |= value != 0;
        break;
    case PREVIOUS_DROPPED:
        packet->follows_loss = value != 0;
        break;
    case CLOCK_ID:
        packet->clock = (uint32_t)value;
        break;
    default:
        break;
    }
}

enum pc_perfetto_framing pc_perfetto_frame(struct pc_bytes bytes, struct pc_perfetto_packet *out,
                                           size_t *size_out) {
    struct pc_cursor trace = pc_cursor_over(bytes, false);
    if (pc_cursor_u8(&trace) != PC_PERFETTO_PACKET_KEY && bytes.size)
        return PC_PERFETTO_BROKEN;
    const uint64_t size = pc_cursor_varint(&trace);
    if (size >= MOST_PACKET_BYTES || (trace.failed && bytes.size > PC_VARINT_MAX_BYTES))
        return PC_PERFETTO_BROKEN;
    *size_out = trace.failed ? bytes.size + 1 : bytes.size - trace.left + (size_t)size;
    *out = (struct pc_perfetto_packet){.whole = pc_cursor_bytes(&trace, size)};
    if (trace.failed)
        return PC_PERFETTO_SHORT;

    struct pc_cursor fields = pc_cursor_over(out->whole, false);
    struct pc_wire_field field;
    for (unsigned count = 0; count < MOST_FIELDS && pc_protobuf_next_field(&fields, &field); count++) {
        if (field.type == PC_WIRE_BYTES)
            take_bytes(out, field.number, field.bytes);
        else
            take_number(out, field.number, field.value);
    }
    return fields.failed || fields.left ? PC_PERFETTO_BROKEN : PC_PERFETTO_WHOLE;
}

bool pc_perfetto_is_distinctive(const struct pc_perfetto_packet *packet) {
    return packet->has_sequence || packet->kind == PC_PERFETTO_DEFLATED || packet->kind == PC_PERFETTO_ZSTD ||
           packet->kind == PC_PERFETTO_SYMBOLS || packet->kind == PC_PERFETTO_DEOBFUSCATION ||
           packet->kind == PC_PERFETTO_SYNC_MARKER;
}
