#include "formats/perf/samples.h"

#include "formats/perf/deferred.h"
#include "formats/perfdata/read/events.h"

enum { BRANCH_BYTES = 24, USUAL_COUNTERS = 32 };

void pc_perf_samples_init(struct pc_perf_samples *samples, struct pc_perfdata_reader *reader) {
    *samples = (struct pc_perf_samples){.reader = reader, .joined.arena = &reader->arena};
}

/* ---- The stack ---- */

/** With `--call-graph lbr`, the user part is where the newest call went to, and then where each call came
 * from (lbr_callchain_add_lbr_ip in perf's util/machine.c). Those are the calls themselves, not return
 * addresses. */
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
    s->event.sample.user_callers_point_into_call = true;
    s->reader->omissions.samples_with_branches--; // These have become its stack.
    return pc_buffer_view(&s->joined);
}

/** Puts `user_part`, in the file's byte order, in the place of the chain's last context and cookie. */
static struct pc_bytes with_deferred_part(struct pc_perf_samples *s, struct pc_bytes chain,
                                          struct pc_bytes user_part) {
    s->joined.size = 0;
    pc_buffer_add(&s->joined, chain.data, chain.size - 16);
    if (user_part.size)
        pc_buffer_le64(&s->joined, PC_CONTEXT_USER);
    for (struct pc_cursor c = pc_container_cursor(s->reader->container, user_part); c.left;)
        pc_buffer_le64(&s->joined, pc_cursor_u64(&c));
    return pc_buffer_view(&s->joined);
}

/** perf's chain includes the leaf. If it has no frame, or a context that perf does not follow, the sample's
 * ip is the whole stack (add_callchain_ip in perf's util/machine.c). */
static void set_stack(struct pc_sample_event *sample, struct pc_bytes chain) {
    size_t leaf_at = 0;
    uint64_t leaf_context = PC_CONTEXT_USER;
    for (; leaf_at < chain.size && pc_load_le64(chain.data + leaf_at) >= PC_CONTEXT_FIRST; leaf_at += 8)
        leaf_context = pc_load_le64(chain.data + leaf_at);
    for (size_t at = 0; at < chain.size; at += 8) {
        const uint64_t entry = pc_load_le64(chain.data + at);
        if (entry >= PC_CONTEXT_FIRST && entry != PC_CONTEXT_KERNEL && entry != PC_CONTEXT_USER &&
            entry != PC_CONTEXT_NOWHERE)
            return;
    }
    if (leaf_at < chain.size) {
        sample->leaf = pc_load_le64(chain.data + leaf_at);
        sample->leaf_context = leaf_context;
        sample->callers = pc_bytes_after(chain, leaf_at + 8);
    }
}

/* ---- Records ---- */

/** Newer versions of `perf record --off-cpu` get each wait from a BPF program, in the RAW field. The record's
 * own thread and ip are those of whatever ran before it (__set_offcpu_sample in perf's util/evsel.c). */
static bool take_wait_from_raw(struct pc_perf_samples *s, const struct pc_record *record) {
    struct pc_wire_sample *wire = &s->wire;
    struct pc_cursor raw = pc_container_cursor(s->reader->container, wire->raw);
    wire->pid = (int32_t)pc_cursor_u32(&raw);
    wire->tid = (int32_t)pc_cursor_u32(&raw);
    wire->period = pc_cursor_u64(&raw);
    wire->chain = pc_cursor_array(&raw, pc_cursor_u64(&raw), 8);
    wire->ip = wire->abi = 0;
    wire->raw.size = wire->read.size = wire->branches.size = 0;
    if (!raw.failed && wire->period <= INT64_MAX)
        return true;
    PC_DAMAGE(s->reader->container, record->offset, "an off-CPU sample's raw data makes no sense");
    return false;
}

bool pc_perf_samples_parse(struct pc_perf_samples *samples, const struct pc_record *record) {
    const struct pc_container *container = samples->reader->container;
    if (!pc_wire_sample_parse(container, record->bytes, &samples->wire) || samples->wire.unknown_id) {
        samples->reader->samples_of_no_event++; // perf drops it too (evlist__id2evsel in its util/evlist.c).
        return false;
    }
    const struct pc_wire_attr *attr = &container->attrs.at[samples->wire.attr];
    return !(attr->is_wait && attr->sample_type & PC_FIELD_RAW) || take_wait_from_raw(samples, record);
}

void pc_perf_samples_begin(struct pc_perf_samples *samples, const struct pc_record *record) {
    struct pc_perfdata_reader *reader = samples->reader;
    const struct pc_wire_sample *wire = &samples->wire;
    const struct pc_wire_attr *attr = &reader->container->attrs.at[wire->attr];
    pc_perfdata_sample(reader, record, wire, &samples->event);
    if (attr->is_wait && attr->sample_type & PC_FIELD_RAW)
        samples->event.sample.leaf_context = PC_CONTEXT_USER; // The record's mode is the BPF program's.
    struct pc_bytes chain = pc_perfdata_little_endian(reader->container, wire->chain, &reader->chain);
    if (chain.size == wire->chain.size && pc_perf_chain_is_deferred(reader->container, wire->chain))
        chain = with_deferred_part(samples, chain, record->payload);
    else if (attr->branch_sample_type & PC_BRANCH_CALL_STACK)
        chain = with_branch_calls(samples, chain);
    set_stack(&samples->event.sample, chain);
    samples->gaps_before = record->gaps_before;
    samples->next_value = 0;
    samples->value_count = wire->read.size ? pc_read_count(attr, wire->read) : 1;
}

/** Each value that has grown is a sample of its own event, with the growth as its period
 *  (deliver_sample_value in perf's util/session.c). */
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
    if (!pc_perfdata_counter_increase(reader, read, is_per_thread ? s->wire.tid : 0, s->gaps_before,
                                      &out->sample.period)) {
        reader->samples_in_doubt++;
        return false;
    }
    if (out->attr != s->wire.attr)
        out->sample.payload.raw.size = 0; // Those are the leader's fields.
    // Each is a whole sample, with the stack and the dump.
    size_t shared_bytes =
        out->sample.callers.size + out->sample.payload.dump.stack.size + out->sample.payload.raw.size;
    return out->sample.period != 0 &&
           (index < USUAL_COUNTERS || pc_expand_if_large(reader->job->ctx, shared_bytes));
}

bool pc_perf_samples_next(struct pc_perf_samples *samples, struct pc_event *out) {
    while (samples->next_value < samples->value_count) {
        size_t index = samples->next_value++;
        *out = samples->event;
        if (samples->wire.read.size == 0 || take_value(samples, index, out))
            return true;
    }
    return false;
}
