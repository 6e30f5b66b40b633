#include "core/base/fifo.h"

#include "core/base/sanitizer.h"

enum { FIRST_CHUNK_BYTES = 4 << 10 };

static bool start_chunk(struct pc_fifo *fifo, size_t at_least) {
    fifo->chunk_bytes = PC_MIN(PC_MAX(fifo->chunk_bytes * 2, FIRST_CHUNK_BYTES), pc_arena_chunk_bytes);
    const size_t bytes = PC_MAX(fifo->chunk_bytes, at_least);
    uint8_t *chunk = pc_arena_resize(fifo->arena, NULL, bytes, 1);
    if (!chunk || !PC_VEC_PUSH(fifo->arena, &fifo->chunks, chunk))
        return false;
    PC_FORBID(chunk, bytes);
    fifo->free = chunk;
    fifo->free_bytes = bytes;
    return true;
}

void *pc_fifo_take(struct pc_fifo *fifo, size_t bytes) {
    const size_t padded = (PC_MAX(bytes, 1) + PC_RED_ZONE_BYTES + 7) & ~(size_t)7;
    if (padded > fifo->free_bytes && !start_chunk(fifo, padded))
        return NULL;
    void *taken = fifo->free;
    fifo->free += padded;
    fifo->free_bytes -= padded;
    PC_PERMIT(taken, bytes);
    return taken;
}

void pc_fifo_give_back(struct pc_fifo *fifo, size_t mark) {
    while (fifo->freed + 1 < mark) // The chunk that the mark is in may hold later things.
        pc_arena_free(fifo->arena, fifo->chunks.at[fifo->freed++]);
}
