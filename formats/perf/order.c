#include "formats/perf/order.h"

#include "core/base/buffer.h"
#include "core/base/sort.h"
#include "core/io/spool.h"

enum { LARGEST_ROUND_BYTES = 96 << 20, RUN_WINDOW_BYTES = 128 << 10, PREFETCH_DISTANCE = 8 };
enum { CACHE_LINE_BYTES = 64, USUAL_ITEM_BYTES = 320 };
enum { SMALLEST_BLOCK_BYTES = 32 << 10, LARGEST_BLOCK_BYTES = 2 << 20 };

/** Precedes each record, in memory and in the spool. */
struct item {
    uint64_t time, offset;
    uint32_t size, gaps_before;
};

typedef PC_VEC(struct pc_buffer) block_vec;

/** Rounds differ widely in size, so their items lie in blocks that pass from one round to the next. */
struct round {
    block_vec blocks;
    size_t bytes;
    PC_VEC(struct pc_keyed) order; // The time, and the item's block above its offset in that.
    size_t next;
};

/** A sorted stretch of the spool, with a window that holds at least its next item. */
struct run {
    uint64_t at, end;
    struct pc_buffer window;
    size_t position;
    struct item head;
};

struct pc_order {
    struct pc_arena arena;
    struct round rounds[2];
    struct round *older, *newer;
    block_vec spare_blocks;
    uint64_t latest, latest_at_mark, due; // Times.
    bool flushing;

    struct pc_spool *spool;
    struct pc_buffer staged;
    PC_VEC(struct run) runs;
    pc_u32_vec heap; // Of the runs that are not used up; the first gave the latest record, if `has_given`.
    bool has_given;
};

struct pc_order *pc_order_create(struct pc_context *ctx) {
    struct pc_order *o = pc_arena_create(ctx, sizeof *o);
    if (o) {
        o->older = &o->rounds[0];
        o->newer = &o->rounds[1];
        o->staged.arena = &o->arena;
    }
    return o;
}

void pc_order_destroy(struct pc_order *order) {
    if (order)
        pc_spool_destroy(order->spool);
    pc_arena_destroy(order);
}

static struct item item_at(const uint8_t *at) {
    struct item item;
    memcpy(&item, at, sizeof item);
    return item;
}

/** The bytes from the item that is `index` in the round's order, to the end of its block. */
static struct pc_bytes bytes_from(const struct round *round, size_t index) {
    const uint64_t place = round->order.at[index].value;
    return pc_bytes_after(pc_buffer_view(&round->blocks.at[place >> 32]), (uint32_t)place);
}

static void clear(struct pc_order *o, struct round *round) {
    while (round->blocks.count)
        PC_VEC_PUSH(&o->arena, &o->spare_blocks, round->blocks.at[--round->blocks.count]);
    round->bytes = round->order.count = round->next = 0;
}

/* ---- Through the spool ---- */

/** Writes what is left of a sorted round as a run. */
static void spill(struct pc_order *o, struct round *round) {
    struct run run = {.at = pc_spool_size(o->spool), .window.arena = &o->arena};
    for (; round->next < round->order.count; round->next++) {
        const uint8_t *at = bytes_from(round, round->next).data;
        pc_buffer_add(&o->staged, at, sizeof(struct item) + item_at(at).size);
        if (o->staged.size >= RUN_WINDOW_BYTES || round->next + 1 == round->order.count) {
            pc_spool_append(o->spool, pc_buffer_view(&o->staged));
            o->staged.size = 0;
        }
    }
    run.end = pc_spool_size(o->spool);
    if (run.end > run.at)
        PC_VEC_PUSH(&o->arena, &o->runs, run);
    clear(o, round);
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
    run->head = item_at(run->window.data + run->position);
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

static const uint8_t *next_merged(struct pc_order *o) {
    if (o->has_given) {
        struct run *run = &o->runs.at[o->heap.at[0]];
        run->position += sizeof run->head + run->head.size;
        if (!load_head(o, run))
            o->heap.at[0] = o->heap.at[--o->heap.count];
        sift_down(o, 0);
    }
    o->has_given = o->heap.count != 0;
    return o->has_given ? o->runs.at[o->heap.at[0]].window.data + o->runs.at[o->heap.at[0]].position : NULL;
}

/* ---- In memory ---- */

/** The round's last block, which has room for `size` more bytes; NULL on failure. */
static struct pc_buffer *block_with_room(struct pc_order *o, struct round *round, size_t size) {
    if (round->blocks.count) {
        struct pc_buffer *last = &round->blocks.at[round->blocks.count - 1];
        if (size < last->capacity - last->size)
            return last;
    }
    struct pc_buffer block = {.arena = &o->arena};
    if (o->spare_blocks.count)
        block = o->spare_blocks.at[--o->spare_blocks.count];
    else
        size = PC_MAX(size, PC_MIN(PC_MAX(round->bytes, SMALLEST_BLOCK_BYTES), LARGEST_BLOCK_BYTES));
    block.size = 0;
    return pc_buffer_reserve(&block, size) && PC_VEC_PUSH(&o->arena, &round->blocks, block)
               ? &round->blocks.at[round->blocks.count - 1]
               : NULL;
}

void pc_order_add(struct pc_order *order, uint64_t time, const struct pc_record *record) {
    struct round *round = order->newer;
    struct item item = {.time = time,
                        .offset = record->offset,
                        .size = (uint32_t)record->bytes.size,
                        .gaps_before = record->gaps_before};
    struct pc_buffer *block = block_with_room(order, round, sizeof item + item.size);
    if (!block)
        return;
    const struct pc_keyed keyed = {.key = time,
                                   .value = (uint64_t)(round->blocks.count - 1) << 32 | block->size};
    if (!PC_VEC_PUSH(&order->arena, &round->order, keyed))
        return;
    pc_buffer_add(block, &item, sizeof item);
    pc_buffer_bytes(block, record->bytes);
    round->bytes += sizeof item + item.size;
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

static const uint8_t *next_in_memory(struct pc_order *o) {
    struct round *older = o->older, *newer = o->newer;
    bool has_older = older->next < older->order.count; // All of these are due.
    uint64_t bound = has_older ? older->order.at[older->next].key - 1 : o->due;
    struct round *from =
        newer->next < newer->order.count && newer->order.at[newer->next].key <= bound ? newer : older;
    if (from == newer || has_older) {
        if (from->next + PREFETCH_DISTANCE < from->order.count) {
            const struct pc_bytes ahead = bytes_from(from, from->next + PREFETCH_DISTANCE);
            for (size_t at = 0; at < PC_MIN(ahead.size, USUAL_ITEM_BYTES); at += CACHE_LINE_BYTES)
                __builtin_prefetch(ahead.data + at);
        }
        return bytes_from(from, from->next++).data;
    }
    clear(o, older);
    o->older = newer;
    o->newer = older;
    o->flushing = false;
    return NULL;
}

bool pc_order_next(struct pc_order *order, const struct pc_container *container, struct pc_record *out) {
    const uint8_t *at = order->flushing     ? next_in_memory(order)
                        : order->heap.count ? next_merged(order)
                                            : NULL;
    if (!at)
        return false;
    struct item item = item_at(at);
    *out = pc_record_of(container, pc_bytes_of(at + sizeof item, item.size), item.offset);
    out->gaps_before = item.gaps_before;
    return true;
}
