// A sample of sched:sched_switch says where a thread left the CPU. It is held back until the thread runs
// again, and then weighs the nanoseconds in between.
#include "core/model/tracepoint.h"
#include "core/transform/patterns.h"
#include "core/transform/stages.h"

/** How many waits may end before the first sample of a clock, and still be mixed with it. */
enum { MAX_UNMIXED = 1 << 14 };

struct event_info {
    bool known, is_switch_out, in_nanoseconds;
    uint32_t timed;           // The event of this name in nanoseconds, once it was needed.
    uint32_t next_pid_offset; // In a switch's raw fields, or 0.
};

struct wait {
    bool open;
    uint64_t chosen_ns; // When another thread's switch named this one as the next to run; or 0.
    struct pc_held held;
};

struct offcpu {
    struct pc_transform base;
    enum pc_offcpu_mode mode;
    PC_VEC(struct event_info) events;
    uint64_t dropped;
    bool any_switch_sample, any_unmixed;

    /* These are of one input. */
    PC_VEC(struct wait) waits;
    struct pc_map wait_of_thread; // 1 + index.
    bool has_switch_records;
    bool mixing_settled;
    uint32_t on_cpu_event; // What off-CPU time is mixed into, or 0.
    pc_held_vec unmixed;   // Until that is settled.
};

static uint32_t find_next_pid(struct pc_arena *arena, const char *format) {
    struct pc_tracepoint tracepoint = {0};
    pc_tracepoint_parse(arena, pc_bytes_str(format), &tracepoint);
    for (size_t i = 0; i < tracepoint.fields.count; i++)
        if (strcmp(tracepoint.fields.at[i].name, "next_pid") == 0 && tracepoint.fields.at[i].size == 4)
            return tracepoint.fields.at[i].offset;
    return 0;
}

static struct event_info *info_of(struct offcpu *offcpu, uint32_t event) {
    const struct pc_profile *profile = offcpu->base.job->profile;
    if (!PC_VEC_COVER(&offcpu->base.arena, &offcpu->events, event))
        return NULL;
    struct event_info *info = &offcpu->events.at[event];
    if (!info->known) {
        info->known = true;
        info->is_switch_out = pc_event_is_switch_out(profile, event);
        info->in_nanoseconds = pc_event_in_nanoseconds(profile, event);
        if (info->is_switch_out)
            info->next_pid_offset =
                find_next_pid(&offcpu->base.arena, profile->events.at[event].counter.tracepoint_format);
    }
    return info;
}

static uint32_t timed_event(struct pc_profile *profile, uint32_t event, struct event_info *info) {
    if (!info->timed) {
        struct pc_event_type type = profile->events.at[event];
        type.unit = pc_profile_string(profile, pc_bytes_str("nanoseconds"));
        info->timed = pc_profile_event(profile, &type);
    }
    return info->timed;
}

/** Hands on a sample whose weight is final. */
static void deliver(struct offcpu *offcpu, struct pc_held held) {
    if (held.sample.flags & PC_SAMPLE_OFF_CPU && offcpu->mode == PC_OFFCPU_MIXED) {
        if (!offcpu->mixing_settled) {
            PC_VEC_PUSH(&offcpu->base.arena, &offcpu->unmixed, held);
            return;
        }
        if (offcpu->on_cpu_event) {
            held.sample.event = offcpu->on_cpu_event;
            held.sample.fields = 0; // A clock has none.
            if (held.payload)
                held.payload->raw.size = 0;
        } else {
            offcpu->any_unmixed = true;
        }
    }
    pc_transform_release(&offcpu->base, held);
}

static void settle_mixing(struct offcpu *offcpu, uint32_t on_cpu_event) {
    if (offcpu->mixing_settled)
        return;
    offcpu->mixing_settled = true;
    offcpu->on_cpu_event = on_cpu_event;
    for (size_t i = 0; i < offcpu->unmixed.count; i++)
        deliver(offcpu, offcpu->unmixed.at[i]);
    offcpu->unmixed.count = 0;
}

/** NULL if the thread is not waiting. */
static struct wait *open_wait(struct offcpu *offcpu, uint64_t thread_key) {
    uint32_t id = pc_map_get(&offcpu->wait_of_thread, thread_key, 0);
    return id && offcpu->waits.at[id - 1].open ? &offcpu->waits.at[id - 1] : NULL;
}

/** An `end_ns` of 0 is unknown, and gives the sample no time. */
static void end_wait(struct offcpu *offcpu, struct wait *wait, uint64_t end_ns) {
    if (!wait || !wait->open)
        return;
    // Without switch records, the thread's next sample comes only after it has run for a while.
    if (wait->chosen_ns && !offcpu->has_switch_records)
        end_ns = wait->chosen_ns;
    uint64_t start_ns = wait->held.sample.time_ns;
    wait->held.sample.period =
        end_ns > start_ns ? (int64_t)PC_MIN(end_ns - start_ns, INT64_MAX) : end_ns != 0;
    wait->open = false;
    deliver(offcpu, wait->held);
}

static void begin_wait(struct offcpu *offcpu, uint64_t thread_key, struct pc_held held) {
    struct wait wait = {.open = true, .held = held};
    uint32_t id = pc_map_get(&offcpu->wait_of_thread, thread_key, 0);
    if (id)
        offcpu->waits.at[id - 1] = wait;
    else if (PC_VEC_PUSH(&offcpu->base.arena, &offcpu->waits, wait))
        pc_map_put(&offcpu->base.arena, &offcpu->wait_of_thread, thread_key, 0,
                   (uint32_t)offcpu->waits.count);
}

static void note_next_thread(struct offcpu *offcpu, uint32_t next_pid_offset, uint64_t time_ns,
                             const struct pc_sample_payload *payload) {
    struct wait *wait = NULL;
    if (payload && payload->has_next_tid)
        wait = open_wait(offcpu, (uint32_t)payload->next_tid);
    else if (payload && next_pid_offset && pc_bytes_after(payload->raw, next_pid_offset).size >= 4)
        wait = open_wait(offcpu, pc_load32(payload->raw.data + next_pid_offset, payload->raw_big_endian));
    if (wait && !wait->chosen_ns)
        wait->chosen_ns = time_ns;
}

/** Passes on, holds back or drops a sample, after the thread's earlier one was ended. */
static void weigh(struct offcpu *offcpu, struct event_info *info, bool until_next_sample,
                  struct pc_sample sample, const struct pc_sample_payload *payload) {
    struct pc_profile *profile = offcpu->base.job->profile;
    bool off = info->is_switch_out;
    if (offcpu->mode == (off ? PC_OFFCPU_ON : PC_OFFCPU_OFF)) {
        offcpu->dropped += pc_sample_tally(profile, &sample);
        return;
    }
    bool lasts = sample.time_ns && (off ? !info->in_nanoseconds : until_next_sample);
    if (lasts)
        sample.event = timed_event(profile, sample.event, info);
    bool timed = lasts || info->in_nanoseconds;
    if (timed && off)
        sample.flags |= PC_SAMPLE_OFF_CPU;
    else if (timed)
        settle_mixing(offcpu, sample.event);

    uint64_t thread_key = pc_thread_key(profile, sample.thread);
    if (lasts && thread_key == 0 && !until_next_sample) {
        // Each CPU's idle task has tid 0, and none of them is waiting for anything.
        sample.period = 0;
        lasts = false;
    }
    if (lasts)
        begin_wait(offcpu, thread_key, pc_transform_hold(&offcpu->base, &sample, payload));
    else if (off)
        deliver(offcpu, pc_transform_hold(&offcpu->base, &sample, payload));
    else
        offcpu->base.next->sample(offcpu->base.next, &sample, payload);
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct offcpu *offcpu = PC_TRANSFORM(struct offcpu, stage);
    struct pc_job *job = offcpu->base.job;
    enum pc_offcpu_timing habit = pc_job_input(job)->metadata.offcpu;
    if (habit == PC_OFFCPU_NOT_TRACED && !pc_offcpu_requested(job->options)) {
        offcpu->base.next->sample(offcpu->base.next, sample, payload);
        return;
    }
    struct event_info *info = info_of(offcpu, sample->event);
    if (!info)
        return;
    bool until_next_sample = habit == PC_OFFCPU_UNTIL_NEXT_SAMPLE;
    offcpu->any_switch_sample |= info->is_switch_out;
    if (!until_next_sample)
        note_next_thread(offcpu, info->next_pid_offset, sample->time_ns, payload);
    end_wait(offcpu, open_wait(offcpu, pc_thread_key(job->profile, sample->thread)), sample->time_ns);
    weigh(offcpu, info, until_next_sample, *sample, payload);
    if (offcpu->unmixed.count >= MAX_UNMIXED)
        settle_mixing(offcpu, 0);
}

static void on_change(struct pc_stage *stage, const struct pc_change *change) {
    struct offcpu *offcpu = PC_TRANSFORM(struct offcpu, stage);
    struct pc_job *job = offcpu->base.job;
    if (change->kind == PC_CHANGE_SWITCH &&
        pc_job_input(job)->metadata.offcpu != PC_OFFCPU_UNTIL_NEXT_SAMPLE) {
        offcpu->has_switch_records = true;
        if (!change->out)
            end_wait(offcpu, open_wait(offcpu, pc_thread_key(job->profile, change->thread)), change->time_ns);
    }
    offcpu->base.next->change(offcpu->base.next, change);
}

static void on_end_input(struct pc_stage *stage) {
    struct offcpu *offcpu = PC_TRANSFORM(struct offcpu, stage);
    settle_mixing(offcpu, 0);
    for (size_t i = 0; i < offcpu->waits.count; i++)
        end_wait(offcpu, &offcpu->waits.at[i], 0);
    offcpu->waits.count = 0;
    offcpu->wait_of_thread = (struct pc_map){0};
    offcpu->has_switch_records = offcpu->mixing_settled = false;
    offcpu->base.next->end_input(offcpu->base.next);
}

static void report(struct pc_transform *base) {
    const struct offcpu *offcpu = (const struct offcpu *)base;
    enum pc_offcpu_mode asked = base->job->options->trace_offcpu;
    pc_transform_note_filtered(base, offcpu->dropped, "--trace-offcpu");
    if (asked != PC_OFFCPU_DEFAULT && !offcpu->any_switch_sample)
        pc_report_note(base->job->report, PC_NOTE_WARNING, 0,
                       "--trace-offcpu found no samples of sched:sched_switch; record with simpleperf's "
                       "--trace-offcpu, hiperf's --offcpu or perf's -e sched:sched_switch");
    if (asked == PC_OFFCPU_MIXED && offcpu->any_unmixed)
        pc_report_note(base->job->report, PC_NOTE_WARNING, 0,
                       "off-CPU time stays under sched:sched_switch, as there are no samples of cpu-clock or "
                       "task-clock to mix it with");
}

/** Whoever asks for the switches by name wants them under that name. */
static enum pc_offcpu_mode default_mode(const struct pc_options *options) {
    for (const char *const *event = options->events; pc_listed(event); event++)
        if (strcmp(*event, "sched:sched_switch") == 0)
            return PC_OFFCPU_BOTH;
    return PC_OFFCPU_MIXED;
}

bool pc_offcpu_requested(const struct pc_options *options) {
    return options->trace_offcpu != PC_OFFCPU_DEFAULT;
}

struct pc_transform *pc_offcpu_create(struct pc_job *job) {
    struct offcpu *offcpu = pc_transform_create(job, sizeof *offcpu);
    if (!offcpu)
        return NULL;
    offcpu->mode =
        pc_offcpu_requested(job->options) ? job->options->trace_offcpu : default_mode(job->options);
    offcpu->base.stage =
        (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    offcpu->base.report = report;
    return &offcpu->base;
}
