#include "formats/pprof/writer_samples.h"

#include "core/aggregate/packed_values.h"
#include "core/io/protobuf.h"
#include "formats/pprof/fields.h"
#include "formats/pprof/form.h"
#include "proto/pprof.pb-c.h"

enum {
    KEY_SAMPLE = PC_PPROF_SAMPLE << 3 | PC_WIRE_BYTES,
    KEY_LOCATIONS = 1 << 3 | PC_WIRE_BYTES,
    KEY_VALUES = 2 << 3 | PC_WIRE_BYTES
};
enum { FIELD_LABEL = 3, LARGEST_ID_BYTES = 4, PREFETCH_DISTANCE = 8 };
enum { COLD_CALLERS = 6 }; // Those nearer the root are in the CPU's cache anyway.

struct byte_range {
    size_t start, end; // In `encoded_labels`; an end of 0 means not yet made.
};

typedef PC_VEC(struct byte_range) byte_ranges;

struct encoder {
    struct pc_pprof_output *tables;
    struct pc_profile *profile;
    const struct pc_pprof_columns *columns;
    struct pc_buffer encoded_labels, text;
    byte_ranges of_thread, of_labels;
    struct pc_pprof_pools pools;
    uint32_t *location_ids; // By frame: see encode_location(). 0 until it is needed.
    uint32_t chain;         // The one in `callers`.
    struct pc_buffer callers, values;
    int64_t *sums;
};

/* ---- Labels, encoded once for each thread and each list ---- */

static void add_label(struct encoder *e, const char *key, uint32_t string) {
    if (!string)
        return;
    Pc__Pprof__Label label = PC__PPROF__LABEL__INIT;
    label.key = pc_pprof_text_index(e->tables, pc_bytes_str(key));
    label.str = pc_pprof_string_index(e->tables, string);
    pc_protobuf_pack_field(&e->encoded_labels, FIELD_LABEL, &label.base);
}

/** Ours are text, since pprof loses a numeric label of 0, which is the idle thread. */
static void add_id_label(struct encoder *e, const char *key, int32_t id, bool as_number) {
    if (as_number) {
        Pc__Pprof__Label label = PC__PPROF__LABEL__INIT;
        label.key = pc_pprof_text_index(e->tables, pc_bytes_str(key));
        label.num = id;
        pc_protobuf_pack_field(&e->encoded_labels, FIELD_LABEL, &label.base);
        return;
    }
    e->text.size = 0;
    pc_buffer_int(&e->text, id);
    add_label(e, key, pc_profile_own_string(e->profile, pc_buffer_view(&e->text)));
}

/** The labels of a thread that did not come from a pprof. */
static uint32_t own_form(const struct pc_profile *profile, const struct pc_thread *thread) {
    // The kernel gives -1 for both ids of a dying thread, and perf shows that as its name.
    bool has_pid = thread->pid != PC_NO_ID || pc_bytes_is(pc_profile_text(profile, thread->name), ":-1");
    return (has_pid ? PC_PPROF_HAS_PID : 0U) | (has_pid || thread->tid != PC_NO_ID ? PC_PPROF_HAS_TID : 0U) |
           PC_PPROF_HAS_POOL;
}

static void encode_thread(struct encoder *e, uint32_t id) {
    struct pc_thread thread = e->profile->threads.at[id];
    uint32_t form = thread.pprof_form ? thread.pprof_form : own_form(e->profile, &thread);
    if (form & PC_PPROF_HAS_PID)
        add_id_label(e, "pid", thread.pid, form & PC_PPROF_PID_IS_NUMBER);
    if (form & PC_PPROF_HAS_TID)
        add_id_label(e, "tid", thread.tid, form & PC_PPROF_TID_IS_NUMBER);
    add_label(e, "thread", thread.name);
    if (form & PC_PPROF_HAS_POOL)
        add_label(e, "threadpool", pc_pprof_pool_of(&e->pools, thread.name));
    add_label(e, "process", thread.process_name);
    add_label(e, "recording", thread.recording);
}

static void encode_labels(struct encoder *e, uint32_t id) {
    for (; id; id = e->profile->labels.at[id].next) {
        const struct pc_label *row = &e->profile->labels.at[id];
        Pc__Pprof__Label label = PC__PPROF__LABEL__INIT;
        label.key = pc_pprof_string_index(e->tables, row->key);
        label.str = pc_pprof_string_index(e->tables, row->text);
        label.num = row->number;
        label.num_unit = pc_pprof_string_index(e->tables, row->unit);
        pc_protobuf_pack_field(&e->encoded_labels, FIELD_LABEL, &label.base);
    }
}

static struct byte_range encoded(struct encoder *e, byte_ranges *cache, uint32_t id,
                                 void (*encode)(struct encoder *, uint32_t)) {
    if (!PC_VEC_COVER(e->tables->arena, cache, id))
        return (struct byte_range){0};
    if (cache->at[id].end == 0) {
        size_t start = e->encoded_labels.size;
        encode(e, id);
        cache->at[id] = (struct byte_range){.start = start, .end = e->encoded_labels.size};
    }
    return cache->at[id];
}

/* ---- Samples ---- */

/** Numbers the frame's location, and returns that as a varint, with the first byte lowest. */
static uint32_t encode_location(struct encoder *e, uint32_t frame) {
    const uint32_t number = pc_number_of(e->tables->arena, &e->tables->locations, frame);
    uint8_t bytes[PC_VARINT_MAX_BYTES] = {0};
    if (pc_varint_store(bytes, number) > bytes + LARGEST_ID_BYTES)
        pc_fail(e->tables->arena->ctx, PC_E_LIMIT, "more than 2^28 distinct locations");
    return e->location_ids[frame] = pc_load_le32(bytes);
}

/** It does not branch on the length, which a CPU could not predict from one id to the next. */
static inline uint8_t *store_location(struct encoder *e, const uint32_t *ids, uint8_t *to, uint32_t frame) {
    const uint32_t varint = ids[frame] ? ids[frame] : encode_location(e, frame);
    pc_store_le32(to, varint);
    return to + LARGEST_ID_BYTES - (unsigned)__builtin_clz(varint | 1) / 8;
}

static void encode_callers(struct encoder *e, uint32_t id) {
    const struct pc_chain chain = e->profile->chains.at[id];
    const uint32_t *ids = e->location_ids;
    e->chain = id;
    e->callers.size = 0;
    uint8_t *to = pc_buffer_reserve(&e->callers, (size_t)chain.depth * LARGEST_ID_BYTES);
    if (!to)
        return;
    for (size_t i = 0; i < chain.depth; i++)
        to = store_location(e, ids, to, chain.frames[i]);
    e->callers.size = (size_t)(to - e->callers.data);
}

static size_t varint_bytes(size_t value) {
    size_t bytes = 1;
    while (value >>= 7)
        bytes++;
    return bytes;
}

static uint8_t *store_bytes(uint8_t *to, const uint8_t *data, size_t size) {
    if (size)
        memcpy(to, data, size);
    return to + size;
}

/** Takes its values from `sums`, and clears those. */
static void write_sample(struct encoder *e, const struct pc_total *total) {
    struct pc_stack stack = e->profile->stacks.at[total->stack];
    if (stack.callers != e->chain)
        encode_callers(e, stack.callers);
    uint8_t leaf[LARGEST_ID_BYTES];
    const size_t leaf_bytes =
        stack.leaf ? (size_t)(store_location(e, e->location_ids, leaf, stack.leaf) - leaf) : 0;
    uint8_t *values_end = e->values.data;
    for (size_t i = 0; i < e->columns->count; i++) {
        values_end = pc_varint_store(values_end, (uint64_t)e->sums[i]);
        e->sums[i] = 0;
    }
    struct byte_range thread = encoded(e, &e->of_thread, total->thread, encode_thread);
    struct byte_range labels = encoded(e, &e->of_labels, total->labels, encode_labels);

    size_t location_bytes = leaf_bytes + e->callers.size, value_bytes = (size_t)(values_end - e->values.data);
    size_t size = 1 + varint_bytes(location_bytes) + location_bytes + 1 + varint_bytes(value_bytes) +
                  value_bytes + (thread.end - thread.start) + (labels.end - labels.start);
    struct pc_buffer *out = &e->tables->sink->out;
    uint8_t *to = pc_buffer_reserve(out, 1 + PC_VARINT_MAX_BYTES + size);
    if (!to)
        return;
    *to++ = KEY_SAMPLE;
    to = pc_varint_store(to, size);
    *to++ = KEY_LOCATIONS;
    to = pc_varint_store(to, location_bytes);
    to = store_bytes(store_bytes(to, leaf, leaf_bytes), e->callers.data, e->callers.size);
    *to++ = KEY_VALUES;
    to = store_bytes(pc_varint_store(to, value_bytes), e->values.data, value_bytes);
    to = store_bytes(to, e->encoded_labels.data + thread.start, thread.end - thread.start);
    to = store_bytes(to, e->encoded_labels.data + labels.start, labels.end - labels.start);
    out->size = (size_t)(to - out->data);
}

/** The rows of the totals, in a counting sort by their callers. */
static uint32_t *order_by_callers(struct pc_arena *arena, const struct pc_profile *profile) {
    uint32_t *order = pc_arena_array(arena, profile->totals.count, sizeof *order);
    uint32_t *next = pc_arena_array(arena, profile->chains.count + 1, sizeof *next);
    if (!order || !next)
        return NULL;
    for (size_t i = 0; i < profile->totals.count; i++)
        next[profile->stacks.at[profile->totals.at[i].stack].callers + 1]++;
    for (size_t chain = 1; chain < profile->chains.count; chain++)
        next[chain] += next[chain - 1];
    for (uint32_t i = 0; i < profile->totals.count; i++)
        order[next[profile->stacks.at[profile->totals.at[i].stack].callers]++] = i;
    return order;
}

static bool is_same_sample(const struct pc_total *a, const struct pc_total *b) {
    return a->stack == b->stack && a->thread == b->thread && a->labels == b->labels;
}

static inline void add_values(struct encoder *e, const struct pc_total *total) {
    int64_t *sum = &e->sums[e->columns->of_event[total->event]];
    sum[0] = pc_wrapping_add(sum[0], total->period);
    if (e->profile->events.at[total->event].counted)
        sum[-1] = pc_wrapping_add(sum[-1], total->count);
}

/** Each step loads what the next one needs in order to know its address. gcc drops the call of a function
 *  that only prefetches, unless it is inlined. */
__attribute__((always_inline)) static inline void prefetch_samples(const struct encoder *e,
                                                                   const uint32_t *order) {
    const struct pc_profile *profile = e->profile;
    const uint32_t *numbers = e->location_ids;
    __builtin_prefetch(&profile->totals.at[order[3 * PREFETCH_DISTANCE]]);
    __builtin_prefetch(&profile->stacks.at[profile->totals.at[order[2 * PREFETCH_DISTANCE]].stack]);
    const struct pc_stack stack = profile->stacks.at[profile->totals.at[order[PREFETCH_DISTANCE]].stack];
    __builtin_prefetch(&numbers[stack.leaf]);
    if (stack.callers == profile->stacks.at[profile->totals.at[order[PREFETCH_DISTANCE - 1]].stack].callers)
        return;
    const struct pc_chain chain = profile->chains.at[stack.callers];
    for (size_t i = 0; i < PC_MIN(chain.depth, COLD_CALLERS); i++)
        __builtin_prefetch(&numbers[chain.frames[i]]);
}

void pc_pprof_write_samples(struct pc_pprof_output *tables, const struct pc_pprof_columns *columns) {
    struct pc_arena *arena = tables->arena;
    const struct pc_buffer empty = {.arena = arena};
    struct encoder e = {.tables = tables,
                        .profile = tables->profile,
                        .columns = columns,
                        .encoded_labels = empty,
                        .text = empty,
                        .callers = empty,
                        .values = empty,
                        .sums = pc_arena_array(arena, columns->count, sizeof *e.sums)};
    pc_pprof_pools_init(&e.pools, e.profile, arena);
    pc_buffer_char(&e.encoded_labels, 0); // So that no range ends at 0.
    const uint32_t *order = order_by_callers(arena, e.profile);
    e.location_ids = pc_arena_array(arena, e.profile->frames.count, sizeof *e.location_ids);
    if (!order || !e.sums || !e.location_ids ||
        !pc_buffer_reserve(&e.values, columns->count * PC_VARINT_MAX_BYTES))
        return;
    const struct pc_total *totals = e.profile->totals.at;
    for (size_t i = 0, count = e.profile->totals.count; i < count && pc_sink_step(tables->sink); i++) {
        if (i + 3 * PREFETCH_DISTANCE < count)
            prefetch_samples(&e, order + i);
        const struct pc_total *total = &totals[order[i]];
        add_values(&e, total);
        if (e.profile->packed_values)
            for (struct pc_packed_reader r = pc_packed_values_of(e.profile, order[i]);
                 pc_read_packed_value(&r);)
                add_values(&e, &r.value);
        if (i + 1 == count || !is_same_sample(total, &totals[order[i + 1]]))
            write_sample(&e, total);
    }
}
