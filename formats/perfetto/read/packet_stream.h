// Gives the packets of a trace one at a time, unpacking compressed ones and stepping over damage.
//
// Packets have no checksums, so one counts as sound if it parses to its exact end and another begins there.
// After a broken one, the next place where two packets follow each other is searched for. What was stepped
// over may have held anything, so its size is kept for those who have to judge what they still know.
#pragma once

#include "core/io/source.h"
#include "core/model/job.h"
#include "formats/perfetto/read/packet.h"

struct pc_perfetto_packet_stream {
    struct pc_job *job;
    struct pc_source *source;
    struct pc_buffer unpacked;
    struct pc_bytes unpacked_rest;
    uint64_t offset;     // Of the last packet, or of the compressed one that it came from.
    uint64_t lost_bytes; // The most that damage can have taken so far, in unpacked bytes.
};

void pc_perfetto_packet_stream_init(struct pc_perfetto_packet_stream *stream, struct pc_job *job,
                                    struct pc_source *source, struct pc_arena *arena);
/** The packet's bytes are valid until the next call. False at the end, or if the context failed. */
bool pc_perfetto_next_packet(struct pc_perfetto_packet_stream *stream, struct pc_perfetto_packet *out);
