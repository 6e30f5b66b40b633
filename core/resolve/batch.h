// The samples that one thread has taken from the reader in one turn, and has yet to count.
//
// Call chains and stack dumps stay where they were read, and the batch retains those blocks.
#pragma once

#include "core/io/shared_blocks.h"
#include "core/resolve/segment.h"
#include "core/resolve/spaces.h"

/** A leaf address and a call chain, as in pc_sample_event. */
struct pc_raw_stack {
    struct pc_bytes callers;
    uint64_t leaf, leaf_context;
    int32_t leaf_server;
    bool unwound; // The user callers are within their calls, whatever the recorder's quirks.
    bool cut_short;
};

struct pc_batched_sample {
    struct pc_raw_stack raw;
    int32_t pid;
    uint32_t changes_before; // How many of the listed changes to address spaces apply to it.
    struct pc_logged_sample logged;
    uint32_t payload; // The index among the batch's plus 1, or 0.
    uint64_t time_ns;
};

struct pc_batch {
    struct pc_arena *arena;
    PC_VEC(struct pc_batched_sample) samples;
    PC_VEC(struct pc_sample_payload) payloads;
    size_t bytes; // Of chains and dumps.

    PC_VEC(struct pc_space_change) changes; // Those that its worker has not seen yet.
    struct pc_log_part *part;               // Where the samples go once they are counted.
    bool keeps_details;                     // Times and payloads, which a sum would not have.

    PC_VEC(struct pc_shared_block *) blocks;
    struct pc_shared_block *last_block;
    struct pc_block_filler copies;
};

void pc_batch_init(struct pc_batch *batch, struct pc_arena *arena, struct pc_block_store *blocks);
void pc_batch_deinit(struct pc_batch *batch);
void pc_batch_clear(struct pc_batch *batch);

/** Enough to be worth a turn, and few enough to stay in the CPU's cache. */
static inline bool pc_batch_is_full(const struct pc_batch *batch) {
    enum { MOST_SAMPLES = 1536, MOST_BYTES = 512 << 10 };
    return batch->samples.count >= MOST_SAMPLES || batch->bytes >= MOST_BYTES;
}

struct pc_bytes pc_batch_keep_slowly(struct pc_batch *batch, struct pc_shared_block *block,
                                     struct pc_bytes bytes);

/** The same bytes, for as long as the batch lasts. They are copied unless they lie in `block`, which may be
 * NULL. */
static inline struct pc_bytes pc_batch_keep(struct pc_batch *batch, struct pc_shared_block *block,
                                            struct pc_bytes bytes) {
    batch->bytes += bytes.size;
    return pc_block_holds(batch->last_block, bytes) ? bytes : pc_batch_keep_slowly(batch, block, bytes);
}
