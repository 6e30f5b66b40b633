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
enum { FIELD_LABEL = 3, LARGEST_ID_BYTES = 4, SHORT_IDS = (1 << 14) - 1, MOST_USUAL_LABEL_BYTES = 256 };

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
    uint32_t *location_ids; // By frame: a varint with the first byte lowest, or 0 if no sample has it.
    uint32_t *order;        // The rows of the totals.
    pc_u32_vec part_starts; // In that order, and then its end.

    /* For the size of parts: the most that a row's labels take, among small ones, and by chain among the
     * others. */
    size_t usual_label_bytes;
    struct pc_map large_label_bytes;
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

static void encode_once(struct encoder *e, byte_ranges *cache, uint32_t id,
                        void (*encode)(struct encoder *, uint32_t)) {
    if (PC_VEC_COVER(e->tables->arena, cache, id) && cache->at[id].end == 0) {
        size_t start = e->encoded_labels.size;
        encode(e, id);
        cache->at[id] = (struct byte_range){.start = start, .end = e->encoded_labels.size};
    }
}

static struct pc_bytes encoded(const struct encoder *e, const byte_ranges *cache, uint32_t id) {
    return pc_bytes_of(e->encoded_labels.data + cache->at[id].start, cache->at[id].end - cache->at[id].start);
}

/* ---- Ordering and numbering ---- */

/** Notes that frames are used. The first that are seen are the commonest, so they are numbered at once, for
 * as long as there are short ids. */
static inline void use_frames(struct encoder *e, const uint32_t *frames, size_t count) {
    uint32_t *used = e->location_ids;
    for (size_t i = 0; i < count && e->tables->locations.rows.count < SHORT_IDS; i++)
        pc_number_of(e->tables->arena, &e->tables->locations, frames[i]);
    for (size_t i = 0; i < count; i++)
        used[frames[i]] = 1;
}

/** The others get theirs in the order of the frames, which is about that of their addresses. */
static void number_locations(struct encoder *e) {
    for (uint32_t frame = 1; frame < e->profile->frames.count; frame++) {
        if (!e->location_ids[frame])
            continue;
        uint8_t bytes[PC_VARINT_MAX_BYTES] = {0};
        if (pc_varint_store(bytes, pc_number_of(e->tables->arena, &e->tables->locations, frame)) >
            bytes + LARGEST_ID_BYTES)
            pc_fail(e->tables->arena->ctx, PC_E_LIMIT, "more than 2^28 distinct locations");
        e->location_ids[frame] = pc_load_le32(bytes);
    }
}

static bool is_same_sample(const struct pc_total *a, const struct pc_total *b) {
    return a->stack == b->stack && a->thread == b->thread && a->labels == b->labels;
}

/** Counts the rows of each chain into `ends`, and encodes their labels. */
static void survey_rows(struct encoder *e, uint32_t *ends) {
    const struct pc_profile *profile = e->profile;
    for (size_t row = 0; row < profile->totals.count; row++) {
        const struct pc_total *total = &profile->totals.at[row];
        const struct pc_stack stack = profile->stacks.at[total->stack];
        ends[stack.callers]++;
        e->location_ids[stack.leaf] = 1;
        encode_once(e, &e->of_thread, total->thread, encode_thread);
        encode_once(e, &e->of_labels, total->labels, encode_labels);
        if (!pc_ok(e->tables->arena->ctx))
            break;
        const size_t bytes =
            encoded(e, &e->of_thread, total->thread).size + encoded(e, &e->of_labels, total->labels).size;
        if (bytes <= MOST_USUAL_LABEL_BYTES)
            e->usual_label_bytes = PC_MAX(e->usual_label_bytes, bytes);
        else if (bytes > pc_map_get(&e->large_label_bytes, stack.callers, 0))
            pc_map_put(e->tables->arena, &e->large_label_bytes, stack.callers, 0,
                       (uint32_t)PC_MIN(bytes, PC_SINK_CHUNK_BYTES));
    }
}

/** Turns the counts in `ends` into each chain's first place in the order, and cuts that into parts. */
static void survey_chains(struct encoder *e, uint32_t *ends) {
    const struct pc_profile *profile = e->profile;
    size_t room = 0; // In the current part.
    for (uint32_t id = 0, first = 0; id < profile->chains.count; id++) {
        const uint32_t rows = ends[id];
        const struct pc_chain chain = profile->chains.at[id];
        ends[id] = first;
        if (rows)
            use_frames(e, chain.frames, chain.depth);
        const size_t label_bytes = e->usual_label_bytes + pc_map_get(&e->large_label_bytes, id, 0);
        const size_t row_bytes = 2 * (chain.depth + e->columns->count) + label_bytes + 8; // About.
        for (const uint32_t end = first + rows; first < end; first++) {
            if (room == 0 && PC_VEC_PUSH(e->tables->arena, &e->part_starts, first))
                room = PC_SINK_CHUNK_BYTES;
            room -= PC_MIN(room, row_bytes);
        }
    }
    PC_VEC_PUSH(e->tables->arena, &e->part_starts, (uint32_t)profile->totals.count);
}

/** A counting sort by callers. */
static void order_rows(struct encoder *e) {
    const struct pc_profile *profile = e->profile;
    struct pc_arena *arena = e->tables->arena;
    uint32_t *next = pc_arena_array(arena, profile->chains.count, sizeof *next);
    e->order = pc_arena_resize(arena, NULL, profile->totals.count, sizeof *e->order);
    if (!next || !e->order)
        return;
    survey_rows(e, next);
    survey_chains(e, next);
    if (!pc_ok(arena->ctx))
        return;
    const struct pc_total *totals = profile->totals.at;
    for (uint32_t i = 0; i < profile->totals.count; i++)
        e->order[next[profile->stacks.at[totals[i].stack].callers]++] = i;
    uint32_t *starts = e->part_starts.at;
    for (size_t part = 1; part + 1 < e->part_starts.count; part++) { // The events of a sample stay together.
        starts[part] = PC_MAX(starts[part], starts[part - 1]);
        while (starts[part] < profile->totals.count &&
               is_same_sample(&totals[e->order[starts[part] - 1]], &totals[e->order[starts[part]]]))
            starts[part]++;
    }
}

/* ---- One part ---- */

struct part {
    const struct encoder *encoder;
    struct pc_arena arena;
    struct pc_buffer *out;
    uint32_t chain; // The one in `callers`.
    struct pc_buffer callers;
    int64_t *sums; // By column.
    uint8_t *values;
};

/** It does not branch on the length, which a CPU could not predict from one id to the next. */
static inline uint8_t *store_location(uint8_t *to, uint32_t varint) {
    pc_store_le32(to, varint);
    return to + LARGEST_ID_BYTES - (unsigned)__builtin_clz(varint | 1) / 8;
}

static void encode_callers(struct part *p, uint32_t id) {
    const struct pc_chain chain = p->encoder->profile->chains.at[id];
    const uint32_t *ids = p->encoder->location_ids;
    p->chain = id;
    p->callers.size = 0;
    uint8_t *to = pc_buffer_reserve(&p->callers, (size_t)chain.depth * LARGEST_ID_BYTES);
    if (!to)
        return;
    for (size_t i = 0; i < chain.depth; i++)
        to = store_location(to, ids[chain.frames[i]]);
    p->callers.size = (size_t)(to - p->callers.data);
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
static void write_sample(struct part *p, const struct pc_total *total, struct pc_stack stack) {
    const struct encoder *e = p->encoder;
    if (stack.callers != p->chain)
        encode_callers(p, stack.callers);
    uint8_t leaf[LARGEST_ID_BYTES] = {0};
    const size_t leaf_bytes =
        stack.leaf ? (size_t)(store_location(leaf, e->location_ids[stack.leaf]) - leaf) : 0;
    uint8_t *values_end = p->values;
    for (size_t i = 0; i < e->columns->count; i++) {
        values_end = pc_varint_store(values_end, (uint64_t)p->sums[i]);
        p->sums[i] = 0;
    }
    const struct pc_bytes thread = encoded(e, &e->of_thread, total->thread),
                          labels = encoded(e, &e->of_labels, total->labels);

    size_t location_bytes = leaf_bytes + p->callers.size, value_bytes = (size_t)(values_end - p->values);
    size_t size = 1 + varint_bytes(location_bytes) + location_bytes + 1 + varint_bytes(value_bytes) +
                  value_bytes + thread.size + labels.size;
    uint8_t *to = pc_buffer_reserve(p->out, 1 + PC_VARINT_MAX_BYTES + size + sizeof leaf);
    if (!to)
        return;
    *to++ = KEY_SAMPLE;
    to = pc_varint_store(to, size);
    *to++ = KEY_LOCATIONS;
    to = pc_varint_store(to, location_bytes);
    memcpy(to, leaf, sizeof leaf);
    to = store_bytes(to + leaf_bytes, p->callers.data, p->callers.size);
    *to++ = KEY_VALUES;
    to = store_bytes(pc_varint_store(to, value_bytes), p->values, value_bytes);
    to = store_bytes(store_bytes(to, thread.data, thread.size), labels.data, labels.size);
    p->out->size = (size_t)(to - p->out->data);
}

static inline void add_values(struct part *p, const struct pc_total *total) {
    int64_t *sum = &p->sums[p->encoder->columns->of_event[total->event]];
    sum[0] = pc_wrapping_add(sum[0], total->period);
    if (p->encoder->profile->events.at[total->event].counted)
        sum[-1] = pc_wrapping_add(sum[-1], total->count);
}

/** The rows lie all over memory, so each step loads for a group what the next one needs. */
static void write_group(struct part *p, const uint32_t *rows, size_t count, bool is_last) {
    const struct pc_profile *profile = p->encoder->profile;
    const struct pc_total *totals = profile->totals.at;
    struct pc_stack stacks[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&totals[rows[i]].event);
        __builtin_prefetch(&totals[rows[i]].period);
    }
    for (size_t i = 0; i < count; i++)
        stacks[i] = profile->stacks.at[totals[rows[i]].stack];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&p->encoder->location_ids[stacks[i].leaf]);
    for (size_t i = 0; i < count; i++) {
        const struct pc_total *total = &totals[rows[i]];
        add_values(p, total);
        if (profile->packed_values)
            for (struct pc_packed_reader r = pc_packed_values_of(profile, rows[i]); pc_read_packed_value(&r);)
                add_values(p, &r.value);
        if ((is_last && i + 1 == count) || !is_same_sample(total, &totals[rows[i + 1]]))
            write_sample(p, total, stacks[i]);
    }
}

static void encode_part(void *user, size_t index, struct pc_buffer *out) {
    const struct encoder *e = user;
    struct part p = {.encoder = e, .arena.ctx = out->arena->ctx, .out = out, .callers.arena = &p.arena};
    p.sums = pc_arena_array(&p.arena, e->columns->count, sizeof *p.sums);
    p.values = pc_arena_array(&p.arena, e->columns->count, PC_VARINT_MAX_BYTES);
    for (size_t at = e->part_starts.at[index], end = e->part_starts.at[index + 1];
         at < end && pc_ok(p.arena.ctx); at += PC_GROUP_ROWS)
        write_group(&p, e->order + at, PC_MIN(end - at, PC_GROUP_ROWS), end - at <= PC_GROUP_ROWS);
    pc_arena_release(&p.arena);
}

void pc_pprof_write_samples(struct pc_pprof_output *tables, const struct pc_pprof_columns *columns) {
    struct pc_arena *arena = tables->arena;
    struct encoder e = {.tables = tables,
                        .profile = tables->profile,
                        .columns = columns,
                        .encoded_labels.arena = arena,
                        .text.arena = arena};
    pc_pprof_pools_init(&e.pools, e.profile, arena);
    pc_buffer_char(&e.encoded_labels, 0); // So that no range ends at 0.
    e.location_ids = pc_arena_array(arena, e.profile->frames.count, sizeof *e.location_ids);
    if (!e.location_ids)
        return;
    order_rows(&e);
    if (!pc_ok(arena->ctx))
        return;
    number_locations(&e);
    pc_sink_write_parts(
        tables->sink,
        (struct pc_sink_parts){.count = e.part_starts.count - 1, .encode = encode_part, .user = &e});
}
