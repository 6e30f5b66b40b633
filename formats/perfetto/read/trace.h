// All that is known of one Perfetto trace while it is being read.
//
// The trace is read once. Packets that say nothing about stacks or names are stepped over, and the others go
// to the part that keeps their kind of knowledge. Only at the end can samples be named and handed on.
//
//     packet_stream   packets, from compressed ones too, and damage
//     interned        what each sequence's ids mean; it fills `stacks`
//     samples, heap   the packets of the profilers; samples wait in `sample_queue`
//     threads, symbols, clocks, contents    what the other packets tell
//     frames          makes the profile's stacks
#pragma once

#include "formats/perfetto/read/contents.h"
#include "formats/perfetto/read/interned.h"
#include "formats/perfetto/read/packet_stream.h"
#include "formats/perfetto/read/sample_queue.h"
#include "formats/perfetto/read/symbols.h"
#include "formats/perfetto/read/threads.h"

/** What the samples of a sequence measure. */
struct pc_perfetto_timebase {
    uint32_t name; // Of the trace's strings; 0 if the sequence has no timebase.
    struct pc_counter counter;
    bool is_clock;
    uint64_t period; // 0 if it has to be worked out for each sample.
    uint32_t event;  // Of the profile, from the first sample on.
};

/** The packets of one writer. Each has its own ids and defaults, which a reset clears. */
struct pc_perfetto_sequence {
    uint32_t id;
    bool is_valid;       // Its packets are all there since its last reset.
    uint64_t lost_bytes; // The stream's, as of its last packet.
    uint32_t gaps;       // How often damage may have taken some of its packets.
    struct pc_perfetto_interned interned;
    uint32_t clock; // 0 if it has no default.
    struct pc_perfetto_timebase timebase;
    struct pc_perfetto_descriptor thread; // With the time of its last streaming sample.
    struct pc_buffer heap_dumps;          // Those of a heap profile that is to be continued.
    uint64_t next_heap_index;
};

/** What went wrong with single samples, to be told once. */
struct pc_perfetto_tallies {
    uint64_t without_state, skipped, unwinding_failed, with_followers, of_unknown_kind;
    uint64_t with_holes, first_hole_offset;
};

struct pc_perfetto_trace {
    struct pc_job *job;
    struct pc_arena arena;
    struct pc_arena reading; // For what is not needed once the last packet has been read.
    struct pc_perfetto_packet_stream stream;

    PC_VEC(struct pc_perfetto_sequence) sequences;
    struct pc_map sequence_rows;
    struct pc_perfetto_decoder decoder;
    PC_VEC(struct pc_perfetto_cpu_total) cpu_totals;
    struct pc_map cpu_total_rows; // By sequence and CPU.
    uint32_t streaming_event;
    PC_VEC(struct pc_perfetto_allocations) allocations;
    struct pc_map allocation_rows;
    uint32_t heap_profiles; // How many have ended.

    struct pc_perfetto_stacks stacks;
    struct pc_perfetto_sample_queue queue;
    struct pc_perfetto_threads threads;
    struct pc_perfetto_symbols symbols;
    struct pc_perfetto_clocks clocks;
    struct pc_perfetto_contents contents;
    struct pc_perfetto_tallies tallies;
};

/** The stack that a sample of that process names by `id`. One with parts missing is counted as damage. */
static inline uint32_t pc_perfetto_sample_stack(struct pc_perfetto_trace *trace,
                                                struct pc_perfetto_sequence *sequence, int32_t pid,
                                                uint64_t id) {
    trace->decoder.pid = pid;
    trace->decoder.has_holes = false;
    const uint32_t stack = pc_perfetto_callstack(&trace->decoder, &sequence->interned, id);
    if (trace->decoder.has_holes && trace->tallies.with_holes++ == 0)
        trace->tallies.first_hole_offset = trace->stream.offset;
    return stack;
}
