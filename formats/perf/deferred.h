// Joins samples to their deferred user call chains, and keeps them in time order.
//
// With `--call-graph fp,defer`, a sample's chain ends in PERF_CONTEXT_USER_DEFERRED and a cookie. The kernel
// walks the user stack only when the thread returns to user space, and writes the frames in a
// CALLCHAIN_DEFERRED record with the same cookie. A thread that blocks can do that seconds later.
//
// perf gives out such a sample when its chain comes, and so after its own switch back in. That would spoil
// every off-CPU time. Here, while any sample waits, all records go into a backlog under a running number, and
// a sample that gets its chain takes its own place there. The backlog is a pc_order, so its memory is
// bounded.
#pragma once

#include "formats/perf/order.h"
#include "formats/perfdata/read/reader.h"

/** A cookie follows it, and ends the chain. */
#define PC_PERF_CONTEXT_DEFERRED (UINT64_MAX - 639)

struct pc_perf_deferred {
    struct pc_perfdata_reader *reader;
    PC_VEC(struct pc_perf_waiting_thread) threads;
    struct pc_map row_of_tid; // The index in `threads`, plus 1.
    uint64_t waiting;         // Samples without their chain.
    struct pc_order *backlog; // NULL until the first deferred sample.
    uint64_t backlog_records, last_number;
    struct pc_buffer joined;
};

void pc_perf_deferred_init(struct pc_perf_deferred *deferred, struct pc_perfdata_reader *reader);
void pc_perf_deferred_deinit(struct pc_perf_deferred *deferred);

static inline bool pc_perf_chain_is_deferred(const struct pc_container *container, struct pc_bytes chain) {
    return chain.size >= 16 &&
           pc_load64(chain.data + chain.size - 16, container->header.big_endian) == PC_PERF_CONTEXT_DEFERRED;
}

/* The next two are only for when pc_perf_deferred_next() has nothing more to give. */

/** Is shown each of the kernel's records in time order, with its fields if it is a sample, or else NULL.
 *  Returns true if it keeps the record, and false if that can be applied at once. */
bool pc_perf_deferred_take(struct pc_perf_deferred *deferred, const struct pc_record *record,
                           const struct pc_wire_sample *sample);
/** No more records come, so the samples that still wait go without their user part. */
void pc_perf_deferred_end_input(struct pc_perf_deferred *deferred);

/** The next record that is due, once there is a `backlog`. A sample's `payload` is its user chain, in the
 * file's byte order. */
bool pc_perf_deferred_next(struct pc_perf_deferred *deferred, struct pc_record *out);
