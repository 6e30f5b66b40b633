// A set of sample records that a reader has left out, so that a copy can leave out the same.
//
// All that one compressed record holds has the same offset, so a sample is known by a hash of its body too.
#pragma once

#include "core/base/bytes.h"
#include "core/base/hash.h"
#include "formats/perfdata/wire.h"

struct pc_doubts {
    struct pc_arena *arena;
    struct pc_map samples;
};

static inline uint64_t pc_doubts_key(const struct pc_doubts *doubts, struct pc_bytes record) {
    const struct pc_bytes body = pc_bytes_after(record, PC_RECORD_HEADER_BYTES);
    return pc_hash_bytes(doubts->arena->ctx->seed, body.data, body.size);
}

/** Does nothing if `doubts` is NULL. */
static inline void pc_doubts_add(struct pc_doubts *doubts, uint64_t offset, struct pc_bytes record) {
    if (doubts)
        pc_map_put(doubts->arena, &doubts->samples, pc_doubts_key(doubts, record), (uint32_t)offset, 1);
}

static inline bool pc_doubts_have(const struct pc_doubts *doubts, uint64_t offset, struct pc_bytes record) {
    return doubts->samples.count &&
           pc_map_get(&doubts->samples, pc_doubts_key(doubts, record), (uint32_t)offset);
}
