#include "core/io/shared_blocks.h"

enum {
    HEADER_BYTES = 64,
    SLAB_BLOCKS = 16,
    BLOCKS_BEFORE_SLABS = 8,
    LEAST_BUDGET_FOR_SLABS = 128 << 20,
    FIRST_FILLED_BYTES = 16 << 10,
};

_Static_assert(sizeof(struct pc_shared_block) <= HEADER_BYTES, "a block's header has to fit");

void pc_block_store_init(struct pc_block_store *store, struct pc_context *ctx) {
    *store = (struct pc_block_store){.singles.ctx = ctx, .slabs.ctx = ctx};
    pc_os_mutex_init(&store->lock);
}

void pc_block_store_deinit(struct pc_block_store *store) {
    pc_arena_release(&store->singles);
    pc_arena_release(&store->slabs);
    pc_os_mutex_deinit(&store->lock);
}

void pc_block_store_trim(struct pc_block_store *store) {
    pc_os_lock(&store->lock);
    for (struct pc_shared_block **link = &store->unused, *block; (block = *link);) {
        if (block->is_in_slab && store->in_use_from_slabs)
            link = &block->next_unused;
        else
            *link = block->next_unused;
        if (!block->is_in_slab)
            pc_arena_free(&store->singles, block);
    }
    if (!store->in_use_from_slabs)
        pc_arena_release(&store->slabs);
    pc_os_unlock(&store->lock);
}

/** Adds so many unused blocks, in one piece of memory. */
static bool add_blocks(struct pc_block_store *store, size_t count, size_t capacity) {
    const size_t stride = HEADER_BYTES + capacity;
    uint8_t *memory = pc_arena_resize(count > 1 ? &store->slabs : &store->singles, NULL, count, stride);
    for (size_t i = 0; memory && i < count; i++) {
        struct pc_shared_block *block = (void *)(memory + i * stride);
        *block = (struct pc_shared_block){.bytes = memory + i * stride + HEADER_BYTES,
                                          .capacity = capacity,
                                          .is_in_slab = count > 1,
                                          .store = store,
                                          .next_unused = store->unused};
        store->unused = block;
    }
    return memory;
}

/** Has a block with room for `bytes` come first among the unused ones. */
static bool provide(struct pc_block_store *store, size_t bytes) {
    if (bytes <= PC_USUAL_BLOCK_BYTES && store->unused)
        return true;
    if (bytes <= PC_USUAL_BLOCK_BYTES / 4 || bytes > PC_USUAL_BLOCK_BYTES)
        return add_blocks(store, 1, PC_MIN(bytes, SIZE_MAX / 2));
    const bool wants_slab = store->in_use >= BLOCKS_BEFORE_SLABS &&
                            store->slabs.ctx->limits.memory_bytes >= LEAST_BUDGET_FOR_SLABS;
    return add_blocks(store, wants_slab ? SLAB_BLOCKS : 1, PC_USUAL_BLOCK_BYTES);
}

struct pc_shared_block *pc_block_take(struct pc_block_store *store, size_t bytes) {
    pc_os_lock(&store->lock);
    struct pc_shared_block *block = provide(store, bytes) ? store->unused : NULL;
    if (block) {
        store->unused = block->next_unused;
        store->in_use++;
        store->in_use_from_slabs += block->is_in_slab;
        atomic_store_explicit(&block->users, 1, memory_order_relaxed);
    }
    pc_os_unlock(&store->lock);
    return block;
}

void pc_block_release(struct pc_shared_block *block) {
    if (!block || atomic_fetch_sub(&block->users, 1) > 1)
        return;
    struct pc_block_store *store = block->store;
    pc_os_lock(&store->lock);
    store->in_use--;
    store->in_use_from_slabs -= block->is_in_slab;
    if (block->capacity == PC_USUAL_BLOCK_BYTES) {
        block->next_unused = store->unused;
        store->unused = block;
    } else {
        pc_arena_free(&store->singles, block);
    }
    pc_os_unlock(&store->lock);
}

struct pc_bytes pc_block_filler_copy(struct pc_block_filler *filler, struct pc_bytes bytes) {
    if (!filler->block || bytes.size > filler->block->capacity - filler->used) {
        const size_t least = filler->block ? PC_USUAL_BLOCK_BYTES : FIRST_FILLED_BYTES;
        pc_block_filler_release(filler);
        filler->block = pc_block_take(filler->store, PC_MAX(bytes.size, least));
        if (!filler->block)
            return pc_bytes_str("");
    }
    uint8_t *copy = filler->block->bytes + filler->used;
    filler->used += bytes.size;
    return pc_bytes_of(memcpy(copy, bytes.data, bytes.size), bytes.size);
}

void pc_block_filler_release(struct pc_block_filler *filler) {
    pc_block_release(filler->block);
    *filler = (struct pc_block_filler){.store = filler->store};
}
