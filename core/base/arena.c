#include "core/base/arena.h"

#include "core/base/sanitizer.h"
#include "core/os/system.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/** Precedes everything that comes from the system. */
struct pc_block {
    _Alignas(max_align_t) struct pc_block *previous;
    struct pc_block *next;
    size_t bytes;  // With this header.
    bool is_pages; // Else it is from malloc().
};

enum { FIRST_CHUNK_BYTES = 4 << 10, LARGEST_IN_CHUNK_BYTES = 64 << 10 };

static void *out_of_memory(struct pc_context *ctx) {
    pc_fail(ctx, PC_E_NOMEM, "out of memory");
    return NULL;
}

static void *past_the_budget(struct pc_context *ctx) {
    if (pc_ok(ctx))
        atomic_store(&ctx->passed_budget, true);
    pc_fail_at(ctx, PC_E_LIMIT, PC_NO_OFFSET,
               "needs more than %" PRIu64 " bytes of memory; --max-memory raises the limit",
               ctx->limits.memory_bytes);
    return NULL;
}

/** Up to the payer `end`, which may be NULL. */
static void refund_until(struct pc_context *ctx, const struct pc_context *end, size_t bytes) {
    for (; ctx != end; ctx = ctx->payer)
        atomic_fetch_sub(&ctx->used_bytes, bytes);
}

void pc_budget_fail(struct pc_context *ctx) {
    past_the_budget(ctx);
}

void pc_budget_refund(struct pc_context *ctx, size_t bytes) {
    refund_until(ctx, NULL, bytes);
}

bool pc_budget_charge(struct pc_context *ctx, size_t bytes) {
    for (struct pc_context *payer = ctx; payer; payer = payer->payer) {
        const uint64_t budget = PC_MIN(payer->limits.memory_bytes, SIZE_MAX / 2);
        const uint64_t used = (uint64_t)atomic_fetch_add(&payer->used_bytes, bytes) + bytes;
        if (used > budget) {
            refund_until(ctx, payer->payer, bytes);
            past_the_budget(payer);
            past_the_budget(ctx);
            return false;
        }
        if (payer->make_room)
            payer->make_room(payer->make_room_user, budget - used);
    }
    return true;
}

static void link_neighbours(struct pc_arena *arena, const struct pc_block *block,
                            struct pc_block *from_previous, struct pc_block *from_next) {
    *(block->previous ? &block->previous->next : &arena->blocks) = from_previous;
    if (block->next)
        block->next->previous = from_next;
}

static void give_back(struct pc_block *block) {
    if (block->is_pages)
        pc_os_free_pages(block, block->bytes);
    else
        free(block);
}

/** As realloc(), to no less than its size. */
static struct pc_block *reallocate(struct pc_block *old, size_t bytes) {
    if (old && old->is_pages)
        return pc_os_resize_pages(old, old->bytes, bytes);
    struct pc_block *pages =
        bytes >= PC_HUGE_PAGE_BYTES && !PC_SANITIZED ? pc_os_resize_pages(NULL, 0, bytes) : NULL;
    if (pages && old) {
        memcpy(pages, old, old->bytes);
        free(old);
    }
    struct pc_block *block = pages ? pages : realloc(old, bytes);
    if (block)
        block->is_pages = pages != NULL;
    return block;
}

void *pc_arena_resize(struct pc_arena *arena, void *block, size_t count, size_t item_bytes) {
    struct pc_context *ctx = arena->ctx;
    if (item_bytes && count > SIZE_MAX / 4 / item_bytes)
        return past_the_budget(ctx);
    if (pc_fault_injected(ctx, PC_FAULT_ALLOC))
        return out_of_memory(ctx);

    struct pc_block *old = block ? (struct pc_block *)block - 1 : NULL;
    size_t old_bytes = old ? old->bytes : 0;
    size_t bytes = PC_MAX(old_bytes, sizeof *old + count * item_bytes);
    if (!pc_budget_charge(ctx, bytes - old_bytes))
        return NULL;
    struct pc_block *moved = reallocate(old, bytes);
    if (!moved) {
        pc_budget_refund(ctx, bytes - old_bytes);
        return out_of_memory(ctx);
    }
    if (old_bytes == 0)
        *moved = (struct pc_block){.next = arena->blocks, .is_pages = moved->is_pages};
    moved->bytes = bytes;
    link_neighbours(arena, moved, moved, moved);
    return moved + 1;
}

void pc_arena_free(struct pc_arena *arena, void *block) {
    if (!block)
        return;
    struct pc_block *header = (struct pc_block *)block - 1;
    link_neighbours(arena, header, header->next, header->previous);
    pc_budget_refund(arena->ctx, header->bytes);
    give_back(header);
}

void pc_arena_give_back(struct pc_arena *arena, struct pc_block *mark) {
    // The mark's own chunk may hold later things.
    for (struct pc_block *block = mark ? mark->next : NULL, *next; block; block = next) {
        next = block->next;
        pc_arena_free(arena, block + 1);
    }
}

bool pc_arena_charge(struct pc_arena *arena, size_t bytes) {
    if (!pc_budget_charge(arena->ctx, bytes))
        return false;
    arena->charged_bytes += bytes;
    return true;
}

struct pc_cleanup {
    void *object;
    void (*end)(void *object);
    struct pc_cleanup *next;
};

bool pc_arena_own(struct pc_arena *arena, void *object, void (*end)(void *object)) {
    struct pc_cleanup *cleanup = PC_NEW(arena, struct pc_cleanup);
    if (!cleanup) {
        end(object);
        return false;
    }
    *cleanup = (struct pc_cleanup){.object = object, .end = end, .next = arena->cleanups};
    arena->cleanups = cleanup;
    return true;
}

uint64_t pc_budget_left(const struct pc_context *ctx) {
    const uint64_t most = PC_MIN(ctx->limits.memory_bytes, SIZE_MAX / 2),
                   used = atomic_load(&ctx->used_bytes);
    return most - PC_MIN(most, used);
}

void pc_arena_release(struct pc_arena *arena) {
    for (const struct pc_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->end(cleanup->object);
    if (arena->charged_bytes)
        pc_budget_refund(arena->ctx, arena->charged_bytes);
    for (struct pc_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        pc_budget_refund(arena->ctx, block->bytes);
        give_back(block);
    }
    *arena = (struct pc_arena){.ctx = arena->ctx};
}

void pc_arena_move(struct pc_arena *arena, struct pc_context *ctx) {
    size_t bytes = arena->charged_bytes;
    for (const struct pc_block *block = arena->blocks; block; block = block->next)
        bytes += block->bytes;
    pc_budget_refund(arena->ctx, bytes);
    atomic_fetch_add(&ctx->used_bytes, bytes);
    arena->ctx = ctx;
}

static bool start_chunk(struct pc_arena *arena, size_t at_least) {
    const size_t last_bytes = arena->chunk ? arena->chunk->bytes - sizeof *arena->chunk : 0;
    size_t bytes =
        PC_MIN(PC_MAX(last_bytes * 2, FIRST_CHUNK_BYTES), PC_HUGE_PAGE_BYTES - sizeof *arena->chunk);
    bytes = PC_MAX(bytes, at_least);
    uint8_t *chunk = pc_arena_resize(arena, NULL, bytes, 1);
    if (!chunk)
        return false;
    PC_FORBID(chunk, bytes);
    arena->free = chunk;
    arena->free_bytes = bytes;
    arena->chunk = arena->blocks;
    return true;
}

void *pc_arena_take(struct pc_arena *arena, size_t count, size_t item_bytes) {
    if (item_bytes && count > LARGEST_IN_CHUNK_BYTES / item_bytes)
        return pc_arena_resize(arena, NULL, count, item_bytes);
    if (pc_fault_injected(arena->ctx, PC_FAULT_ALLOC))
        return out_of_memory(arena->ctx);
    size_t bytes = (PC_MAX(count * item_bytes, 1) + PC_RED_ZONE_BYTES + 7) & ~(size_t)7;
    if (bytes > arena->free_bytes && !start_chunk(arena, bytes))
        return NULL;
    void *taken = arena->free;
    arena->free += bytes;
    arena->free_bytes -= bytes;
    PC_PERMIT(taken, count * item_bytes);
    return taken;
}

void *pc_arena_array(struct pc_arena *arena, size_t count, size_t item_bytes) {
    void *array = pc_arena_take(arena, count, item_bytes);
    return array ? memset(array, 0, count * item_bytes) : NULL;
}

void *pc_arena_copy_array(struct pc_arena *arena, const void *items, size_t count, size_t item_bytes) {
    void *array = pc_arena_take(arena, count, item_bytes);
    return array && count ? memcpy(array, items, count * item_bytes) : array;
}

void *pc_arena_copy(struct pc_arena *arena, const void *data, size_t size) {
    char *copy = pc_arena_take(arena, size + 1, 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, data, size);
    copy[size] = 0;
    return copy;
}

const char *pc_arena_text(struct pc_arena *arena, const void *data, size_t size) {
    const char *copy = pc_arena_copy(arena, data, size);
    return copy ? copy : "";
}

const char *pc_arena_printf(struct pc_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : pc_arena_take(arena, (size_t)length + 1, 1);
    if (!text)
        return "";
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void *pc_arena_create(struct pc_context *ctx, size_t object_bytes) {
    struct pc_arena arena = {.ctx = ctx};
    struct pc_arena *object = pc_arena_resize(&arena, NULL, 1, object_bytes);
    if (object) {
        memset(object, 0, object_bytes);
        *object = arena;
    }
    return object;
}

void pc_arena_destroy(void *object) {
    if (object) {
        struct pc_arena arena = *(struct pc_arena *)object;
        pc_arena_release(&arena);
    }
}

void *pc_vec_grow(struct pc_arena *arena, void *at, size_t *capacity, size_t needed, size_t item_bytes) {
    if (needed >= UINT32_MAX) { // Rows are referred to by 32-bit ids.
        past_the_budget(arena->ctx);
        return at;
    }
    size_t wanted = PC_MAX(needed, *capacity + *capacity / 2 + 8);
    void *grown = pc_arena_resize(arena, at, wanted, item_bytes);
    if (!grown)
        return at;
    *capacity = wanted;
    return grown;
}

bool pc_vec_set_count(void *at, size_t *count, size_t wanted, size_t item_bytes) {
    if (wanted > *count)
        memset((uint8_t *)at + *count * item_bytes, 0, (wanted - *count) * item_bytes);
    *count = wanted;
    return true;
}
