#include "core/resolve/follower.h"

/** What a sample takes in a segment beside its chain and payload, with its share of the tables. */
enum { SAMPLE_BYTES = 64 };

struct pc_known_attr {
    const char *name;
    uint32_t event; // 0 until it is needed.
    bool is_wait;   // Its periods are time off the CPU.
};

void pc_follower_init(struct pc_follower *follower, struct pc_arena *arena,
                      const struct pc_recording *recording, struct pc_symbolizer *symbolizer,
                      struct pc_segment *segment) {
    *follower = (struct pc_follower){.arena = arena,
                                     .job = segment->feed->job,
                                     .recording = recording,
                                     .symbolizer = symbolizer,
                                     .segment = segment,
                                     .generation = recording->generation - 1,
                                     .counters.arena = arena};
    pc_threads_init(&follower->threads, arena, segment->feed, &recording->quirks);
}

/* ---- Event types ---- */

static void add_event(struct pc_follower *f, const struct pc_attr *attr, struct pc_known_attr *known) {
    struct pc_profile *profile = f->job->profile;
    struct pc_bytes name = pc_bytes_str(attr->name);
    const struct pc_counter *counter = &attr->counter;
    known->is_wait = pc_event_name_is_wait(name);
    bool is_time =
        known->is_wait || pc_event_name_is_clock(name) || pc_counter_is_clock(counter->type, counter->config);
    struct pc_event_type type = {
        .name = pc_profile_string(profile, name),
        .unit = pc_profile_string(profile, pc_bytes_str(is_time ? "nanoseconds" : "count")),
        .counted = true,
        .auxiliary = attr->never_sampled,
        .counter = *counter};
    known->event = pc_profile_event(profile, &type);
}

static inline uint32_t event_of(struct pc_follower *f, uint64_t attr) {
    if (attr >= f->attrs.count)
        return 0;
    if (!f->attrs.at[attr].event)
        add_event(f, &f->recording->attrs.at[attr], &f->attrs.at[attr]);
    return f->attrs.at[attr].event;
}

void pc_follower_catch_up(struct pc_follower *follower) {
    const struct pc_recording *recording = follower->recording;
    follower->generation = recording->generation;
    pc_job_input(follower->job)->metadata = recording->metadata;
    follower->segment->sums = pc_feed_takes_sums(follower->segment->feed);
    if (!PC_VEC_RESIZE(follower->arena, &follower->attrs, recording->attrs.count))
        return;
    for (size_t i = 0; i < recording->attrs.count; i++) {
        if (follower->attrs.at[i].name != recording->attrs.at[i].name)
            follower->attrs.at[i] = (struct pc_known_attr){.name = recording->attrs.at[i].name};
        if (!recording->attrs.at[i].never_sampled)
            event_of(follower, i);
    }
}

/* ---- Everything but samples ---- */

static struct pc_change change_of(struct pc_follower *f, enum pc_change_kind kind,
                                  const struct pc_event *event, struct pc_live_thread *thread) {
    return (struct pc_change){.kind = kind,
                              .time_ns = event->time_ns,
                              .cpu = event->cpu,
                              .thread = thread ? pc_threads_row(&f->threads, thread) : 0};
}

static void log_change(struct pc_follower *f, struct pc_change change) {
    struct pc_segment *segment = f->segment;
    segment->bytes += sizeof(struct pc_logged_change);
    PC_VEC_PUSH(&segment->arena, &segment->changes,
                (struct pc_logged_change){.samples_before = segment->samples, .change = change});
}

/** `process` is NULL for the kernel. */
static void change_space(struct pc_follower *f, struct pc_process *process, struct pc_space_change change) {
    change.in_kernel = !process;
    if (process) {
        change.pid = process->pid;
        process->is_prepared = false;
    }
    f->segment->bytes += sizeof change;
    PC_VEC_PUSH(f->arena, &f->space_changes, change);
}

/** `thread` is NULL for the kernel. */
static void add_mapping(struct pc_follower *f, const struct pc_event *cause, struct pc_live_thread *thread,
                        uint32_t mapping, uint64_t start, uint64_t length, bool underlay) {
    if (length == 0 || mapping == 0)
        return;
    const struct pc_mapped mapped = {
        .start = start, .mapping = mapping, .origin = pc_symbolizer_origin(f->symbolizer, mapping)};
    change_space(f, thread ? thread->process : NULL,
                 (struct pc_space_change){.kind = PC_SPACE_MAPS,
                                          .mapped = mapped,
                                          .end = pc_saturating_add(start, length),
                                          .underlay = underlay});
    if (f->job->plan.translates) {
        struct pc_change change = change_of(f, PC_CHANGE_MAP, cause, thread);
        change.mapping = mapping;
        log_change(f, change);
    }
}

static void follow_map(struct pc_follower *f, const struct pc_event *event) {
    const struct pc_map_event *map = &event->map;
    struct pc_live_thread *thread = map->kernel ? NULL : pc_threads_get(&f->threads, event->pid, event->tid);
    if (!map->kernel && !thread)
        return;
    // Each time that a JIT compiler changes its memory's protection, that is recorded as a new mapping.
    bool holds_code_loads =
        thread && thread->process->has_code_loads && pc_module_kind_of_path(map->path) == PC_MODULE_ANONYMOUS;
    add_mapping(f, event, thread, pc_symbolizer_add_mapping(f->symbolizer, event->pid, map), map->start,
                map->length, map->underlay || holds_code_loads);
    if (thread)
        thread->process->has_code_loads = pc_symbolizer_has_code_loads(f->symbolizer, event->pid);
}

static void follow_code_loads(struct pc_follower *f, const struct pc_event *event,
                              struct pc_live_thread *thread) {
    for (uint32_t id; (id = pc_symbolizer_next_code_load(f->symbolizer, event->pid, event->time_ns));) {
        struct pc_mapping code = f->job->profile->mappings.at[id];
        add_mapping(f, event, thread, id, code.start, code.end - code.start, false);
    }
}

static void follow_fork(struct pc_follower *f, const struct pc_event *event) {
    struct pc_live_thread *parent = pc_threads_get(&f->threads, event->fork.ppid, event->fork.ptid);
    if (!parent)
        return;
    const uint32_t parent_row = f->job->plan.translates ? pc_threads_row(&f->threads, parent) : 0;
    const uint32_t name = parent->name; // A damaged record may make the parent its own child.
    struct pc_live_thread *child = pc_threads_get(&f->threads, event->pid, event->tid);
    if (!child)
        return;
    const bool is_process = event->pid != event->fork.ppid, copies = event->fork.copies_mappings;
    if (!event->fork.changes_nothing)
        pc_threads_rename(child, name);
    if (is_process && !event->fork.changes_nothing)
        change_space(f, child->process,
                     (struct pc_space_change){.kind = copies ? PC_SPACE_COPIES : PC_SPACE_EMPTIES,
                                              .parent_pid = event->fork.ppid});
    if (is_process && copies)
        pc_symbolizer_fork(f->symbolizer, event->fork.ppid, event->pid);
    if (f->job->plan.translates) {
        struct pc_change change = change_of(f, PC_CHANGE_FORK, event, child);
        change.parent_thread = parent_row;
        change.copies_mappings = copies;
        log_change(f, change);
    }
}

static void follow_loss(struct pc_follower *f, const struct pc_event *event) {
    struct pc_change change = change_of(f, PC_CHANGE_LOST, event, NULL);
    bool is_sampled = event->attr < f->attrs.count && !f->recording->attrs.at[event->attr].never_sampled;
    change.event = is_sampled ? event_of(f, event->attr) : 0;
    change.lost_samples = event->lost_samples;
    log_change(f, change);
}

static void follow_thread(struct pc_follower *f, const struct pc_event *event) {
    struct pc_live_thread *thread = pc_threads_get(&f->threads, event->pid, event->tid);
    if (!thread)
        return;
    if (event->kind == PC_EVENT_COMM) {
        if (event->comm.exec)
            pc_symbolizer_exec(f->symbolizer, event->pid);
        pc_threads_rename(thread, pc_profile_string(f->job->profile, event->comm.name));
    } else if (event->kind == PC_EVENT_SWITCH) {
        struct pc_change change = change_of(f, PC_CHANGE_SWITCH, event, thread);
        change.out = event->context_switch.out;
        change.preempted = event->context_switch.preempted;
        log_change(f, change);
    } else {
        log_change(f, change_of(f, PC_CHANGE_EXIT, event, thread));
    }
}

/* ---- Samples ---- */

/** The first process has nobody to share with, so a recording of just one looks for no perf map in vain. */
static void prepare_process(struct pc_follower *f, struct pc_process *process) {
    f->first_sampled = f->first_sampled ? f->first_sampled : process;
    const bool shares =
        process != f->first_sampled && !pc_symbolizer_has_own_names(f->symbolizer, process->pid);
    if (shares != process->shares_sites)
        change_space(f, process,
                     (struct pc_space_change){.kind = shares ? PC_SPACE_SHARES_SITES : PC_SPACE_OWNS_SITES});
    process->shares_sites = shares;
    process->is_prepared = true;
    pc_symbolizer_prepare_process(f->symbolizer, process->pid);
}

/** With event types in place of attrs. */
static struct pc_bytes counters_of(struct pc_follower *f, struct pc_bytes pairs) {
    f->counters.size = 0;
    for (size_t at = 0; at + 16 <= pairs.size; at += 16) {
        pc_buffer_le64(&f->counters, event_of(f, pc_load_le64(pairs.data + at)));
        pc_buffer_add(&f->counters, pairs.data + at + 8, 8);
    }
    return pc_ok(f->job->ctx) ? pc_buffer_view(&f->counters) : pc_bytes_str("");
}

/** Returns its index in the batch plus 1, or 0 on failure. */
static uint32_t add_payload(struct pc_follower *f, const struct pc_sample_event *recorded) {
    struct pc_sample_payload payload = recorded->payload;
    payload.counters = counters_of(f, payload.counters);
    struct pc_bytes *parts[PC_PAYLOAD_PARTS];
    pc_payload_parts(&payload, parts);
    for (size_t i = 0; i < PC_PAYLOAD_PARTS; i++)
        *parts[i] = pc_batch_keep(f->batch, recorded->block, *parts[i]);
    // A dump stays in the segment only for a translation. Else it leaves a chain that is far shorter.
    const size_t dump_bytes = payload.dump.stack.size / (f->job->plan.translates ? 1 : 32);
    f->segment->bytes +=
        dump_bytes + (f->segment->sums ? 0 : sizeof payload + payload.raw.size + payload.counters.size);
    return PC_VEC_PUSH(f->batch->arena, &f->batch->payloads, payload) ? (uint32_t)f->batch->payloads.count
                                                                      : 0;
}

static uint32_t series_of(struct pc_segment *segment, struct pc_series series) {
    const uint64_t key = (uint64_t)(uint32_t)series.cpu << 32 | series.thread;
    const uint32_t known = pc_map_get(&segment->series_numbers, key, series.event);
    if (known)
        return known - 1;
    if (segment->series.count > PC_LAST_SERIES)
        return pc_fail_at(segment->arena.ctx, PC_E_LIMIT, PC_NO_OFFSET,
                          "more threads than can be told apart");
    if (PC_VEC_PUSH(&segment->arena, &segment->series, series))
        pc_map_put(&segment->arena, &segment->series_numbers, key, series.event,
                   (uint32_t)segment->series.count);
    return (uint32_t)segment->series.count - 1;
}

static void note_time(struct pc_follower *f, uint64_t time_ns) {
    struct pc_segment *segment = f->segment;
    segment->first_ns = segment->first_ns ? PC_MIN(segment->first_ns, time_ns) : time_ns;
    segment->last_ns = PC_MAX(segment->last_ns, time_ns);
}

static void follow_sample(struct pc_follower *f, const struct pc_event *event) {
    struct pc_live_thread *thread = pc_threads_get(&f->threads, event->pid, event->tid);
    if (!thread)
        return;
    if (!f->has_first_time && event->time_ns) {
        pc_symbolizer_note_time(f->symbolizer, event->time_ns);
        f->has_first_time = true;
    }
    if (thread->process->has_code_loads)
        follow_code_loads(f, event, thread);
    if (!thread->process->is_prepared)
        prepare_process(f, thread->process);

    struct pc_batch *batch = f->batch;
    if (!PC_VEC_RESERVE(batch->arena, &batch->samples, batch->samples.count + 1))
        return;
    struct pc_batched_sample *sample = &batch->samples.at[batch->samples.count++];
    const struct pc_sample_event *recorded = &event->sample;
    const struct pc_sample_payload *payload = &recorded->payload;
    const uint32_t event_type = event_of(f, event->attr);
    const bool is_wait = event_type && f->attrs.at[event->attr].is_wait;
    sample->raw = (struct pc_raw_stack){.callers = pc_batch_keep(batch, recorded->block, recorded->callers),
                                        .leaf = recorded->leaf,
                                        .leaf_context = recorded->leaf_context,
                                        .leaf_server = recorded->leaf_server,
                                        .unwound = recorded->user_callers_point_into_call,
                                        .cut_short = recorded->cut_short};
    sample->pid = event->pid;
    sample->changes_before = (uint32_t)f->space_changes.count;
    const struct pc_series series = {.thread = pc_threads_row(&f->threads, thread),
                                     .event = event_type,
                                     .cpu = f->segment->sums ? PC_NO_ID : event->cpu};
    if (thread->series >= f->segment->series.count ||
        memcmp(&f->segment->series.at[thread->series], &series, sizeof series) != 0)
        thread->series = series_of(f->segment, series);
    sample->logged = (struct pc_logged_sample){.period = (int64_t)recorded->period,
                                               .series = thread->series & PC_LAST_SERIES,
                                               .flags = is_wait ? PC_SAMPLE_OFF_CPU : 0};
    const bool has_payload = payload->dump.abi || payload->raw.size || payload->counters.size;
    sample->payload = has_payload ? add_payload(f, recorded) : 0;
    sample->time_ns = event->time_ns;

    f->segment->samples++;
    f->segment->bytes += SAMPLE_BYTES + recorded->callers.size / 2;
    if (event->time_ns)
        note_time(f, event->time_ns);
}

void pc_follow(struct pc_follower *follower, const struct pc_event *event) {
    if (follower->generation != follower->recording->generation)
        pc_follower_catch_up(follower);
    // The end of a wait may be among the events that are missing, so no wait may be measured across the gap.
    if (event->follows_gap && !follower->job->plan.translates)
        log_change(follower, change_of(follower, PC_CHANGE_LOST, event, NULL));
    if (event->kind == PC_EVENT_SAMPLE)
        follow_sample(follower, event);
    else if (event->kind == PC_EVENT_MAP)
        follow_map(follower, event);
    else if (event->kind == PC_EVENT_FORK)
        follow_fork(follower, event);
    else if (event->kind == PC_EVENT_LOST)
        follow_loss(follower, event);
    else
        follow_thread(follower, event);
}
