#include "core/resolve/batch.h"

void pc_batch_init(struct pc_batch *batch, struct pc_arena *arena, struct pc_block_store *blocks) {
    *batch = (struct pc_batch){.arena = arena, .copies.store = blocks};
}

void pc_batch_deinit(struct pc_batch *batch) {
    pc_batch_clear(batch);
    pc_block_filler_release(&batch->copies);
}

void pc_batch_clear(struct pc_batch *batch) {
    while (batch->blocks.count)
        pc_block_release(batch->blocks.at[--batch->blocks.count]);
    batch->samples.count = batch->payloads.count = batch->changes.count = batch->bytes = 0;
    batch->last_block = NULL;
    batch->part = NULL;
    batch->copies.used = 0; // Nobody else has its block.
}

struct pc_bytes pc_batch_keep_slowly(struct pc_batch *batch, struct pc_shared_block *block,
                                     struct pc_bytes bytes) {
    if (bytes.size == 0)
        return pc_bytes_str("");
    if (!pc_block_holds(block, bytes)) {
        bytes = pc_block_filler_copy(&batch->copies, bytes);
        block = batch->copies.block;
    }
    if (block && block != batch->last_block) {
        if (!PC_VEC_PUSH(batch->arena, &batch->blocks, block))
            return pc_bytes_str("");
        pc_block_retain(block);
        batch->last_block = block;
    }
    return bytes;
}
