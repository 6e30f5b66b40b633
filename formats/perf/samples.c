#include "formats/perf/samples.h"

#include "formats/perfdata/read/events.h"

#define CONTEXT_DEFERRED (UINT64_MAX - 639) // A cookie follows it, and ends the chain.

enum { BRANCH_BYTES = 24, USUAL_COUNTERS = 32 };

/** A copy of a sample record. */
struct pc_perf_held {
    struct pc_perf_held *next;
    uint64_t offset;
    size_t size;
    uint8_t bytes[];
};

struct pc_perf_queue {
    struct pc_perf_held *first, *last;
};

/* ---- The stack ---- */

static bool is_deferred(const struct pc_container *container, struct pc_bytes chain) {
    return chain.size >= 16 &&
           pc_load64(chain.data + chain.size - 16, container->header.big_endian) == CONTEXT_DEFERRED;
}

/** With LBR call stacks, the user part is where the newest call went to, and then where each came from. */
static struct pc_bytes with_branch_calls(struct pc_perf_samples *s, struct pc_bytes chain) {
    size_t user_at = 0;
    while (user_at < chain.size && pc_load_le64(chain.data + user_at) != PC_CONTEXT_USER)
        user_at += 8;
    if (user_at == chain.size || s->wire.branches.size == 0)
        return chain;
    bool big_endian = s->reader->container->header.big_endian;
    s->joined.size = 0;
    pc_buffer_add(&s->joined, chain.data, user_at + 8);
    pc_buffer_le64(&s->joined, pc_load64(s->wire.branches.data + 8, big_endian));
    for (size_t at = 0; at < s->wire.branches.size; at += BRANCH_BYTES)
        pc_buffer_le64(&s->joined, pc_load64(s->wire.branches.data + at, big_endian));
    return pc_buffer_view(&s->joined);
}

static struct pc_bytes with_deferred_part(struct pc_perf_samples *s, struct pc_bytes chain) {
    s->joined.size = 0;
    pc_buffer_add(&s->joined, chain.data, chain.size - 16);
    if (pc_load_le64(chain.data + chain.size - 8) == s->cookie && s->user_chain.size) {
        pc_buffer_le64(&s->joined, PC_CONTEXT_USER);
        pc_buffer_bytes(&s->joined, pc_buffer_view(&s->user_chain));
        pc_expand_if_large(s->reader->job->ctx, s->user_chain.size);
    }
    return pc_buffer_view(&s->joined);
}

/** The chain includes the leaf. If it has no frame, or a context that perf does not follow, the ip stays. */
static void set_stack(struct pc_sample_event *sample, struct pc_bytes chain) {
    size_t leaf_at = chain.size;
    uint64_t leaf_context = PC_CONTEXT_USER;
    for (size_t at = 0; at < chain.size; at += 8) {
        uint64_t entry = pc_load_le64(chain.data + at);
        if (entry < PC_CONTEXT_FIRST)
            leaf_at = PC_MIN(leaf_at, at);
        else if (entry != PC_CONTEXT_KERNEL && entry != PC_CONTEXT_USER && entry != PC_CONTEXT_NOWHERE)
            return;
        else if (at < leaf_at)
            leaf_context = entry;
    }
    if (leaf_at < chain.size) {
        sample->leaf = pc_load_le64(chain.data + leaf_at);
        sample->leaf_context = leaf_context;
        sample->callers = pc_bytes_after(chain, leaf_at + 8);
    }
}

/** Prepares the events of the sample in `wire`. */
static void begin(struct pc_perf_samples *s, uint16_t misc) {
    struct pc_perfdata_reader *reader = s->reader;
    const struct pc_wire_attr *attr = &reader->container->attrs.at[s->wire.attr];
    pc_perfdata_sample(reader, misc, &s->wire, &s->event);
    struct pc_bytes chain = pc_perfdata_little_endian(reader->container, s->wire.chain, &reader->chain);
    if (chain.size == s->wire.chain.size && is_deferred(reader->container, s->wire.chain))
        chain = with_deferred_part(s, chain);
    else if (attr->branch_sample_type & PC_BRANCH_CALL_STACK)
        chain = with_branch_calls(s, chain);
    set_stack(&s->event.sample, chain);
    s->next_value = 0;
    s->value_count = attr->sample_type & PC_FIELD_READ ? pc_read_count(attr, s->wire.read) : 1;
}

/** Each value that has grown is a sample of its own event, with the growth as its period. */
static bool take_value(struct pc_perf_samples *s, size_t index, struct pc_event *out) {
    struct pc_perfdata_reader *reader = s->reader;
    const struct pc_container *container = reader->container;
    struct pc_read_value read = pc_read_value(container, &s->wire, index);
    uint32_t attr = pc_map_get(&container->attr_of_id, read.id, 0);
    if (!attr && s->value_count > 1) {
        reader->samples_of_no_event++;
        return false;
    }
    out->attr = attr ? attr - 1 : s->wire.attr;
    bool is_per_thread = container->attrs.at[out->attr].flags & PC_ATTR_INHERIT;
    out->sample.period = pc_perfdata_counter_increase(reader, read, is_per_thread ? s->wire.tid : 0);
    if (out->attr != s->wire.attr)
        out->sample.payload.raw.size = 0; // Those are the leader's fields.
    // Each is a whole sample, with the stack and the dump.
    size_t shared_bytes =
        out->sample.callers.size + out->sample.payload.dump.stack.size + out->sample.payload.raw.size;
    return out->sample.period != 0 &&
           (index < USUAL_COUNTERS || pc_expand_if_large(reader->job->ctx, shared_bytes));
}

/* ---- Holding and releasing ---- */

static struct pc_perf_queue *queue_of(struct pc_perf_samples *s, int32_t tid) {
    struct pc_arena *arena = &s->reader->arena;
    uint32_t row = pc_map_get(&s->queue_rows, (uint32_t)tid, 0);
    if (!row && PC_VEC_RESIZE(arena, &s->queues, s->queues.count + 1) &&
        pc_map_put(arena, &s->queue_rows, (uint32_t)tid, 0, (uint32_t)s->queues.count))
        row = (uint32_t)s->queues.count;
    return row ? &s->queues.at[row - 1] : NULL;
}

static void hold(struct pc_perf_samples *s, const struct pc_record *record) {
    struct pc_perf_queue *queue = queue_of(s, s->wire.tid);
    struct pc_perf_held *held =
        queue ? pc_arena_resize(&s->reader->arena, NULL, sizeof *held + record->bytes.size, 1) : NULL;
    if (!held)
        return;
    *held = (struct pc_perf_held){.offset = record->offset, .size = record->bytes.size};
    memcpy(held->bytes, record->bytes.data, held->size);
    *(queue->last ? &queue->last->next : &queue->first) = held;
    queue->last = held;
}

static void release(struct pc_perf_samples *s, struct pc_perf_queue *queue) {
    s->released = queue->first;
    *queue = (struct pc_perf_queue){0};
}

static bool parse(struct pc_perf_samples *s, struct pc_bytes bytes) {
    bool has_event = pc_wire_sample_parse(s->reader->container, bytes, &s->wire) && !s->wire.unknown_id;
    s->reader->samples_of_no_event += !has_event;
    return has_event;
}

void pc_perf_samples_add(struct pc_perf_samples *samples, const struct pc_record *record) {
    if (!parse(samples, record->bytes))
        return;
    if (is_deferred(samples->reader->container, samples->wire.chain))
        hold(samples, record);
    else
        begin(samples, record->misc);
}

void pc_perf_samples_add_user_chain(struct pc_perf_samples *samples, const struct pc_record *record) {
    const struct pc_container *container = samples->reader->container;
    struct pc_cursor body = pc_record_body(container, record);
    samples->cookie = pc_cursor_u64(&body);
    struct pc_bytes chain = pc_cursor_array(&body, pc_cursor_u64(&body), 8);
    if (body.failed)
        PC_DAMAGE(container, record->offset, "a deferred call chain overruns its record");
    samples->user_chain.size = 0;
    pc_buffer_bytes(&samples->user_chain,
                    pc_perfdata_little_endian(container, chain, &samples->reader->chain));
    struct pc_perf_queue *queue = queue_of(samples, pc_sample_id_parse(container, record->bytes).tid);
    if (queue)
        release(samples, queue);
}

bool pc_perf_samples_release_rest(struct pc_perf_samples *samples) {
    samples->user_chain.size = 0;
    if (samples->queues_released == samples->queues.count)
        return false;
    release(samples, &samples->queues.at[samples->queues_released++]);
    return true;
}

bool pc_perf_samples_next(struct pc_perf_samples *samples, struct pc_event *out) {
    for (;;) {
        while (samples->next_value < samples->value_count) {
            size_t index = samples->next_value++;
            *out = samples->event;
            if (samples->wire.read.size == 0 || take_value(samples, index, out))
                return true;
        }
        if (!samples->released)
            return false;
        pc_arena_free(&samples->reader->arena, samples->current);
        struct pc_perf_held *held = samples->current = samples->released;
        samples->released = held->next;
        struct pc_record record =
            pc_record_of(samples->reader->container, pc_bytes_of(held->bytes, held->size), held->offset);
        if (parse(samples, record.bytes))
            begin(samples, record.misc);
    }
}
