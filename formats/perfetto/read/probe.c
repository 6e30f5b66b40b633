// Recognises a Perfetto trace, which has no magic.
//
// Its first byte is also a newline, and the first byte of most pprof files. So the first few packets have to
// parse to their exact ends, and one has to hold something that no pprof sample type does.
#include "formats/perfetto/read/packet.h"
#include "formats/perfetto/read/reader.h"

enum { ENOUGH_PACKETS = 16 };

/** Packets are full of the small numbers that text does not have. */
static bool is_text(struct pc_bytes head) {
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i] < '\t')
            return false;
    return true;
}

/** The kind of a packet that begins with its payload and is longer than `rest`, or 0. */
static uint64_t kind_of_long_packet(struct pc_bytes rest) {
    struct pc_cursor c = pc_cursor_over(pc_bytes_after(rest, 1), false);
    const uint64_t size = pc_cursor_varint(&c);
    const uint64_t key = pc_cursor_varint(&c);
    const uint64_t payload_size = pc_cursor_varint(&c);
    return !c.failed && (key & 7) == PC_WIRE_BYTES && payload_size < size ? key >> 3 : 0;
}

static bool names_frames(uint64_t kind) {
    return kind == PC_PERFETTO_SYMBOLS || kind == PC_PERFETTO_DEOBFUSCATION;
}

enum pc_match pc_perfetto_probe(struct pc_bytes head) {
    size_t distinctive = 0, count = 0, size = 0;
    struct pc_perfetto_packet packet;
    struct pc_bytes rest = head;
    enum pc_perfetto_framing framing = PC_PERFETTO_SHORT;
    while (count < ENOUGH_PACKETS &&
           (framing = pc_perfetto_frame(rest, &packet, &size)) == PC_PERFETTO_WHOLE) {
        distinctive += packet.kind != 0 || packet.has_sequence;
        count++;
        rest = pc_bytes_after(rest, size);
    }
    if (framing == PC_PERFETTO_SHORT) {
        const uint64_t kind = kind_of_long_packet(rest);
        distinctive += names_frames(kind) || kind == PC_PERFETTO_DEFLATED || kind == PC_PERFETTO_ZSTD ||
                       kind == PC_PERFETTO_HEAP_PROFILE;
    }
    // Other data does not pass for several packets in a row, while a damaged trace still does.
    if (distinctive == 0 || (framing == PC_PERFETTO_BROKEN && distinctive < 2))
        return PC_MATCH_NO;
    if (!is_text(head))
        return PC_MATCH_LIKELY;
    // Only a file of deobfuscation packets is likely to have no number in it.
    return framing != PC_PERFETTO_BROKEN && pc_perfetto_is_companion(head) ? PC_MATCH_LIKELY : PC_MATCH_NO;
}

bool pc_perfetto_is_companion(struct pc_bytes head) {
    size_t count = 0, size = 0;
    struct pc_perfetto_packet packet;
    for (; pc_perfetto_frame(head, &packet, &size) == PC_PERFETTO_WHOLE; count++) {
        if (!names_frames(packet.kind))
            return false;
        head = pc_bytes_after(head, size);
    }
    return count > 0 || (pc_bytes_starts(head, "\n") && names_frames(kind_of_long_packet(head)));
}
