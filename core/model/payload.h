// What a sample carries beside its stack: a tracepoint's fields, counter values, and registers and stack
// memory.
//
// The same struct goes from a recording's reader through the stream to a recording's writer. Its bytes are
// borrowed, so whoever keeps a sample beyond the call copies them.
#pragma once

#include "core/base/bytes.h"

/** The user registers and stack at a sample, still to be unwound. */
struct pc_stack_dump {
    uint8_t abi;           // 0: there are no registers. 1: a 32-bit process. 2: a 64-bit one.
    bool big_endian;       // Of `stack`.
    uint64_t regs_mask;    // In perf's numbering.
    struct pc_bytes regs;  // A little-endian u64 for each bit of the mask, the lowest first.
    struct pc_bytes stack; // The valid bytes, from the stack pointer up. Empty with frame pointers.
};

struct pc_sample_payload {
    struct pc_bytes raw; // A tracepoint's fields, as its event's format describes them.
    bool raw_big_endian;
    /** In the stream, a dump is only present if it was not unwound, and a writer should keep it. */
    struct pc_stack_dump dump;
    /** Counters that were read along, as little-endian u64 pairs (event, increase). A reader gives the event
     * as the index of an attr, and the stream as an event type of the profile. */
    struct pc_bytes counters;
    /** The thread that a sched:sched_switch hands the CPU to, from an input that has no `raw`. */
    bool has_next_tid;
    int32_t next_tid;
};

enum { PC_PAYLOAD_PARTS = 4 };

/** Points at each of the borrowed byte ranges, for code that copies them. */
static inline void pc_payload_parts(struct pc_sample_payload *payload,
                                    struct pc_bytes *out[static PC_PAYLOAD_PARTS]) {
    out[0] = &payload->raw;
    out[1] = &payload->counters;
    out[2] = &payload->dump.regs;
    out[3] = &payload->dump.stack;
}
