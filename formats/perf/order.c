#include "formats/perf/order.h"

#include "core/base/buffer.h"
#include "core/base/sort.h"
#include "core/io/spool.h"

enum { LARGEST_ROUND_BYTES = 96 << 20, RUN_WINDOW_BYTES = 128 << 10, PREFETCH_DISTANCE = 12 };
enum { CACHE_LINE_BYTES = 64, USUAL_RECORD_BYTES = 320, TOLERATED_WASTE_BYTES = 1 << 20 };

/** A record in memory. */
struct item {
    const uint8_t *bytes;
    uint64_t offset;
    uint32_t size;
    uint32_t hold;
};

/** What consecutive items have in common. */
struct hold {
    struct pc_shared_block *block; // Retained.
    uint32_t gaps_before;
};

struct round {
    PC_VEC(struct item) items;
    PC_VEC(struct hold) holds;
    PC_VEC(struct pc_keyed) order; // The time, and the index of the item.
    size_t next;
    uint64_t bytes;      // That it would take in the spool.
    uint64_t held_bytes; // The capacity of its blocks.
};

/** Precedes each record in the spool. */
struct spooled {
    uint64_t time, offset;
    uint32_t size, gaps_before;
};

/** A sorted stretch of the spool, with a window that holds at least its next item. */
struct run {
    uint64_t at, end;
    struct pc_buffer window;
    size_t position;
    struct spooled head;
};

struct pc_order {
    struct pc_arena arena;
    struct round rounds[2];
    struct round *older, *newer;
    struct pc_block_filler copies;
    uint64_t latest, latest_at_mark, due; // Times.
    bool flushing;

    struct pc_spool *spool;
    struct pc_buffer staged;
    PC_VEC(struct run) runs;
    pc_u32_vec heap; // Of the runs that are not used up; the first gave the latest record, if `has_given`.
    bool has_given;
};

struct pc_order *pc_order_create(struct pc_context *ctx, struct pc_block_store *blocks) {
    struct pc_order *o = pc_arena_create(ctx, sizeof *o);
    if (o) {
        o->copies.store = blocks;
        o->older = &o->rounds[0];
        o->newer = &o->rounds[1];
        o->staged.arena = &o->arena;
    }
    return o;
}

static void clear(struct round *round) {
    while (round->holds.count)
        pc_block_release(round->holds.at[--round->holds.count].block);
    round->bytes = round->held_bytes = round->items.count = round->order.count = round->next = 0;
}

void pc_order_destroy(struct pc_order *order) {
    if (!order)
        return;
    clear(order->older);
    clear(order->newer);
    pc_block_filler_release(&order->copies);
    pc_spool_destroy(order->spool);
    pc_arena_destroy(order);
}

static const struct item *item_in_order(const struct round *round, size_t index) {
    return &round->items.at[round->order.at[index].value];
}

/* ---- Through the spool ---- */

/** Writes what is left of a sorted round as a run. */
static void spill(struct pc_order *o, struct round *round) {
    struct run run = {.at = pc_spool_size(o->spool), .window.arena = &o->arena};
    for (; round->next < round->order.count; round->next++) {
        const struct item *item = item_in_order(round, round->next);
        const struct spooled head = {.time = round->order.at[round->next].key,
                                     .offset = item->offset,
                                     .size = item->size,
                                     .gaps_before = round->holds.at[item->hold].gaps_before};
        pc_buffer_add(&o->staged, &head, sizeof head);
        pc_buffer_add(&o->staged, item->bytes, item->size);
        if (o->staged.size >= RUN_WINDOW_BYTES || round->next + 1 == round->order.count) {
            pc_spool_append(o->spool, pc_buffer_view(&o->staged));
            o->staged.size = 0;
        }
    }
    run.end = pc_spool_size(o->spool);
    if (run.end > run.at)
        PC_VEC_PUSH(&o->arena, &o->runs, run);
    clear(round);
}

static void spill_both(struct pc_order *o) {
    if (!o->spool)
        o->spool = pc_spool_create(o->arena.ctx);
    if (o->spool && pc_sort_keyed(&o->arena, o->newer->order.at, o->newer->order.count)) {
        spill(o, o->older);
        spill(o, o->newer);
    }
}

static bool run_holds(struct pc_order *o, struct run *run, size_t bytes) {
    struct pc_buffer *window = &run->window;
    size_t held = window->size - run->position;
    if (held >= bytes)
        return true;
    if (held)
        memmove(window->data, window->data + run->position, held);
    window->size = held;
    run->position = 0;
    size_t more = (size_t)PC_MIN(PC_MAX(bytes, RUN_WINDOW_BYTES), run->end - run->at);
    uint8_t *to = held + more >= bytes ? pc_buffer_reserve(window, more) : NULL;
    if (!to || !pc_spool_read(o->spool, run->at, to, more))
        return false;
    run->at += more;
    window->size += more;
    return pc_poll(o->arena.ctx);
}

static bool load_head(struct pc_order *o, struct run *run) {
    if (!run_holds(o, run, sizeof run->head))
        return false;
    memcpy(&run->head, run->window.data + run->position, sizeof run->head);
    return run_holds(o, run, sizeof run->head + run->head.size);
}

static bool comes_first(const struct pc_order *o, uint32_t a, uint32_t b) {
    uint64_t time_a = o->runs.at[a].head.time, time_b = o->runs.at[b].head.time;
    return time_a != time_b ? time_a < time_b : a < b;
}

static void sift_down(struct pc_order *o, size_t at) {
    uint32_t *heap = o->heap.at;
    for (size_t child; (child = 2 * at + 1) < o->heap.count; at = child) {
        child += child + 1 < o->heap.count && comes_first(o, heap[child + 1], heap[child]);
        if (!comes_first(o, heap[child], heap[at]))
            return;
        uint32_t parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void begin_merging(struct pc_order *o) {
    spill_both(o);
    for (uint32_t i = 0; i < o->runs.count; i++)
        if (load_head(o, &o->runs.at[i]))
            PC_VEC_PUSH(&o->arena, &o->heap, i);
    for (size_t i = o->heap.count / 2; i-- > 0;)
        sift_down(o, i);
}

static bool next_merged(struct pc_order *o, const struct pc_container *container, struct pc_record *out) {
    if (o->has_given) {
        struct run *run = &o->runs.at[o->heap.at[0]];
        run->position += sizeof run->head + run->head.size;
        if (!load_head(o, run))
            o->heap.at[0] = o->heap.at[--o->heap.count];
        sift_down(o, 0);
    }
    o->has_given = o->heap.count != 0;
    if (!o->has_given)
        return false;
    const struct run *run = &o->runs.at[o->heap.at[0]];
    pc_record_init(out, container,
                   pc_bytes_of(run->window.data + run->position + sizeof run->head, run->head.size),
                   run->head.offset);
    out->gaps_before = run->head.gaps_before;
    return true;
}

/* ---- In memory ---- */

static bool holds_last(const struct round *round, const struct pc_shared_block *block) {
    return round->holds.count && round->holds.at[round->holds.count - 1].block == block;
}

/** A record stays where it was read, unless that would keep too many blocks for the sake of few bytes. */
static bool may_stay(const struct round *round, const struct pc_record *record) {
    return record->block &&
           (holds_last(round, record->block) || round->held_bytes + record->block->capacity <=
                                                    round->bytes + round->bytes / 2 + TOLERATED_WASTE_BYTES);
}

static bool hold(struct pc_order *o, struct round *round, struct hold wanted) {
    const bool is_held = holds_last(round, wanted.block);
    if (is_held && round->holds.at[round->holds.count - 1].gaps_before == wanted.gaps_before)
        return true;
    if (!wanted.block || !PC_VEC_PUSH(&o->arena, &round->holds, wanted))
        return false;
    pc_block_retain(wanted.block);
    round->held_bytes += is_held ? 0 : wanted.block->capacity;
    return true;
}

void pc_order_add(struct pc_order *order, uint64_t time, const struct pc_record *record) {
    struct round *round = order->newer;
    const bool stays = may_stay(round, record);
    const struct pc_bytes bytes = stays ? record->bytes : pc_block_filler_copy(&order->copies, record->bytes);
    if (!hold(order, round,
              (struct hold){.block = stays ? record->block : order->copies.block,
                            .gaps_before = record->gaps_before}) ||
        !PC_VEC_PUSH(&order->arena, &round->items,
                     (struct item){.bytes = bytes.data,
                                   .offset = record->offset,
                                   .size = (uint32_t)bytes.size,
                                   .hold = (uint32_t)round->holds.count - 1}) ||
        !PC_VEC_PUSH(&order->arena, &round->order,
                     (struct pc_keyed){.key = time, .value = round->items.count - 1}))
        return;
    round->bytes += sizeof(struct spooled) + bytes.size;
    order->latest = PC_MAX(order->latest, time);
    if (round->bytes > PC_MIN(LARGEST_ROUND_BYTES, order->arena.ctx->limits.memory_bytes / 8))
        spill_both(order);
}

void pc_order_end_round(struct pc_order *order) {
    if (order->spool)
        return;
    order->due = order->latest_at_mark;
    order->latest_at_mark = order->latest;
    order->flushing = pc_sort_keyed(&order->arena, order->newer->order.at, order->newer->order.count);
}

void pc_order_flush(struct pc_order *order) {
    order->latest_at_mark = order->latest;
    pc_order_end_round(order);
}

void pc_order_end_input(struct pc_order *order) {
    order->latest_at_mark = UINT64_MAX;
    if (order->spool)
        begin_merging(order);
    else
        pc_order_end_round(order);
}

static bool next_in_memory(struct pc_order *o, const struct pc_container *container, struct pc_record *out) {
    struct round *older = o->older, *newer = o->newer;
    bool has_older = older->next < older->order.count; // All of these are due.
    uint64_t bound = has_older ? older->order.at[older->next].key - 1 : o->due;
    struct round *from =
        newer->next < newer->order.count && newer->order.at[newer->next].key <= bound ? newer : older;
    if (from == older && !has_older) {
        clear(older);
        o->older = newer;
        o->newer = older;
        o->flushing = false;
        return false;
    }
    if (from->next + PREFETCH_DISTANCE < from->order.count) { // It was read long ago, and has left the cache.
        const struct item *ahead = item_in_order(from, from->next + PREFETCH_DISTANCE);
        for (size_t at = 0; at < PC_MIN(ahead->size, USUAL_RECORD_BYTES); at += CACHE_LINE_BYTES)
            __builtin_prefetch(ahead->bytes + at);
        __builtin_prefetch(ahead->bytes + ahead->size - 1);
    }
    const struct item *item = item_in_order(from, from->next++);
    pc_record_init(out, container, pc_bytes_of(item->bytes, item->size), item->offset);
    out->gaps_before = from->holds.at[item->hold].gaps_before;
    out->block = from->holds.at[item->hold].block;
    return true;
}

bool pc_order_next(struct pc_order *order, const struct pc_container *container, struct pc_record *out) {
    return order->flushing ? next_in_memory(order, container, out)
                           : order->heap.count && next_merged(order, container, out);
}
