// Blocks of memory that several users hold at once, so that an input's bytes need not be copied.
//
// A source reads into a block and soon moves on, but a record may have to wait for its place in time, and a
// call chain for a thread to resolve it. Each such user retains the block. When the last one releases it, it
// goes back to its store, and is filled again. All but the filler are safe to call from several threads.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"
#include "core/os/thread.h"

/** Small enough to stay in the CPU's cache while it is parsed, and sixteen fill two huge pages. */
enum { PC_USUAL_BLOCK_BYTES = (256 << 10) - 128 };

struct pc_shared_block {
    uint8_t *bytes;
    size_t capacity;
    atomic_uint users;
    bool is_in_slab;
    struct pc_block_store *store;
    struct pc_shared_block *next_unused;
};

/** It must not move. */
struct pc_block_store {
    struct pc_os_mutex lock;
    struct pc_arena singles, slabs; // A user of many blocks gets them from slabs, which lie in huge pages.
    struct pc_shared_block *unused;
    size_t in_use, in_use_from_slabs;
};

void pc_block_store_init(struct pc_block_store *store, struct pc_context *ctx);
/** Frees all its blocks, released or not. */
void pc_block_store_deinit(struct pc_block_store *store);
/** Frees what is not in use. */
void pc_block_store_trim(struct pc_block_store *store);

/** A block with one user and at least that capacity; NULL on failure. */
struct pc_shared_block *pc_block_take(struct pc_block_store *store, size_t bytes);
/** Takes NULL too. */
void pc_block_release(struct pc_shared_block *block);

static inline void pc_block_retain(struct pc_shared_block *block) {
    atomic_fetch_add_explicit(&block->users, 1, memory_order_relaxed);
}

/** Whether the bytes lie in the block, which may be NULL. */
static inline bool pc_block_holds(const struct pc_shared_block *block, struct pc_bytes bytes) {
    return block && (uintptr_t)bytes.data - (uintptr_t)block->bytes < block->capacity;
}

/** Packs copies of bytes that lie in no block into blocks. Set up as `{.store = store}`. */
struct pc_block_filler {
    struct pc_block_store *store;
    struct pc_shared_block *block; // Holds the latest copy.
    size_t used;
};

/** Empty on failure. */
struct pc_bytes pc_block_filler_copy(struct pc_block_filler *filler, struct pc_bytes bytes);
/** Releases its block. It can be used again. */
void pc_block_filler_release(struct pc_block_filler *filler);
