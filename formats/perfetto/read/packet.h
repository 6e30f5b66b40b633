// One packet of a Perfetto trace.
//
// A trace is field 1 of a protobuf message over and over, with no header or index. Each of those is a
// TracePacket: a few fields that say when and by whom it was written, and one payload, whose field number is
// the packet's kind. The fields come in any order, so all are found before any is acted on.
#pragma once

#include "formats/perfetto/read/wire.h"

enum pc_perfetto_kind {
    PC_PERFETTO_FTRACE = 1,
    PC_PERFETTO_PROCESS_TREE = 2,
    PC_PERFETTO_CLOCK_SNAPSHOT = 6,
    PC_PERFETTO_CONFIG = 33,
    PC_PERFETTO_SYNC_MARKER = 36,
    PC_PERFETTO_HEAP_PROFILE = 37,
    PC_PERFETTO_PROCESS_DESCRIPTOR = 43,
    PC_PERFETTO_THREAD_DESCRIPTOR = 44,
    PC_PERFETTO_SYSTEM_INFO = 45,
    PC_PERFETTO_PACKAGES = 47,
    PC_PERFETTO_DEFLATED = 50,
    PC_PERFETTO_STREAMING_PROFILE = 54,
    PC_PERFETTO_TRACK_DESCRIPTOR = 60,
    PC_PERFETTO_SYMBOLS = 61,
    PC_PERFETTO_DEOBFUSCATION = 64,
    PC_PERFETTO_PERF_SAMPLE = 66,
    PC_PERFETTO_ZSTD = 133,
    PC_PERFETTO_STACK_SAMPLE = 135,
};

enum { PC_PERFETTO_PACKET_KEY = 0x0a, PC_PERFETTO_INTERNED_DATA = 12 };

struct pc_perfetto_packet {
    struct pc_bytes whole; // Without its key and size.
    uint32_t kind;         // Of any payload, not only those above; 0 if it has none.
    struct pc_bytes payload;
    struct pc_bytes interned, defaults;
    uint64_t timestamp;
    uint32_t clock; // 0 if it does not say.
    uint32_t sequence;
    uint32_t interned_count; // `interned` is the last of these.
    bool has_sequence;
    bool clears_state, needs_state;
    bool follows_loss; // The tracing service lost packets of the sequence before this one.
};

enum pc_perfetto_framing {
    PC_PERFETTO_WHOLE,
    PC_PERFETTO_SHORT, // It goes on beyond the bytes.
    PC_PERFETTO_BROKEN,
};

/** Parses the packet that `bytes` begin with. Unless that is broken, `*size_out` is its size, key included.
 */
enum pc_perfetto_framing pc_perfetto_frame(struct pc_bytes bytes, struct pc_perfetto_packet *out,
                                           size_t *size_out);
/** Whether it has a field that tells a real packet from other bytes that happen to parse. */
bool pc_perfetto_is_distinctive(const struct pc_perfetto_packet *packet);
