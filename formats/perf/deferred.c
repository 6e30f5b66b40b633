#include "formats/perf/deferred.h"

/** A copy of a sample record that waits for its chain. */
struct held_sample {
    struct held_sample *next;
    uint64_t number, cookie, offset;
    uint32_t gaps_before;
    uint16_t size;
    bool is_switch_out;
    uint8_t bytes[];
};

struct pc_perf_waiting_thread {
    struct held_sample *first, *last;
    uint64_t changed_at; // The running number of its latest record of a name or a mapping.
};

void pc_perf_deferred_init(struct pc_perf_deferred *deferred, struct pc_perfdata_reader *reader) {
    *deferred = (struct pc_perf_deferred){.reader = reader, .joined.arena = &reader->arena};
}

void pc_perf_deferred_deinit(struct pc_perf_deferred *deferred) {
    pc_order_destroy(deferred->backlog);
}

static struct pc_perf_waiting_thread *find_thread(struct pc_perf_deferred *d, int32_t tid) {
    uint32_t row = pc_map_get(&d->row_of_tid, (uint32_t)tid, 0);
    return row ? &d->threads.at[row - 1] : NULL;
}

static void add_to_backlog(struct pc_perf_deferred *d, uint64_t number, const struct pc_record *record) {
    pc_order_add(d->backlog, number, record);
    d->backlog_records++;
}

static void hold(struct pc_perf_deferred *d, const struct pc_record *record,
                 const struct pc_wire_sample *sample) {
    struct pc_arena *arena = &d->reader->arena;
    const struct pc_container *container = d->reader->container;
    if (!d->backlog)
        d->backlog = pc_order_create(arena->ctx, &container->source->blocks);
    if (!find_thread(d, sample->tid) && PC_VEC_RESIZE(arena, &d->threads, d->threads.count + 1))
        pc_map_put(arena, &d->row_of_tid, (uint32_t)sample->tid, 0, (uint32_t)d->threads.count);
    struct pc_perf_waiting_thread *thread = find_thread(d, sample->tid);
    struct held_sample *held =
        thread && d->backlog ? pc_arena_resize(arena, NULL, sizeof *held + record->bytes.size, 1) : NULL;
    if (!held)
        return;
    *held = (struct held_sample){
        .number = ++d->last_number,
        .cookie = pc_load64(sample->chain.data + sample->chain.size - 8, container->header.big_endian),
        .offset = record->offset,
        .gaps_before = record->gaps_before,
        .size = (uint16_t)record->bytes.size,
        .is_switch_out = container->attrs.at[sample->attr].is_switch_out};
    memcpy(held->bytes, record->bytes.data, held->size);
    // Its header will say where the chain begins, and may have had a size that was corrected.
    pc_store16(held->bytes + 6, held->size, container->header.big_endian);
    *(thread->last ? &thread->last->next : &thread->first) = held;
    thread->last = held;
    d->waiting++;
}

static void release_sample(struct pc_perf_deferred *d, const struct pc_perf_waiting_thread *thread,
                           const struct held_sample *held, struct pc_bytes chain) {
    d->joined.size = 0;
    pc_buffer_add(&d->joined, held->bytes, held->size);
    pc_buffer_bytes(&d->joined, chain);
    struct pc_record record = {
        .offset = held->offset, .gaps_before = held->gaps_before, .bytes = pc_buffer_view(&d->joined)};
    // After an exec, the chain is the new program's. So the sample goes where perf puts it, after the new
    // name and mappings, unless a wait is measured from it.
    bool goes_last = held->number < thread->changed_at && !held->is_switch_out;
    if (pc_expand_if_large(d->reader->job->ctx, chain.size) && pc_ok(d->reader->job->ctx))
        add_to_backlog(d, goes_last ? ++d->last_number : held->number, &record);
}

/** `chain` is NULL if none has come. As in perf, a sample with another cookie goes without a user part. But
 *  where records are missing, its chain may have been among them. */
static void release_thread(struct pc_perf_deferred *d, struct pc_perf_waiting_thread *thread, uint64_t cookie,
                           const struct pc_bytes *chain) {
    for (struct held_sample *held; (held = thread->first);) {
        if (chain && held->cookie == cookie) {
            release_sample(d, thread, held, *chain);
        } else if (held->gaps_before == d->reader->container->gaps) {
            release_sample(d, thread, held, pc_bytes_str(""));
        } else {
            d->reader->samples_in_doubt++;
            pc_doubts_add(d->reader->doubts, held->offset, pc_bytes_of(held->bytes, held->size));
        }
        thread->first = held->next;
        pc_arena_free(&d->reader->arena, held);
        d->waiting--;
    }
    thread->last = NULL;
}

static void read_chain(struct pc_perf_deferred *d, const struct pc_record *record) {
    struct pc_container *container = d->reader->container;
    struct pc_cursor body = pc_record_body(container, record);
    uint64_t cookie = pc_cursor_u64(&body);
    struct pc_bytes chain = pc_cursor_array(&body, pc_cursor_u64(&body), 8);
    struct pc_perf_waiting_thread *thread = find_thread(d, pc_sample_id_parse(container, record->bytes).tid);
    if (thread && thread->first) {
        release_thread(d, thread, cookie, &chain);
        if (d->waiting == 0)
            pc_order_flush(d->backlog);
    }
}

bool pc_perf_deferred_take(struct pc_perf_deferred *deferred, const struct pc_record *record,
                           const struct pc_wire_sample *sample) {
    const struct pc_container *container = deferred->reader->container;
    if (sample && pc_perf_chain_is_deferred(container, sample->chain)) {
        hold(deferred, record, sample);
        return true;
    }
    if (record->type == PC_RECORD_CALLCHAIN_DEFERRED) {
        read_chain(deferred, record);
        return true;
    }
    if (deferred->waiting == 0 && deferred->backlog_records == 0)
        return false;
    add_to_backlog(deferred, ++deferred->last_number, record);
    if (record->type == PC_RECORD_COMM || record->type == PC_RECORD_MMAP || record->type == PC_RECORD_MMAP2) {
        struct pc_cursor body = pc_record_body(container, record);
        pc_cursor_u32(&body); // The pid.
        struct pc_perf_waiting_thread *thread = find_thread(deferred, (int32_t)pc_cursor_u32(&body));
        if (thread)
            thread->changed_at = deferred->last_number;
    }
    return true;
}

void pc_perf_deferred_end_input(struct pc_perf_deferred *deferred) {
    for (size_t i = 0; i < deferred->threads.count; i++)
        release_thread(deferred, &deferred->threads.at[i], 0, NULL);
    if (deferred->backlog)
        pc_order_end_input(deferred->backlog);
}

bool pc_perf_deferred_next(struct pc_perf_deferred *deferred, struct pc_record *out) {
    const struct pc_container *container = deferred->reader->container;
    if (!pc_order_next(deferred->backlog, container, out))
        return false;
    deferred->backlog_records--;
    if (out->type == PC_RECORD_SAMPLE) {
        size_t size = pc_load16(out->bytes.data + 6, container->header.big_endian);
        out->payload = pc_bytes_after(out->bytes, size);
        out->bytes = pc_bytes_first(out->bytes, size);
    }
    return true;
}
