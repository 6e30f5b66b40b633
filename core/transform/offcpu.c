// The stage that weighs time off the CPU, and decides under which event it is shown.
//
// A sample is either running or a wait. A wait is a sample of sched:sched_switch, whose length waits.h
// measures, or one of `perf record --off-cpu`, which comes with its length. With a running sample of 250 and
// a wait of 900, the modes give:
//
//     default            cpu-clock 250, and wall-clock 250 + 900
//     mixed-on-off-cpu   cpu-clock 250 + 900
//     on-off-cpu         cpu-clock 250, and sched:sched_switch 900
//     on-cpu, off-cpu    one of those two
//
// So by default a running sample is handed on twice. The second time it has PC_SAMPLE_COPY, and the report
// does not count it. Time adds only to time: beside cycles, the waits stay under their own event.
//
// hiperf is the exception. Its report gives every sample the time until its thread's next one, whatever the
// event (cpuOffMode_ in its subcommand_report.cpp). That is the wall-clock time of its recordings.
#include "core/model/tracepoint.h"
#include "core/transform/lists.h"
#include "core/transform/waits.h"

/** How many waits are held back for the first sample of a clock, before we take it that there is none. */
enum { MAX_EARLY_WAITS = 1 << 14 };

enum event_kind { UNCLASSIFIED, RUNNING, SWITCH_OUT, MEASURED_WAIT, WALL_CLOCK };

struct event_info {
    enum event_kind kind;
    bool in_nanoseconds;
    bool is_named;            // By --event.
    uint32_t timed;           // The event of this name in nanoseconds, once it was needed.
    uint32_t next_pid_offset; // In a switch's raw fields, or 0.
};

struct offcpu {
    struct pc_transform base;
    enum pc_offcpu_mode mode;
    PC_VEC(struct event_info) events;
    uint32_t wall_clock; // Once it was needed.
    uint64_t dropped;
    bool any_wait, any_unmixed;

    /* These are of one input. */
    struct pc_waits waits;
    bool clock_is_settled;
    uint32_t clock;          // The event of running time that the waits are added to, or 0.
    pc_held_vec early_waits; // Until that is settled.
};

/* ---- Events ---- */

static uint32_t find_next_pid(struct pc_arena *arena, const char *format) {
    struct pc_tracepoint tracepoint = {0};
    pc_tracepoint_parse(arena, pc_bytes_str(format), &tracepoint);
    for (size_t i = 0; i < tracepoint.fields.count; i++)
        if (strcmp(tracepoint.fields.at[i].name, "next_pid") == 0 && tracepoint.fields.at[i].size == 4)
            return tracepoint.fields.at[i].offset;
    return 0;
}

static enum event_kind kind_of(struct pc_bytes name) {
    if (pc_event_name_is_switch_out(name))
        return SWITCH_OUT;
    if (pc_event_name_is_wait(name))
        return MEASURED_WAIT;
    return pc_bytes_is(name, PC_WALL_CLOCK) ? WALL_CLOCK : RUNNING;
}

static struct event_info info_of(struct offcpu *offcpu, uint32_t event) {
    const struct pc_job *job = offcpu->base.job;
    if (!PC_VEC_COVER(&offcpu->base.arena, &offcpu->events, event))
        return (struct event_info){.kind = RUNNING};
    struct event_info *info = &offcpu->events.at[event];
    if (info->kind == UNCLASSIFIED) {
        const struct pc_event_type *type = &job->profile->events.at[event];
        struct pc_bytes name = pc_profile_text(job->profile, type->name);
        info->kind = kind_of(name);
        info->in_nanoseconds = pc_event_in_nanoseconds(job->profile, event);
        for (const char *const *wanted = job->options->events; pc_listed(wanted); wanted++)
            info->is_named = info->is_named || pc_bytes_is(name, *wanted);
        if (info->kind == SWITCH_OUT)
            info->next_pid_offset = find_next_pid(&offcpu->base.arena, type->counter.tracepoint_format);
    }
    return *info;
}

static uint32_t event_in_nanoseconds(struct pc_profile *profile, struct pc_event_type type) {
    type.unit = pc_profile_string(profile, pc_bytes_str("nanoseconds"));
    return pc_profile_event(profile, &type);
}

static uint32_t timed_event(struct offcpu *offcpu, uint32_t event) {
    struct pc_profile *profile = offcpu->base.job->profile;
    if (event >= offcpu->events.count)
        return 0;
    if (!offcpu->events.at[event].timed)
        offcpu->events.at[event].timed = event_in_nanoseconds(profile, profile->events.at[event]);
    return offcpu->events.at[event].timed;
}

static uint32_t wall_clock(struct offcpu *offcpu) {
    struct pc_profile *profile = offcpu->base.job->profile;
    if (!offcpu->wall_clock)
        offcpu->wall_clock = event_in_nanoseconds(
            profile, (struct pc_event_type){.name = pc_profile_string(profile, pc_bytes_str(PC_WALL_CLOCK)),
                                            .counted = true});
    return offcpu->wall_clock;
}

/* ---- Handing on ---- */

/** Must follow the sample itself at once. */
static void pass_copy(struct offcpu *offcpu, struct pc_sample sample, int64_t length_ns) {
    sample.event = wall_clock(offcpu);
    sample.period = length_ns;
    sample.fields = 0;
    sample.flags |= PC_SAMPLE_COPY;
    offcpu->base.next->sample(offcpu->base.next, &sample, NULL);
}

/** A clock has no tracepoint fields. */
static void pass_under(struct offcpu *offcpu, struct pc_held held, uint32_t clock) {
    held.sample.event = clock;
    held.sample.fields = 0;
    if (held.payload)
        held.payload->raw.size = 0;
    pc_transform_release(&offcpu->base, held);
}

/** Hands on a wait whose period is its length. */
static void pass_wait(struct offcpu *offcpu, struct pc_held held) {
    const struct event_info info = info_of(offcpu, held.sample.event);
    // If perf has measured the waits, its switches tell of the same ones again.
    bool is_redundant = info.kind == SWITCH_OUT && pc_job_input(offcpu->base.job)->metadata.measures_waits;
    bool adds = (offcpu->mode == PC_OFFCPU_DEFAULT || offcpu->mode == PC_OFFCPU_MIXED) && !is_redundant;
    held.sample.flags |= PC_SAMPLE_OFF_CPU;
    if (adds && !offcpu->clock_is_settled) {
        PC_VEC_PUSH(&offcpu->base.arena, &offcpu->early_waits, held);
    } else if (!adds || !offcpu->clock) {
        offcpu->any_unmixed |= adds;
        pc_transform_release(&offcpu->base, held);
    } else if (offcpu->mode == PC_OFFCPU_MIXED) {
        pass_under(offcpu, held, offcpu->clock);
    } else if (info.kind == SWITCH_OUT && !info.is_named) {
        pass_under(offcpu, held, wall_clock(offcpu));
    } else {
        pc_transform_release(&offcpu->base, held);
        pass_copy(offcpu, held.sample, held.sample.period);
    }
}

static void settle_clock(struct offcpu *offcpu, uint32_t clock) {
    if (offcpu->clock_is_settled)
        return;
    offcpu->clock_is_settled = true;
    offcpu->clock = clock;
    for (size_t i = 0; i < offcpu->early_waits.count; i++)
        pass_wait(offcpu, offcpu->early_waits.at[i]);
    offcpu->early_waits.count = 0;
}

/** Takes back a sample whose length was measured: a switch, or one of hiperf's running samples. */
static void on_measured(struct pc_transform *base, struct pc_held held, int64_t length_ns) {
    struct offcpu *offcpu = (struct offcpu *)base;
    const bool is_wait = info_of(offcpu, held.sample.event).kind == SWITCH_OUT;
    if (!is_wait && offcpu->mode == PC_OFFCPU_DEFAULT) {
        pc_transform_release(base, held);
        pass_copy(offcpu, held.sample, length_ns);
    } else if (is_wait && !length_ns && offcpu->mode != PC_OFFCPU_DEFAULT) {
        offcpu->dropped += pc_transform_discard(base, held); // simpleperf's scripts never report it.
    } else {
        held.sample.event = timed_event(offcpu, held.sample.event);
        held.sample.period = length_ns;
        if (is_wait)
            pass_wait(offcpu, held);
        else
            pc_transform_release(base, held);
    }
}

/* ---- The stage ---- */

static bool every_sample_lasts(const struct offcpu *offcpu) {
    return pc_job_input(offcpu->base.job)->metadata.offcpu == PC_OFFCPU_UNTIL_NEXT_SAMPLE;
}

static void take_running(struct offcpu *offcpu, struct event_info info, const struct pc_sample *sample,
                         const struct pc_sample_payload *payload) {
    if (sample->time_ns && every_sample_lasts(offcpu)) {
        settle_clock(offcpu,
                     offcpu->mode == PC_OFFCPU_DEFAULT ? sample->event : timed_event(offcpu, sample->event));
        pc_waits_begin(&offcpu->waits, pc_thread_key(offcpu->base.job->profile, sample->thread),
                       pc_transform_hold(&offcpu->base, sample, payload));
        return;
    }
    if (info.in_nanoseconds)
        settle_clock(offcpu, sample->event);
    offcpu->base.next->sample(offcpu->base.next, sample, payload);
    if (offcpu->mode == PC_OFFCPU_DEFAULT && info.in_nanoseconds && sample->event == offcpu->clock)
        pass_copy(offcpu, *sample, sample->period);
}

static void take_wait(struct offcpu *offcpu, struct event_info info, struct pc_held held) {
    const uint64_t thread = pc_thread_key(offcpu->base.job->profile, held.sample.thread);
    if (info.in_nanoseconds) {
        pass_wait(offcpu, held);
    } else if (info.kind != SWITCH_OUT || !held.sample.time_ns) {
        pc_transform_release(&offcpu->base, held); // Nothing can tell its length.
    } else if (thread == 0 && !every_sample_lasts(offcpu)) {
        // Each CPU's idle task has tid 0, and none of them is waiting for anything.
        held.sample.event = timed_event(offcpu, held.sample.event);
        held.sample.period = 0;
        pass_wait(offcpu, held);
    } else {
        pc_waits_begin(&offcpu->waits, thread, held);
    }
}

static void note_next_thread(struct offcpu *offcpu, uint32_t next_pid_offset, uint64_t time_ns,
                             const struct pc_sample_payload *payload) {
    if (payload->has_next_tid)
        pc_waits_note_chosen(&offcpu->waits, (uint32_t)payload->next_tid, time_ns);
    else if (next_pid_offset && pc_bytes_after(payload->raw, next_pid_offset).size >= 4)
        pc_waits_note_chosen(
            &offcpu->waits, pc_load32(payload->raw.data + next_pid_offset, payload->raw_big_endian), time_ns);
}

static bool is_left_out(enum pc_offcpu_mode mode, enum event_kind kind) {
    return mode == PC_OFFCPU_ON ? kind != RUNNING
                                : mode == PC_OFFCPU_OFF && (kind == RUNNING || kind == WALL_CLOCK);
}

static void weigh(struct offcpu *offcpu, const struct pc_sample *sample,
                  const struct pc_sample_payload *payload) {
    const struct pc_profile *profile = offcpu->base.job->profile;
    const struct event_info info = info_of(offcpu, sample->event);
    offcpu->any_wait |= info.kind == SWITCH_OUT || info.kind == MEASURED_WAIT;
    if (info.kind == SWITCH_OUT && payload && !every_sample_lasts(offcpu))
        note_next_thread(offcpu, info.next_pid_offset, sample->time_ns, payload);
    if (info.kind == SWITCH_OUT || info.kind == RUNNING)
        pc_waits_end(&offcpu->waits, pc_thread_key(profile, sample->thread), sample->time_ns);

    // Text that perfconv wrote has wall-clock already, and must not get it a second time.
    if (info.kind == WALL_CLOCK && offcpu->mode == PC_OFFCPU_DEFAULT)
        settle_clock(offcpu, 0);

    if (is_left_out(offcpu->mode, info.kind))
        offcpu->dropped += pc_sample_tally(profile, sample);
    else if (info.kind == RUNNING)
        take_running(offcpu, info, sample, payload);
    else if (info.kind == WALL_CLOCK)
        offcpu->base.next->sample(offcpu->base.next, sample, payload);
    else
        take_wait(offcpu, info, pc_transform_hold(&offcpu->base, sample, payload));
    if (offcpu->early_waits.count >= MAX_EARLY_WAITS)
        settle_clock(offcpu, 0);
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct offcpu *offcpu = PC_TRANSFORM(struct offcpu, stage);
    const struct pc_metadata *metadata = &pc_job_input(offcpu->base.job)->metadata;
    if (offcpu->mode != PC_OFFCPU_DEFAULT || metadata->offcpu != PC_OFFCPU_NOT_TRACED ||
        metadata->measures_waits) {
        weigh(offcpu, sample, payload);
        return;
    }
    // Text tells of its waits only when it comes to them. By then wall-clock would lack this sample, so that
    // input gets none, and its waits stay under their own event.
    offcpu->clock_is_settled = true;
    offcpu->base.next->sample(offcpu->base.next, sample, payload);
}

static void on_change(struct pc_stage *stage, const struct pc_change *change) {
    struct offcpu *offcpu = PC_TRANSFORM(struct offcpu, stage);
    if (change->kind == PC_CHANGE_SWITCH && !every_sample_lasts(offcpu)) {
        offcpu->waits.has_switch_records = true;
        if (!change->out)
            pc_waits_end(&offcpu->waits, pc_thread_key(offcpu->base.job->profile, change->thread),
                         change->time_ns);
    } else if (change->kind == PC_CHANGE_LOST && !change->lost_samples) {
        // Damage has taken records. If one of them ended a wait, a later end would invent time.
        pc_waits_end_all(&offcpu->waits);
    }
    offcpu->base.next->change(offcpu->base.next, change);
}

static void on_end_input(struct pc_stage *stage) {
    struct offcpu *offcpu = PC_TRANSFORM(struct offcpu, stage);
    settle_clock(offcpu, 0);
    pc_waits_end_all(&offcpu->waits);
    offcpu->waits.has_switch_records = offcpu->clock_is_settled = false;
    offcpu->clock = 0;
    offcpu->base.next->end_input(offcpu->base.next);
}

static void report(struct pc_transform *base) {
    const struct offcpu *offcpu = (const struct offcpu *)base;
    pc_transform_note_filtered(base, offcpu->dropped, "--trace-offcpu");
    if (offcpu->mode != PC_OFFCPU_DEFAULT && !offcpu->any_wait)
        pc_report_finding(base->job->report, PC_FINDING_UNUSED_OPTION, "",
                          "record with simpleperf's --trace-offcpu, hiperf's --offcpu, or perf's --off-cpu "
                          "or -e sched:sched_switch",
                          "--trace-offcpu found no samples of sched:sched_switch or offcpu-time");
    if (offcpu->mode == PC_OFFCPU_MIXED && offcpu->any_unmixed)
        pc_report_note(base->job->report, PC_NOTE_WARNING, "off-cpu-not-mixed", 0,
                       "off-CPU time stays under its own event, as there are no samples of cpu-clock or "
                       "task-clock to mix it with");
}

bool pc_offcpu_requested(const struct pc_options *options) {
    return options->trace_offcpu != PC_OFFCPU_DEFAULT;
}

struct pc_transform *pc_offcpu_create(struct pc_job *job) {
    struct offcpu *offcpu = pc_transform_create(job, sizeof *offcpu);
    if (!offcpu)
        return NULL;
    offcpu->mode = job->options->trace_offcpu;
    pc_waits_init(&offcpu->waits, &offcpu->base, on_measured);
    offcpu->base.stage =
        (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    offcpu->base.report = report;
    return &offcpu->base;
}
