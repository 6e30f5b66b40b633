#include "core/resolve/resolver.h"

#include "core/resolve/dumps.h"
#include "core/resolve/pump.h"

struct known_attr {
    const char *name;
    uint32_t event; // 0 until it is needed.
};

struct resolver {
    struct pc_arena arena;
    struct pc_feed *feed;
    struct pc_job *job;
    const struct pc_recording *recording;
    uint32_t edition;
    PC_VEC(struct known_attr) attrs;
    struct pc_threads threads;
    struct pc_stacks stacks;
    struct pc_dumps dumps;
    struct pc_buffer counters;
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
        bool is_clock =
            pc_event_name_is_clock(name) || (counter->type == PC_ATTR_SOFTWARE && counter->config <= 1);
        struct pc_event_type type = {
            .name = pc_profile_string(profile, name),
            .unit = pc_profile_string(profile, pc_bytes_str(is_clock ? "nanoseconds" : "count")),
            .counted = true,
            .auxiliary = attr->never_sampled,
            .counter = *counter};
        known->event = pc_profile_event(profile, &type);
    }
    return known->event;
}

static void catch_up_with_recording(struct resolver *r) {
    const struct pc_recording *recording = r->recording;
    r->edition = recording->edition;
    pc_job_origin(r->job)->facts = recording->facts;
    pc_stacks_forget(&r->stacks); // There may be new symbols.
    if (!PC_VEC_RESIZE(&r->arena, &r->attrs, recording->attrs.count))
        return;
    for (size_t i = 0; i < recording->attrs.count; i++) {
        if (r->attrs.at[i].name != recording->attrs.at[i].name)
            r->attrs.at[i] = (struct known_attr){recording->attrs.at[i].name, 0};
        if (!recording->attrs.at[i].never_sampled)
            event_of(r, i);
    }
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
    struct pc_space *space = thread ? &thread->process->space : &r->stacks.kernel;
    if (length == 0 || mapping == 0)
        return;
    pc_space_map(&r->threads.spaces, space, start, pc_saturating_add(start, length - 1), mapping, underlay);
    if (thread && thread->process->is_server) // Any cached chain may run through it.
        pc_space_advance(&r->threads.spaces, &r->stacks.kernel);
    if (r->job->to_recording) {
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
    add_mapping(r, event, thread, pc_symbolizer_add_mapping(r->stacks.symbolizer, event->pid, map),
                map->start, map->length, map->underlay || holds_code_loads);
    if (thread)
        thread->process->has_code_loads = pc_symbolizer_has_code_loads(r->stacks.symbolizer, event->pid);
}

static void apply_code_loads(struct resolver *r, const struct pc_event *event,
                             struct pc_live_thread *thread) {
    for (uint32_t id;
         (id = pc_symbolizer_next_code_load(r->stacks.symbolizer, event->pid, event->time_ns));) {
        struct pc_mapping code = r->job->profile->mappings.at[id];
        add_mapping(r, event, thread, id, code.start, code.end - code.start, false);
    }
}

static void apply_fork(struct resolver *r, const struct pc_event *event) {
    struct pc_live_thread *parent = pc_threads_get(&r->threads, event->fork.ppid, event->fork.ptid);
    uint32_t parent_row = parent && r->job->to_recording ? pc_threads_row(&r->threads, parent) : 0;
    struct pc_live_thread *child = parent ? pc_threads_fork(&r->threads, parent, event) : NULL;
    if (child && child->process->is_server)
        pc_space_advance(&r->threads.spaces, &r->stacks.kernel);
    if (child && r->job->to_recording) {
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
        pc_threads_rename(thread, pc_profile_string(r->job->profile, event->comm.name));
        return;
    }
    bool is_switch = event->kind == PC_EVENT_SWITCH;
    if (!is_switch && event->tid == event->pid)
        pc_stacks_retire(&r->stacks, thread->process);
    struct pc_change change = change_of(r, is_switch ? PC_CHANGE_SWITCH : PC_CHANGE_EXIT, event, thread);
    change.out = is_switch && event->context_switch.out;
    change.preempted = is_switch && event->context_switch.preempted;
    pc_feed_change(r->feed, &change);
}

static void apply(struct resolver *r, const struct pc_event *event) {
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

/** Samples whose stacks are about to be looked up together. */
struct pending {
    struct pending_sample {
        const struct pc_event *event;
        uint32_t thread;
        bool keeps_dump;
    } samples[PC_QUERIES_AT_ONCE];
    struct pc_stack_query queries[PC_QUERIES_AT_ONCE];
    size_t count;
};

/** With event types in place of attrs. */
static struct pc_bytes counters_of(struct resolver *r, struct pc_bytes pairs) {
    r->counters.size = 0;
    for (size_t at = 0; at + 16 <= pairs.size; at += 16) {
        pc_buffer_le64(&r->counters, event_of(r, pc_load_le64(pairs.data + at)));
        pc_buffer_add(&r->counters, pairs.data + at + 8, 8);
    }
    return pc_ok(r->job->ctx) ? pc_buffer_view(&r->counters) : pc_bytes_str("");
}

static void finish_sample(struct resolver *r, const struct pending_sample *pending,
                          const struct pc_stack_query *query) {
    const struct pc_event *event = pending->event;
    const struct pc_sample_event *recorded = &event->sample;
    struct pc_sample sample = {.time_ns = event->time_ns,
                               .count = 1,
                               .period = (int64_t)recorded->period,
                               .event = event_of(r, event->attr),
                               .thread = pending->thread,
                               .stack = query->stack,
                               .cpu = event->cpu,
                               .flags = query->sample_flags & 15};
    if (recorded->raw.size == 0 && recorded->counters.size == 0 && !pending->keeps_dump) {
        pc_feed_sample(r->feed, &sample, NULL);
        return;
    }
    struct pc_sample_payload payload = {.raw = recorded->raw,
                                        .raw_big_endian = recorded->raw_big_endian,
                                        .counters = counters_of(r, recorded->counters)};
    if (pending->keeps_dump)
        payload.dump = recorded->dump;
    pc_feed_sample(r->feed, &sample, &payload);
}

static void finish_samples(struct resolver *r, struct pending *pending) {
    pc_stacks_resolve(&r->stacks, pending->queries, pending->count);
    for (size_t i = 0; i < pending->count; i++)
        finish_sample(r, &pending->samples[i], &pending->queries[i]);
    pending->count = 0;
    pc_stacks_bound(&r->stacks);
}

static void begin_sample(struct resolver *r, const struct pc_batched_event *batched,
                         struct pc_live_thread *thread, struct pending *pending) {
    const struct pc_sample_event *sample = &batched->event.sample;
    struct pc_stack_query *query = &pending->queries[pending->count];
    *query = (struct pc_stack_query){.process = thread->process,
                                     .leaf = sample->leaf,
                                     .leaf_marker = sample->leaf_marker,
                                     .leaf_server = sample->leaf_server,
                                     .callers = sample->callers,
                                     .callers_hash = batched->callers_hash,
                                     .sample_flags = sample->cut_short ? PC_SAMPLE_INCOMPLETE : 0};
    if (thread->process->has_code_loads)
        apply_code_loads(r, &batched->event, thread);
    bool keeps_dump = false;
    if (sample->dump.abi && sample->leaf_marker) {
        const struct pc_options *options = r->job->options;
        bool has_stack = sample->dump.stack.size != 0;
        bool unwinds =
            options->unwind != PC_UNWIND_NEVER && (has_stack || !options->raw); // `raw` adds no frame.
        keeps_dump = unwinds ? pc_dumps_apply(&r->dumps, &sample->dump, query) : has_stack;
    }
    pending->samples[pending->count++] =
        (struct pending_sample){&batched->event, pc_threads_row(&r->threads, thread), keeps_dump};
}

static void consume(void *user, const struct pc_batched_event *events, size_t count) {
    struct resolver *r = user;
    if (count && r->edition != r->recording->edition)
        catch_up_with_recording(r);
    struct pending pending;
    pending.count = 0;
    for (size_t i = 0; i < count && pc_ok(r->job->ctx); i++) {
        const struct pc_event *event = &events[i].event;
        struct pc_live_thread *thread =
            event->kind == PC_EVENT_SAMPLE ? pc_threads_get(&r->threads, event->pid, event->tid) : NULL;
        // Other events and code loads change address spaces, and unwinding has one buffer for its result.
        bool is_alone = !thread || thread->process->has_code_loads || event->sample.dump.abi;
        if (is_alone)
            finish_samples(r, &pending);
        if (thread)
            begin_sample(r, &events[i], thread, &pending);
        else if (event->kind != PC_EVENT_SAMPLE)
            apply(r, event);
        if (is_alone || pending.count == PC_QUERIES_AT_ONCE)
            finish_samples(r, &pending);
    }
    finish_samples(r, &pending);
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
    r->edition = recording->edition - 1;
    r->threads = (struct pc_threads){
        .feed = feed, .habits = &recording->habits, .arena = &r->arena, .spaces.arena = &r->arena};
    r->stacks = (struct pc_stacks){.threads = &r->threads, .symbolizer = symbolizer, .cache.ctx = job->ctx};
    r->dumps = (struct pc_dumps){
        &r->threads.spaces, pc_unwinder_create(job, symbolizer, recording), {.arena = &r->arena}};
    r->counters.arena = &r->arena;
    pc_space_reset(&r->threads.spaces, &r->stacks.kernel, NULL);

    if (r->dumps.unwinder) {
        pc_pump(job->ctx, reader, consume, r);
        catch_up_with_recording(r);
        pc_unwinder_report(r->dumps.unwinder);
    }
    pc_facts_copy(&job->profile->arena, &pc_job_origin(job)->facts, &recording->facts);
    pc_unwinder_destroy(r->dumps.unwinder);
    pc_arena_destroy(r);
}
