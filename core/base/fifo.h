// Memory that is given back in the order in which it was taken, so that a step can free its input while it
// makes its output.
#pragma once

#include "core/base/arena.h"

/** Set up as `{.arena = arena}`. What is left of it is freed with the arena. */
struct pc_fifo {
    struct pc_arena *arena;
    PC_VEC(uint8_t *) chunks;
    size_t freed; // Chunks.
    uint8_t *free;
    size_t free_bytes, chunk_bytes;
};

/** Not zeroed, aligned to 8, and NULL on failure. */
void *pc_fifo_take(struct pc_fifo *fifo, size_t bytes);

/** Stands for all that was taken so far. */
static inline size_t pc_fifo_mark(const struct pc_fifo *fifo) {
    return fifo->chunks.count;
}

/** What was taken before the mark is not needed any more. */
void pc_fifo_give_back(struct pc_fifo *fifo, size_t mark);
