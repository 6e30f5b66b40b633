#include "formats/htrace/hook.h"

#include "core/base/sort.h"

// The fields of an event: its time, and one of the others.
enum { SECONDS = 1, NANOSECONDS, MALLOC, FREE, MMAP, TOTALS = 15, FIRST_OTHER };
// The fields of a malloc and a free. An mmap has a tag before its size, which moves the rest up by one.
enum { PID = 1, TID, ADDRESS, SIZE, FRAMES, THREAD_NAME_ID, STACK_ID };
enum { TOTALS_STACK_ID = 2, TOTALS_KIND, ALLOCATIONS, FREES, ALLOCATED_BYTES, FREED_BYTES };
enum { KIND_MALLOC, KIND_MMAP };
enum { POLL_EVENTS = 4096 };

struct pc_hook_event {
    uint64_t time_ns, address;
    uint64_t count, bytes;
    uint64_t count_in_use, bytes_in_use;
    uint32_t pid, thread, stack;
    uint8_t kind; // MALLOC, FREE or MMAP.
    bool is_total;
};

void pc_hook_init(struct pc_hook *hook, struct pc_feed *feed, struct pc_arena *arena) {
    *hook = (struct pc_hook){.job = feed->job};
    pc_hook_tables_init(&hook->tables, feed, arena);
}

/* ---- Going through the events ---- */

/** False if the content is broken. */
typedef bool event_taker(struct pc_hook *hook, uint32_t kind, struct pc_bytes content, uint64_t time_ns);

static bool take_event(struct pc_hook *hook, struct pc_bytes event, event_taker *take) {
    struct pc_cursor c = pc_cursor_over(event, false);
    struct pc_wire_field content = {0};
    uint64_t seconds = 0, nanoseconds = 0;
    for (struct pc_wire_field field; pc_protobuf_next_field(&c, &field);) {
        if (field.type == PC_WIRE_BYTES)
            content = field;
        else if (field.number == SECONDS)
            seconds = field.value;
        else if (field.number == NANOSECONDS)
            nanoseconds = field.value;
    }
    const uint64_t time_ns = pc_saturating_add(pc_saturating_multiply(seconds, 1000000000), nanoseconds);
    return !c.failed && take(hook, content.number, content.bytes, time_ns);
}

static bool is_of_hook(const struct pc_htrace_message *message) {
    return pc_bytes_is(message->plugin, "nativehook") || pc_bytes_is(message->plugin, "hookdaemon");
}

/** False if any was broken. */
static bool take_each(struct pc_hook *hook, struct pc_bytes batch, event_taker *take) {
    struct pc_cursor c = pc_cursor_over(batch, false);
    bool are_sound = true;
    for (struct pc_wire_field field; pc_ok(hook->job->ctx) && pc_protobuf_next_field(&c, &field);)
        if (field.number == 1 && field.type == PC_WIRE_BYTES)
            are_sound &= take_event(hook, field.bytes, take);
    return are_sound && !c.failed;
}

/* ---- The first pass ---- */

/** SmartPerf's importer keeps the tables apart by pid if the settings have field 26, or both 1 and 7. */
static void take_config(struct pc_hook *hook, struct pc_bytes config) {
    struct pc_cursor c = pc_cursor_over(config, false);
    bool has[27] = {false};
    for (struct pc_wire_field field; pc_protobuf_next_field(&c, &field);)
        if (field.number < PC_COUNT(has))
            has[field.number] = true;
    hook->tables.is_per_process |= has[26] || (has[1] && has[7]);
}

static bool take_table(struct pc_hook *hook, uint32_t kind, struct pc_bytes content, uint64_t time_ns) {
    (void)time_ns;
    hook->has_events |= kind == MALLOC || kind == MMAP || kind >= TOTALS;
    return pc_hook_tables_add(&hook->tables, kind, content);
}

static void note_broken(const struct pc_hook *hook, const struct pc_htrace_message *message) {
    pc_report_damage(hook->job->report, hook->job->ctx, message->offset,
                     "an event of the native hook cannot be decoded");
}

void pc_hook_take_tables(struct pc_hook *hook, const struct pc_htrace_message *message) {
    if (pc_bytes_is(message->plugin, "nativehook_config"))
        take_config(hook, message->data);
    else if (is_of_hook(message) && !take_each(hook, message->data, take_table))
        note_broken(hook, message);
}

/* ---- The second pass ---- */

static int32_t id_of(uint64_t number) {
    return number && number <= INT32_MAX ? (int32_t)number : PC_NO_ID;
}

static bool take_call(struct pc_hook *hook, struct pc_hook_event event, struct pc_bytes content,
                      const uint64_t *number) {
    struct pc_hook_tables *tables = &hook->tables;
    const unsigned shift = event.kind == MMAP;
    event.address = number[ADDRESS];
    if (event.kind != FREE) {
        event.count = event.count_in_use = 1;
        event.bytes = event.bytes_in_use = number[SIZE + shift];
        const struct pc_thread thread = {
            .pid = id_of(number[PID]),
            .tid = id_of(number[TID]),
            .name = pc_hook_thread_name(tables, event.pid, number[THREAD_NAME_ID + shift])};
        event.thread = pc_feed_thread(tables->feed, thread);
        event.stack = number[STACK_ID + shift]
                          ? pc_hook_stack_by_id(tables, event.pid, number[STACK_ID + shift])
                          : pc_hook_stack_in_full(tables, event.pid, content, FRAMES + shift);
    }
    if (event.bytes <= INT64_MAX)
        PC_VEC_PUSH(tables->arena, &hook->events, event);
    return event.bytes <= INT64_MAX;
}

static bool take_totals(struct pc_hook *hook, struct pc_hook_event event, const uint64_t *number) {
    struct pc_hook_tables *tables = &hook->tables;
    if (number[TOTALS_KIND] > KIND_MMAP) {
        hook->others++;
        return true;
    }
    if (number[ALLOCATIONS] > INT64_MAX || number[ALLOCATED_BYTES] > INT64_MAX)
        return false;
    event.kind = number[TOTALS_KIND] == KIND_MALLOC ? MALLOC : MMAP;
    event.is_total = true;
    event.count = number[ALLOCATIONS];
    event.bytes = number[ALLOCATED_BYTES];
    event.count_in_use = event.count - PC_MIN(event.count, number[FREES]);
    event.bytes_in_use = event.bytes - PC_MIN(event.bytes, number[FREED_BYTES]);
    event.thread =
        pc_feed_thread(tables->feed, (struct pc_thread){.pid = id_of(number[PID]), .tid = PC_NO_ID});
    event.stack =
        number[TOTALS_STACK_ID] ? pc_hook_stack_by_id(tables, event.pid, number[TOTALS_STACK_ID]) : 0;
    const uint64_t key = number[TOTALS_STACK_ID] << 1 | number[TOTALS_KIND];
    const uint32_t row = pc_map_get(&hook->totals, key, event.pid);
    if (row && hook->events.at[row - 1].time_ns <= event.time_ns)
        hook->events.at[row - 1] = event;
    else if (!row && PC_VEC_PUSH(tables->arena, &hook->events, event))
        pc_map_put(tables->arena, &hook->totals, key, event.pid, (uint32_t)hook->events.count);
    return true;
}

static bool take_allocation(struct pc_hook *hook, uint32_t kind, struct pc_bytes content, uint64_t time_ns) {
    struct pc_fields fields;
    hook->others += kind >= FIRST_OTHER;
    if (kind != MALLOC && kind != FREE && kind != MMAP && kind != TOTALS)
        return true;
    if (!pc_fields_parse(content, &fields))
        return false;
    const struct pc_hook_event event = {
        .time_ns = time_ns, .pid = (uint32_t)fields.number[PID], .kind = (uint8_t)kind};
    return kind == TOTALS ? take_totals(hook, event, fields.number)
                          : take_call(hook, event, content, fields.number);
}

void pc_hook_take_events(struct pc_hook *hook, const struct pc_htrace_message *message) {
    if (is_of_hook(message) && !take_each(hook, message->data, take_allocation))
        note_broken(hook, message);
}

/* ---- Samples ---- */

/** A malloc at the address of a live block replaces it, since that must have been freed unseen. */
static void pair_frees(struct pc_hook *hook, const struct pc_keyed *order) {
    struct pc_map last_at_address = {0}; // The row plus 1.
    for (size_t i = 0; i < hook->events.count && pc_ok(hook->job->ctx); i++) {
        const struct pc_hook_event *event = &hook->events.at[order[i].value];
        if (event->is_total || event->kind == MMAP)
            continue;
        const uint32_t row = pc_map_get(&last_at_address, event->address, event->pid);
        if (row)
            hook->events.at[row - 1].count_in_use = hook->events.at[row - 1].bytes_in_use = 0;
        pc_map_put(hook->tables.arena, &last_at_address, event->address, event->pid,
                   (uint32_t)order[i].value + 1);
    }
}

/** An event type that is added to the profile only with its first sample. */
struct lazy_event {
    const char *name;
    uint32_t id;
};

static void feed_sample(struct pc_hook *hook, const struct pc_hook_event *event, struct lazy_event *type,
                        uint64_t count, uint64_t bytes) {
    struct pc_profile *profile = hook->job->profile;
    if (count == 0)
        return;
    if (!type->id) {
        struct pc_event_type added = {.name = pc_profile_string(profile, pc_bytes_str(type->name)),
                                      .counted = true};
        added.unit = pc_profile_string(profile, pc_bytes_str("bytes"));
        type->id = pc_profile_event(profile, &added);
    }
    const struct pc_sample sample = {.time_ns = event->time_ns,
                                     .count = (int64_t)count,
                                     .period = (int64_t)bytes,
                                     .event = type->id,
                                     .thread = event->thread,
                                     .stack = event->stack,
                                     .cpu = PC_NO_ID};
    pc_feed_sample(hook->tables.feed, &sample, NULL);
}

void pc_hook_feed(struct pc_hook *hook, bool is_whole) {
    const struct pc_job *job = hook->job;
    const size_t count = hook->events.count;
    struct pc_keyed *order = pc_arena_array(hook->tables.arena, count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct pc_keyed){.key = hook->events.at[i].time_ns, .value = i};
    if (!order || !pc_sort_keyed(hook->tables.arena, order, count))
        return;
    pair_frees(hook, order);

    struct lazy_event allocated = {.name = "alloc_space"}, in_use = {.name = "inuse_space"};
    struct lazy_event mapped = {.name = "mmap_space"};
    for (size_t i = 0; i < count && (i % POLL_EVENTS || pc_poll(job->ctx)); i++) {
        const struct pc_hook_event *event = &hook->events.at[order[i].value];
        feed_sample(hook, event, event->kind == MMAP ? &mapped : &allocated, event->count, event->bytes);
        if (event->kind == MALLOC && is_whole)
            feed_sample(hook, event, &in_use, event->count_in_use, event->bytes_in_use);
    }
    if (!is_whole && allocated.id)
        pc_report_note(job->report, PC_NOTE_WARNING, "heap-incomplete", 0,
                       "inuse_space is left out, since the damage may have taken frees with it");
    if (hook->tables.lacks_entries)
        pc_report_damage(job->report, job->ctx, PC_NO_OFFSET,
                         "allocations refer to stacks or frames that the trace does not have");
    pc_report_note(job->report, PC_NOTE_OMITTED, "records", hook->others,
                   "events of the native hook on other things than malloc and mmap");
}
