#include "formats/perfetto/read/heap.h"

enum { PROFILE_DUMPS = 5, PROFILE_CONTINUED = 6, PROFILE_INDEX = 7 };
enum { DUMP_PID = 1, DUMP_SAMPLES = 2, DUMP_HEAP_NAME = 11 };
enum {
    CALLSTACK = 1,
    ALLOCATED_BYTES = 2,
    FREED_BYTES = 3,
    ALLOCATED_BLOCKS = 5,
    FREED_BLOCKS = 6,
    PEAK_BYTES = 8,
    PEAK_BLOCKS = 9,
};

struct amount {
    uint64_t blocks, bytes;
};

struct pc_perfetto_allocations {
    int32_t pid;
    uint32_t heap; // Of the trace's strings.
    uint32_t stack;
    uint32_t profile; // The number of the profile that gave these totals.
    struct amount allocated, in_use;
};

/* ---- Reading ---- */

static struct pc_perfetto_allocations *row_of(struct pc_perfetto_trace *trace,
                                              struct pc_perfetto_allocations key) {
    const uint64_t owner = (uint64_t)(uint32_t)key.pid << 32 | key.heap;
    uint32_t row = pc_map_get(&trace->allocation_rows, owner, key.stack);
    if (!row && PC_VEC_PUSH(&trace->arena, &trace->allocations, key)) {
        row = (uint32_t)trace->allocations.count;
        pc_map_put(&trace->reading, &trace->allocation_rows, owner, key.stack, row);
    }
    return row ? &trace->allocations.at[row - 1] : NULL;
}

static bool add_to(struct amount *sum, uint64_t blocks, uint64_t bytes) {
    if (blocks > INT64_MAX - sum->blocks || bytes > INT64_MAX - sum->bytes)
        return false;
    sum->blocks += blocks;
    sum->bytes += bytes;
    return true;
}

/** Two of a profile's callstacks can be the same stack, so their totals add up. */
static bool add_totals(struct pc_perfetto_allocations *row, uint32_t profile,
                       const struct pc_perfetto_message *from) {
    const bool at_peak = pc_perfetto_has(from, PEAK_BYTES);
    const uint64_t bytes = pc_perfetto_number(from, at_peak ? PEAK_BYTES : ALLOCATED_BYTES);
    const uint64_t blocks = pc_perfetto_number(from, at_peak ? PEAK_BLOCKS : ALLOCATED_BLOCKS);
    const uint64_t freed_bytes = at_peak ? 0 : pc_perfetto_number(from, FREED_BYTES);
    const uint64_t freed_blocks = at_peak ? 0 : pc_perfetto_number(from, FREED_BLOCKS);
    if (freed_bytes > bytes || freed_blocks > blocks)
        return false;
    if (row->profile != profile)
        row->allocated = row->in_use = (struct amount){0};
    row->profile = profile;
    return add_to(&row->allocated, blocks, bytes) &&
           add_to(&row->in_use, blocks - freed_blocks, bytes - freed_bytes);
}

static void warn_of_trouble(struct pc_report *report, const struct pc_perfetto_message *dump) {
    static const struct {
        unsigned field;
        const char *what;
    } troubles[] = {
        {.field = 4, .what = "another session was profiling it"},
        {.field = 7, .what = "its buffer overran; raise shmem_size_bytes or sampling_interval_bytes"},
        {.field = 8, .what = "its buffer was corrupted"},
        {.field = 10, .what = "heapprofd passed its limit on memory or CPU time"},
    };
    for (size_t i = 0; i < PC_COUNT(troubles); i++)
        if (pc_perfetto_number(dump, troubles[i].field))
            pc_report_note(report, PC_NOTE_WARNING, "heap-incomplete", 0,
                           "The heap profile of process %u is incomplete: %s.",
                           (unsigned)pc_perfetto_number(dump, DUMP_PID), troubles[i].what);
}

static bool add_dump(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                     struct pc_bytes bytes) {
    struct pc_perfetto_message from;
    if (!pc_perfetto_parse(&from, bytes))
        return false;
    warn_of_trouble(trace->job->report, &from);
    struct pc_perfetto_allocations key = {
        .pid = pc_perfetto_has(&from, DUMP_PID) ? (int32_t)pc_perfetto_number(&from, DUMP_PID) : PC_NO_ID,
        .heap = pc_perfetto_add_string(&trace->stacks, pc_perfetto_bytes(&from, DUMP_HEAP_NAME))};
    bool is_sound = true;
    struct pc_perfetto_list samples = pc_perfetto_list_of(bytes, DUMP_SAMPLES);
    for (struct pc_bytes sample; pc_perfetto_next_bytes(&samples, &sample);) {
        if (!pc_perfetto_parse(&from, sample))
            return false;
        key.stack = pc_perfetto_sample_stack(trace, sequence, key.pid, pc_perfetto_number(&from, CALLSTACK));
        // An earlier dump may have these totals under their whole stack, and then they would count twice.
        if (trace->heap_profiles > 1 && (trace->decoder.has_holes || !key.stack))
            continue;
        struct pc_perfetto_allocations *row = row_of(trace, key);
        is_sound &= !row || add_totals(row, trace->heap_profiles, &from);
    }
    return is_sound;
}

/** Android 10 defines a profile's callstacks in its last packets, so its dumps wait for those. */
static bool add_waiting_dumps(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence) {
    bool is_sound = true;
    trace->heap_profiles += sequence->heap_dumps.size != 0;
    for (struct pc_cursor dumps = pc_cursor_over(pc_buffer_view(&sequence->heap_dumps), false); dumps.left;) {
        const uint32_t size = pc_cursor_u32(&dumps);
        is_sound &= add_dump(trace, sequence, pc_cursor_bytes(&dumps, size));
    }
    sequence->heap_dumps.size = 0;
    return is_sound;
}

bool pc_perfetto_add_heap_profile(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                                  struct pc_bytes message) {
    struct pc_perfetto_message profile;
    if (!pc_perfetto_parse(&profile, message))
        return false;
    const uint64_t index = pc_perfetto_number(&profile, PROFILE_INDEX);
    if (index > sequence->next_heap_index)
        pc_report_note(
            trace->job->report, PC_NOTE_WARNING, "heap-incomplete", 0,
            "Packets of a heap profile are missing, so it may be incomplete; record with a larger buffer.");
    sequence->next_heap_index = index + 1;

    pc_perfetto_interned_add(&sequence->interned, &trace->reading, message, true);
    sequence->heap_dumps.arena = &trace->reading;
    struct pc_perfetto_list dumps = pc_perfetto_list_of(message, PROFILE_DUMPS);
    for (struct pc_bytes dump; pc_perfetto_next_bytes(&dumps, &dump);) {
        pc_buffer_le32(&sequence->heap_dumps, (uint32_t)dump.size);
        pc_buffer_bytes(&sequence->heap_dumps, dump);
    }
    return pc_perfetto_number(&profile, PROFILE_CONTINUED) || add_waiting_dumps(trace, sequence);
}

void pc_perfetto_end_heap_profile(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence) {
    if (sequence->heap_dumps.size == 0)
        return;
    pc_report_damage(trace->job->report, trace->job->ctx, trace->stream.offset,
                     "a heap profile lacks its end");
    add_waiting_dumps(trace, sequence);
}

/* ---- Feeding ---- */

static void feed_amount(struct pc_feed *feed, struct pc_sample sample, const char *name, uint32_t *event,
                        struct amount amount) {
    struct pc_profile *profile = feed->job->profile;
    if (amount.blocks == 0 && amount.bytes == 0)
        return;
    if (!*event) {
        struct pc_event_type type = {.name = pc_profile_string(profile, pc_bytes_str(name)), .counted = true};
        type.unit = pc_profile_string(profile, pc_bytes_str("bytes"));
        *event = pc_profile_event(profile, &type);
    }
    sample.event = *event;
    sample.count = (int64_t)amount.blocks;
    sample.period = (int64_t)amount.bytes;
    pc_feed_sample(feed, &sample, NULL);
}

static uint32_t heap_label(struct pc_profile *profile, struct pc_bytes heap) {
    if (heap.size == 0 || !pc_expand_if_large(profile->arena.ctx, heap.size))
        return 0;
    struct pc_label label = {.key = pc_profile_string(profile, pc_bytes_str("heap"))};
    label.text = pc_profile_string(profile, heap);
    return pc_profile_label(profile, label);
}

void pc_perfetto_feed_allocations(struct pc_perfetto_trace *trace, struct pc_perfetto_framer *framer) {
    enum { POLL_ROWS = 4096 };
    struct pc_feed *feed = framer->feed;
    struct pc_context *ctx = feed->job->ctx;
    const struct pc_perfetto_allocations *rows = trace->allocations.at;
    bool has_several_heaps = false;
    for (size_t i = 0; i < trace->allocations.count; i++)
        has_several_heaps |= rows[i].heap != rows[0].heap;

    uint32_t allocated = 0, in_use = 0;
    for (size_t i = 0; i < trace->allocations.count && (i % POLL_ROWS ? pc_ok(ctx) : pc_poll(ctx)); i++) {
        const struct pc_bytes heap = pc_perfetto_text(&trace->stacks, rows[i].heap);
        const uint32_t thread = pc_perfetto_thread(&trace->threads, rows[i].pid, PC_NO_ID, 0);
        struct pc_sample sample = {.thread = pc_perfetto_feed_thread(&trace->threads, feed, thread),
                                   .labels = has_several_heaps ? heap_label(feed->job->profile, heap) : 0,
                                   .cpu = PC_NO_ID};
        pc_perfetto_set_stack(framer, rows[i].stack, &sample);
        feed_amount(feed, sample, "alloc_space", &allocated, rows[i].allocated);
        if (!pc_bytes_is(heap, "com.android.art")) // ART reports no frees as they happen.
            feed_amount(feed, sample, "inuse_space", &in_use, rows[i].in_use);
    }
}
