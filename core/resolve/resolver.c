#include "core/resolve/resolver.h"

#include "core/resolve/dumps.h"
#include "core/resolve/event_queue.h"
#include "core/resolve/stacks.h"

enum { UNWOUND_BYTES = 32 << 10 };

struct known_attr {
    const char *name;
    uint32_t event; // 0 until it is needed.
    bool is_wait;   // Its periods are time off the CPU.
};

/** A sample that waits for its stack, or a context switch that waits for the samples before it. */
struct waiting {
    const struct pc_sample_payload *payload; // As it was recorded; NULL for a switch.
    bool has_stack, keeps_dump;
    union {
        struct pc_sample sample;
        struct pc_change change;
    };
};

struct resolver {
    struct pc_arena arena;
    struct pc_feed *feed;
    struct pc_job *job;
    const struct pc_recording *recording;
    uint32_t generation, oldest_valid_generation;
    PC_VEC(struct known_attr) attrs;
    struct pc_threads threads;
    struct pc_symbolizer *symbolizer;
    struct pc_address_space kernel;
    struct pc_stacks stacks;
    struct pc_dumps dumps;
    struct pc_fingerprint_secret secret;
    struct waiting waiting[PC_GROUP_ROWS];
    struct pc_stack_request requests[PC_GROUP_ROWS]; // Of those that have a stack.
    size_t waiting_count, request_count;
    struct pc_buffer unwound; // The callers of requests that the unwinder has changed.
    struct pc_buffer counters;
    bool has_first_time; // The symbolizer has been told it.
};

/* ---- Event types ---- */

static uint32_t event_of(struct resolver *r, uint64_t attr_index) {
    if (attr_index >= r->attrs.count)
        return 0;
    struct known_attr *known = &r->attrs.at[attr_index];
    if (!known->event) {
        struct pc_profile *profile = r->job->profile;
        const struct pc_attr *attr = &r->recording->attrs.at[attr_index];
        struct pc_bytes name = pc_bytes_str(attr->name);
        const struct pc_counter *counter = &attr->counter;
        known->is_wait = pc_event_name_is_wait(name);
        bool is_time = known->is_wait || pc_event_name_is_clock(name) ||
                       pc_counter_is_clock(counter->type, counter->config);
        struct pc_event_type type = {
            .name = pc_profile_string(profile, name),
            .unit = pc_profile_string(profile, pc_bytes_str(is_time ? "nanoseconds" : "count")),
            .counted = true,
            .auxiliary = attr->never_sampled,
            .counter = *counter};
        known->event = pc_profile_event(profile, &type);
    }
    return known->event;
}

static void catch_up_with_recording(struct resolver *r) {
    const struct pc_recording *recording = r->recording;
    r->generation = recording->generation;
    pc_job_input(r->job)->metadata = recording->metadata;
    pc_address_space_advance(&r->threads.spaces, &r->kernel); // There may be new symbols.
    r->oldest_valid_generation = r->kernel.generation;
    if (!PC_VEC_RESIZE(&r->arena, &r->attrs, recording->attrs.count))
        return;
    for (size_t i = 0; i < recording->attrs.count; i++) {
        if (r->attrs.at[i].name != recording->attrs.at[i].name)
            r->attrs.at[i] = (struct known_attr){.name = recording->attrs.at[i].name};
        if (!recording->attrs.at[i].never_sampled)
            event_of(r, i);
    }
}

/* ---- Handing on ---- */

/** With event types in place of attrs. */
static struct pc_bytes counters_of(struct resolver *r, struct pc_bytes pairs) {
    r->counters.size = 0;
    for (size_t at = 0; at + 16 <= pairs.size; at += 16) {
        pc_buffer_le64(&r->counters, event_of(r, pc_load_le64(pairs.data + at)));
        pc_buffer_add(&r->counters, pairs.data + at + 8, 8);
    }
    return pc_ok(r->job->ctx) ? pc_buffer_view(&r->counters) : pc_bytes_str("");
}

static void hand_on_sample(struct resolver *r, const struct waiting *waiting) {
    if (waiting->payload->raw.size == 0 && waiting->payload->counters.size == 0 && !waiting->keeps_dump) {
        pc_feed_sample(r->feed, &waiting->sample, NULL);
        return;
    }
    struct pc_sample_payload payload = *waiting->payload;
    payload.counters = counters_of(r, payload.counters);
    if (!waiting->keeps_dump)
        payload.dump = (struct pc_stack_dump){0};
    pc_feed_sample(r->feed, &waiting->sample, &payload);
}

/** Resolves all that waits, and hands it on. That has to be done before any address space changes. */
static void flush(struct resolver *r) {
    uint32_t stacks[PC_GROUP_ROWS];
    pc_stacks_resolve(&r->stacks, r->requests, r->request_count, stacks);
    if (r->job->plan.translates && pc_ok(r->job->ctx))
        pc_profile_prefetch_frames(r->job->profile, stacks, r->request_count);
    for (size_t i = 0, request = 0; i < r->waiting_count && pc_ok(r->job->ctx); i++) {
        struct waiting *waiting = &r->waiting[i];
        if (waiting->has_stack)
            waiting->sample.stack = stacks[request++];
        if (waiting->payload)
            hand_on_sample(r, waiting);
        else
            pc_feed_change(r->feed, &waiting->change);
    }
    r->waiting_count = r->request_count = r->unwound.size = 0;
}

/* ---- Everything but samples ---- */

static struct pc_change change_of(struct resolver *r, enum pc_change_kind kind, const struct pc_event *event,
                                  struct pc_live_thread *thread) {
    return (struct pc_change){.kind = kind,
                              .time_ns = event->time_ns,
                              .cpu = event->cpu,
                              .thread = thread ? pc_threads_row(&r->threads, thread) : 0};
}

/** `thread` is NULL for the kernel. */
static void add_mapping(struct resolver *r, const struct pc_event *cause, struct pc_live_thread *thread,
                        uint32_t mapping, uint64_t start, uint64_t length, bool underlay) {
    struct pc_address_space *space = thread ? &thread->process->space : &r->kernel;
    if (length == 0 || mapping == 0)
        return;
    struct pc_address_range range = {
        .start = start, .end = pc_saturating_add(start, length), .value = mapping};
    pc_address_space_map(&r->threads.spaces, space, range, underlay);
    if (thread && thread->process->is_server) // Any cached chain may run through it.
        pc_address_space_advance(&r->threads.spaces, &r->kernel);
    if (r->job->plan.translates) {
        struct pc_change change = change_of(r, PC_CHANGE_MAP, cause, thread);
        change.mapping = mapping;
        pc_feed_change(r->feed, &change);
    }
}

static void apply_map(struct resolver *r, const struct pc_event *event) {
    const struct pc_map_event *map = &event->map;
    struct pc_live_thread *thread = map->kernel ? NULL : pc_threads_get(&r->threads, event->pid, event->tid);
    if (!map->kernel && !thread)
        return;
    // Each time that a JIT compiler changes its memory's protection, that is recorded as a new mapping.
    bool holds_code_loads =
        thread && thread->process->has_code_loads && pc_module_kind_of_path(map->path) == PC_MODULE_ANONYMOUS;
    add_mapping(r, event, thread, pc_symbolizer_add_mapping(r->symbolizer, event->pid, map), map->start,
                map->length, map->underlay || holds_code_loads);
    if (thread)
        thread->process->has_code_loads = pc_symbolizer_has_code_loads(r->symbolizer, event->pid);
}

static void apply_code_loads(struct resolver *r, const struct pc_event *event,
                             struct pc_live_thread *thread) {
    for (uint32_t id; (id = pc_symbolizer_next_code_load(r->symbolizer, event->pid, event->time_ns));) {
        flush(r);
        struct pc_mapping code = r->job->profile->mappings.at[id];
        add_mapping(r, event, thread, id, code.start, code.end - code.start, false);
    }
}

static void apply_fork(struct resolver *r, const struct pc_event *event) {
    struct pc_live_thread *parent = pc_threads_get(&r->threads, event->fork.ppid, event->fork.ptid);
    uint32_t parent_row = parent && r->job->plan.translates ? pc_threads_row(&r->threads, parent) : 0;
    struct pc_live_thread *child = parent ? pc_threads_fork(&r->threads, parent, event) : NULL;
    if (child && event->pid != event->fork.ppid && event->fork.copies_mappings)
        pc_symbolizer_fork(r->symbolizer, event->fork.ppid, event->pid);
    if (child && child->process->is_server)
        pc_address_space_advance(&r->threads.spaces, &r->kernel);
    if (child && r->job->plan.translates) {
        struct pc_change change = change_of(r, PC_CHANGE_FORK, event, child);
        change.parent_thread = parent_row;
        change.copies_mappings = event->fork.copies_mappings;
        pc_feed_change(r->feed, &change);
    }
}

static void apply_to_thread(struct resolver *r, const struct pc_event *event) {
    struct pc_live_thread *thread = pc_threads_get(&r->threads, event->pid, event->tid);
    if (!thread)
        return;
    if (event->kind == PC_EVENT_COMM) {
        if (event->comm.exec)
            pc_symbolizer_exec(r->symbolizer, event->pid);
        pc_threads_rename(thread, pc_profile_string(r->job->profile, event->comm.name));
        return;
    }
    if (event->tid == event->pid) // What is cached for the process is unlikely to be needed again.
        pc_address_space_advance(&r->threads.spaces, &thread->process->space);
    struct pc_change change = change_of(r, PC_CHANGE_EXIT, event, thread);
    pc_feed_change(r->feed, &change);
}

/** A recording may have more of these than of samples, so they do not end a group. */
static void add_switch(struct resolver *r, const struct pc_event *event) {
    struct pc_live_thread *thread = pc_threads_get(&r->threads, event->pid, event->tid);
    if (!thread)
        return;
    struct pc_change change = change_of(r, PC_CHANGE_SWITCH, event, thread);
    change.out = event->context_switch.out;
    change.preempted = event->context_switch.preempted;
    r->waiting[r->waiting_count++] = (struct waiting){.change = change};
}

/** The end of a wait may be among the events that are missing, so no wait may be measured across the gap. */
static void note_gap(struct resolver *r, const struct pc_event *next) {
    struct pc_change change = change_of(r, PC_CHANGE_LOST, next, NULL);
    flush(r);
    if (!r->job->plan.translates)
        pc_feed_change(r->feed, &change);
}

static void apply(struct resolver *r, const struct pc_event *event) {
    flush(r);
    if (event->kind == PC_EVENT_MAP) {
        apply_map(r, event);
    } else if (event->kind == PC_EVENT_FORK) {
        apply_fork(r, event);
    } else if (event->kind == PC_EVENT_LOST) {
        struct pc_change change = change_of(r, PC_CHANGE_LOST, event, NULL);
        bool is_sampled = event->attr < r->attrs.count && !r->recording->attrs.at[event->attr].never_sampled;
        change.event = is_sampled ? event_of(r, event->attr) : 0;
        change.lost_samples = event->lost_samples;
        pc_feed_change(r->feed, &change);
    } else {
        apply_to_thread(r, event);
    }
}

/* ---- Samples ---- */

/** For a sample with registers. Returns whether its dump is to be kept. */
static bool unwind(struct resolver *r, const struct pc_stack_dump *dump, struct pc_process *process,
                   struct pc_raw_stack *raw) {
    bool has_stack = dump->stack.size != 0;
    if (r->job->options->unwind == PC_UNWIND_NEVER || !(has_stack || r->job->plan.adds_frames))
        return has_stack;
    const uint8_t *recorded = raw->callers.data;
    const bool keeps_dump = pc_dumps_apply(&r->dumps, &process->space, dump, raw);
    if (raw->callers.data == recorded)
        return keeps_dump;
    // The buffer may only move while no request points into it.
    const size_t size = raw->callers.size;
    if (size >= r->unwound.capacity - r->unwound.size) {
        flush(r);
        pc_buffer_reserve(&r->unwound, PC_MAX(size, UNWOUND_BYTES));
    }
    const size_t start = r->unwound.size;
    pc_buffer_bytes(&r->unwound, raw->callers);
    raw->callers = pc_bytes_after(pc_buffer_view(&r->unwound), start);
    raw->fingerprint = pc_fingerprint_of(&r->secret, raw->callers.data, raw->callers.size);
    return keeps_dump;
}

static void add_sample(struct resolver *r, const struct pc_event *event, struct pc_fingerprint fingerprint) {
    struct pc_live_thread *thread = pc_threads_get(&r->threads, event->pid, event->tid);
    if (!thread)
        return;
    if (!r->has_first_time && event->time_ns) {
        pc_symbolizer_note_time(r->symbolizer, event->time_ns);
        r->has_first_time = true;
    }
    if (thread->process->space.generation < r->oldest_valid_generation)
        pc_address_space_advance(&r->threads.spaces, &thread->process->space);
    if (thread->process->has_code_loads)
        apply_code_loads(r, event, thread);
    const struct pc_sample_event *recorded = &event->sample;
    struct pc_raw_stack raw = pc_raw_stack_of(recorded, fingerprint);
    const bool has_stack = recorded->leaf_context != 0;
    const bool keeps_dump =
        recorded->payload.dump.abi && has_stack && unwind(r, &recorded->payload.dump, thread->process, &raw);
    if (has_stack)
        r->requests[r->request_count++] = (struct pc_stack_request){.process = thread->process, .raw = raw};

    const uint32_t event_type = event_of(r, event->attr);
    const bool is_wait = event_type && r->attrs.at[event->attr].is_wait;
    const uint32_t row = pc_threads_row(&r->threads, thread);
    r->waiting[r->waiting_count++] = (struct waiting){
        .payload = &recorded->payload,
        .has_stack = has_stack,
        .keeps_dump = keeps_dump,
        .sample = {.time_ns = event->time_ns,
                   .count = 1,
                   .period = (int64_t)recorded->period,
                   .event = event_type,
                   .thread = row,
                   .cpu = event->cpu,
                   .flags = (raw.sample_flags & PC_SAMPLE_INCOMPLETE) | (is_wait ? PC_SAMPLE_OFF_CPU : 0)}};
}

static void consume(void *user, const struct pc_batched_event *events, size_t count) {
    struct resolver *r = user;
    if (count && r->generation != r->recording->generation)
        catch_up_with_recording(r);
    for (size_t i = 0; i < count && pc_ok(r->job->ctx); i++) {
        const struct pc_event *event = &events[i].event;
        if (event->follows_gap)
            note_gap(r, event);
        if (event->kind == PC_EVENT_SAMPLE)
            add_sample(r, event, events[i].fingerprint);
        else if (event->kind == PC_EVENT_SWITCH)
            add_switch(r, event);
        else
            apply(r, event);
        if (r->waiting_count == PC_GROUP_ROWS)
            flush(r);
    }
    flush(r); // The events end with this call.
    pc_poll(r->job->ctx);
}

void pc_resolve(struct pc_feed *feed, struct pc_recording_reader *reader, struct pc_symbolizer *symbolizer) {
    struct pc_job *job = feed->job;
    const struct pc_recording *recording = reader->recording;
    struct resolver *r = pc_arena_create(job->ctx, sizeof *r);
    if (!r)
        return;
    r->feed = feed;
    r->job = job;
    r->recording = recording;
    r->generation = recording->generation - 1;
    r->symbolizer = symbolizer;
    pc_threads_init(&r->threads, &r->arena, feed, &recording->quirks);
    pc_stacks_init(&r->stacks, &r->threads, symbolizer, &r->kernel);
    pc_fingerprint_secret_init(&r->secret, job->ctx->seed);
    pc_dumps_init(&r->dumps, &r->threads, pc_unwinder_create(job, symbolizer, recording));
    r->counters.arena = r->unwound.arena = &r->arena;
    pc_address_space_reset(&r->threads.spaces, &r->kernel, NULL);

    if (r->dumps.unwinder) {
        pc_event_queue_run(job->ctx, &r->secret, reader, consume, r);
        catch_up_with_recording(r);
        pc_unwinder_report(r->dumps.unwinder);
    }
    pc_metadata_copy(&job->profile->arena, &pc_job_input(job)->metadata, &recording->metadata);
    pc_unwinder_destroy(r->dumps.unwinder);
    pc_arena_destroy(r);
}
