// Arenas: all memory comes from them, within the context's budget.
//
// An arena owns whatever was taken from it, growing vectors and hash tables too. So a part that fails halfway
// needs no unwinding of its own: one pc_arena_release() frees everything. An arena is for one thread at a
// time. When memory is short, its functions record that in the context and return NULL.
//
//     struct pc_arena scratch = {.ctx = ctx};
//     pc_u32_vec ids = {0};
//     PC_VEC_PUSH(&scratch, &ids, 7);
//     pc_arena_release(&scratch);
#pragma once

#include "core/base/context.h"

/** Set up as `{.ctx = ctx}`. It may be moved, but not copied. */
struct pc_arena {
    struct pc_context *ctx;
    struct pc_block *blocks; // The newest first.
    struct pc_block *chunk;  // The one that small things are cut from.
    uint8_t *free;
    size_t free_bytes;
    size_t charged_bytes;
    struct pc_cleanup *cleanups;
};

/** Frees everything. The arena can be used again. */
void pc_arena_release(struct pc_arena *arena);
/** Takes all its memory off its context's budget, for an object that outlives a job. `ctx` has no payer, and
 *  takes it even past its limit. */
void pc_arena_move(struct pc_arena *arena, struct pc_context *ctx);

/** Zeroed, aligned to 8, and not NULL for a count of 0. Lives as long as the arena. */
void *pc_arena_array(struct pc_arena *arena, size_t count, size_t item_bytes);
#define PC_NEW(arena, type) ((type *)pc_arena_array(arena, 1, sizeof(type)))

/** As pc_arena_array, but not zeroed. */
void *pc_arena_take(struct pc_arena *arena, size_t count, size_t item_bytes);
/** As pc_arena_array, but a copy of `items`. */
void *pc_arena_copy_array(struct pc_arena *arena, const void *items, size_t count, size_t item_bytes);
/** A copy with a NUL after it. */
void *pc_arena_copy(struct pc_arena *arena, const void *data, size_t size);
/** These two give "" on failure. */
const char *pc_arena_text(struct pc_arena *arena, const void *data, size_t size);
PC_PRINTF(2, 3) const char *pc_arena_printf(struct pc_arena *arena, const char *format, ...);

/** As realloc(), for blocks that can also be freed early. On failure `block` is untouched. */
void *pc_arena_resize(struct pc_arena *arena, void *block, size_t count, size_t item_bytes);
/** `block` is NULL or from pc_arena_resize. */
void pc_arena_free(struct pc_arena *arena, void *block);

/** A mark stands for all that was taken so far. Giving back up to each in their order lets a step free its
 * input while it makes its output. That is for an arena that holds no vector or table. */
static inline struct pc_block *pc_arena_mark(const struct pc_arena *arena) {
    return arena->chunk;
}
void pc_arena_give_back(struct pc_arena *arena, struct pc_block *mark);

/** Counts memory that a library takes by itself against the budget, until the arena is released. */
bool pc_arena_charge(struct pc_arena *arena, size_t bytes);

/** Has `end(object)` called when the arena is released, for an object that a library has allocated. On
 * failure it is called at once. */
bool pc_arena_own(struct pc_arena *arena, void *object, void (*end)(void *object));
/** How much of the budget is free. */
uint64_t pc_budget_left(const struct pc_context *ctx);

/** Counts memory that no arena of this context holds against its budget, and its payer's. */
bool pc_budget_charge(struct pc_context *ctx, size_t bytes);
void pc_budget_refund(struct pc_context *ctx, size_t bytes);
/** Fails the context as a charge past its budget would. */
void pc_budget_fail(struct pc_context *ctx);

/** Makes a zeroed object that begins with the arena that owns it, and pc_arena_destroy ends it. */
void *pc_arena_create(struct pc_context *ctx, size_t object_bytes);
void pc_arena_destroy(void *object);

/* A growing array; all zero is an empty one. The macros evaluate their arguments more than once,
 * except for the value pushed, and say whether they succeeded. */
#define PC_VEC(type) \
    struct { \
        type *at; \
        size_t count, capacity; \
    }

void *pc_vec_grow(struct pc_arena *arena, void *at, size_t *capacity, size_t needed, size_t item_bytes);
bool pc_vec_set_count(void *at, size_t *count, size_t wanted, size_t item_bytes);

#define PC_VEC_RESERVE(arena, vec, needed) \
    ((needed) <= (vec)->capacity || \
     ((vec)->at = pc_vec_grow(arena, (vec)->at, &(vec)->capacity, needed, sizeof(__typeof__(*(vec)->at))), \
      (needed) <= (vec)->capacity))
#define PC_VEC_PUSH(arena, vec, ...) \
    pc_vec_done(PC_VEC_RESERVE(arena, vec, (vec)->count + 1) && \
                ((vec)->at[(vec)->count] = (__VA_ARGS__), ++(vec)->count))
/** Sets the count; new items are zero. */
#define PC_VEC_RESIZE(arena, vec, wanted) \
    pc_vec_done(PC_VEC_RESERVE(arena, vec, wanted) && \
                pc_vec_set_count((vec)->at, &(vec)->count, wanted, sizeof(__typeof__(*(vec)->at))))
/** Makes `index` valid, for a table that is kept beside another and filled on demand. */
#define PC_VEC_COVER(arena, vec, index) \
    ((index) < (vec)->count || PC_VEC_RESIZE(arena, vec, (size_t)(index) + 1))

/** Lets a caller ignore a macro's result, as it may ignore a function's. */
static inline bool pc_vec_done(bool succeeded) {
    return succeeded;
}

typedef PC_VEC(uint32_t) pc_u32_vec;
typedef PC_VEC(uint64_t) pc_u64_vec;
