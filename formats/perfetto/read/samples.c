#include "formats/perfetto/read/samples.h"

#include "core/model/by_name.h"

#include <inttypes.h>

enum { PERIOD = 1, FREQUENCY = 2, TRACEPOINT = 3, COUNTER = 4, RAW_EVENT = 5, NAME = 10, MODIFIERS = 12 };
enum {
    SAMPLE_CPU = 1,
    SAMPLE_PID = 2,
    SAMPLE_TID = 3,
    SAMPLE_CALLSTACK = 4,
    SAMPLE_TOTAL = 6,
    SAMPLE_FOLLOWERS = 7,
    SAMPLE_UNWIND_ERROR = 16,
    SAMPLE_LOST = 17,
    SAMPLE_SKIPPED = 18,
    SAMPLE_PRODUCER_EVENT = 19,
};

struct pc_perfetto_cpu_total {
    uint64_t total;
    uint32_t gaps; // The sequence's, when that was read.
};

/* ---- Timebases ---- */

/** By Perfetto's number, less one. */
static const struct {
    const char *name;
    uint32_t type, config;
} counters[] = {
#define SOFTWARE(text, number) \
    { .name = (text), .type = PC_ATTR_SOFTWARE, .config = (number) }
#define HARDWARE(text, number) \
    { .name = (text), .type = PC_ATTR_HARDWARE, .config = (number) }
    SOFTWARE("cpu-clock", 0),
    SOFTWARE("page-faults", 2),
    SOFTWARE("task-clock", 1),
    SOFTWARE("context-switches", 3),
    SOFTWARE("cpu-migrations", 4),
    SOFTWARE("minor-faults", 5),
    SOFTWARE("major-faults", 6),
    SOFTWARE("alignment-faults", 7),
    SOFTWARE("emulation-faults", 8),
    HARDWARE("cpu-cycles", 0),
    HARDWARE("instructions", 1),
    HARDWARE("cache-references", 2),
    HARDWARE("cache-misses", 3),
    HARDWARE("branch-instructions", 4),
    HARDWARE("branch-misses", 5),
    HARDWARE("bus-cycles", 6),
    HARDWARE("stalled-cycles-frontend", 7),
    HARDWARE("stalled-cycles-backend", 8),
    HARDWARE("ref-cycles", 9),
    SOFTWARE("dummy", 9),
};

/** Appends the event's name. One that the timebase does not give is cpu-clock, as for traced_perf. */
static struct pc_counter describe_event(const struct pc_perfetto_message *timebase, struct pc_buffer *name) {
    enum { TRACEPOINT_NAME = 1, RAW_TYPE = 1, RAW_CONFIG = 2, RAW_CONFIG1 = 3, RAW_CONFIG2 = 4 };
    struct pc_perfetto_message m;
    if (pc_perfetto_has(timebase, TRACEPOINT)) {
        pc_perfetto_parse(&m, pc_perfetto_bytes(timebase, TRACEPOINT));
        pc_buffer_bytes(name, pc_perfetto_bytes(&m, TRACEPOINT_NAME));
        return (struct pc_counter){0};
    }
    if (pc_perfetto_has(timebase, RAW_EVENT)) {
        pc_perfetto_parse(&m, pc_perfetto_bytes(timebase, RAW_EVENT));
        pc_buffer_printf(name, "raw.0x%" PRIx64 ".0x%" PRIx64 ".0x%" PRIx64 ".0x%" PRIx64,
                         pc_perfetto_number(&m, RAW_TYPE), pc_perfetto_number(&m, RAW_CONFIG),
                         pc_perfetto_number(&m, RAW_CONFIG1), pc_perfetto_number(&m, RAW_CONFIG2));
        const uint32_t type = (uint32_t)pc_perfetto_number(&m, RAW_TYPE);
        return (struct pc_counter){
            .known = type != PC_ATTR_TRACEPOINT, .type = type, .config = pc_perfetto_number(&m, RAW_CONFIG)};
    }
    const uint64_t number = pc_perfetto_has(timebase, COUNTER) ? pc_perfetto_number(timebase, COUNTER) : 1;
    if (number - 1 >= PC_COUNT(counters)) {
        pc_buffer_printf(name, "counter-%" PRIu64, number);
        return (struct pc_counter){0};
    }
    pc_buffer_str(name, counters[number - 1].name);
    // A timebase with nothing but a name is perfconv's own, and may be any event.
    return (struct pc_counter){.known =
                                   pc_perfetto_has(timebase, COUNTER) || !pc_perfetto_has(timebase, NAME),
                               .type = counters[number - 1].type,
                               .config = counters[number - 1].config};
}

static void add_modifiers(struct pc_bytes timebase, struct pc_buffer *name, struct pc_counter *counter) {
    enum { USER = 1 << 1, KERNEL = 1 << 2, HYPERVISOR = 1 << 3 };
    unsigned counted = 0;
    struct pc_perfetto_list modifiers = pc_perfetto_list_of(timebase, MODIFIERS);
    for (uint64_t modifier; pc_perfetto_next_number(&modifiers, &modifier);)
        counted |= modifier >= 1 && modifier <= 3 ? 1U << modifier : 0;
    if (!counted)
        return;
    pc_buffer_printf(name, ":%s%s%s", counted & USER ? "u" : "", counted & KERNEL ? "k" : "",
                     counted & HYPERVISOR ? "h" : "");
    counter->exclude_user = !(counted & USER);
    counter->exclude_kernel = !(counted & KERNEL);
}

static bool set_timebase(struct pc_perfetto_trace *trace, struct pc_perfetto_timebase *out,
                         struct pc_bytes bytes) {
    struct pc_perfetto_message timebase;
    if (!pc_perfetto_parse(&timebase, bytes))
        return false;
    struct pc_buffer name = {.arena = &trace->reading};
    struct pc_counter counter = describe_event(&timebase, &name);
    add_modifiers(bytes, &name, &counter);
    const uint64_t period = pc_perfetto_number(&timebase, PERIOD);
    counter.by_frequency = !period && pc_perfetto_number(&timebase, FREQUENCY);
    counter.interval = period ? period : pc_perfetto_number(&timebase, FREQUENCY);

    const struct pc_bytes given = pc_perfetto_bytes(&timebase, NAME);
    *out = (struct pc_perfetto_timebase){
        .name = pc_perfetto_add_string(&trace->stacks, given.size ? given : pc_buffer_view(&name)),
        .counter = counter,
        .is_clock = counter.known && pc_counter_is_clock(counter.type, counter.config),
        .period = period};
    if (out->is_clock && counter.by_frequency)
        out->period = UINT64_C(1000000000) / counter.interval;
    pc_arena_free(&trace->reading, name.data);
    return true;
}

bool pc_perfetto_add_defaults(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                              struct pc_bytes message) {
    enum { CLOCK_ID = 58, PERF_SAMPLE_DEFAULTS = 12, TIMEBASE = 1 };
    struct pc_perfetto_message defaults, of_samples;
    if (!pc_perfetto_parse(&defaults, message) ||
        !pc_perfetto_parse(&of_samples, pc_perfetto_bytes(&defaults, PERF_SAMPLE_DEFAULTS)))
        return false;
    struct pc_perfetto_list clocks = pc_perfetto_list_of(message, CLOCK_ID);
    uint64_t clock = 0;
    sequence->clock = pc_perfetto_next_number(&clocks, &clock) ? (uint32_t)clock : 0;
    return !pc_perfetto_has(&of_samples, TIMEBASE) ||
           set_timebase(trace, &sequence->timebase, pc_perfetto_bytes(&of_samples, TIMEBASE));
}

/** Android 11 writes no timebase and no totals: its samples are of cpu-clock, and can only be counted. */
static uint32_t event_of(struct pc_perfetto_trace *trace, struct pc_perfetto_timebase *timebase) {
    struct pc_profile *profile = trace->job->profile;
    if (timebase->event)
        return timebase->event;
    if (!timebase->name)
        return timebase->event = pc_counted_event(profile, pc_bytes_str("cpu-clock"), false);
    const struct pc_bytes name = pc_perfetto_text(&trace->stacks, timebase->name);
    if (!timebase->counter.known)
        return timebase->event = pc_counted_event(profile, name, true);
    struct pc_event_type event = {
        .name = pc_profile_string(profile, name), .counted = true, .counter = timebase->counter};
    event.unit = pc_profile_string(profile, pc_bytes_str(timebase->is_clock ? "nanoseconds" : "count"));
    return timebase->event = pc_profile_event(profile, &event);
}

/* ---- traced_perf ---- */

/** False if damage may have taken samples since the last on this CPU, whose weight this one would get. */
static bool growth_of_total(struct pc_perfetto_trace *trace, const struct pc_perfetto_sequence *sequence,
                            int32_t cpu, uint64_t total, uint64_t *out) {
    uint32_t row = pc_map_get(&trace->cpu_total_rows, sequence->id, (uint32_t)cpu);
    if (!row) {
        row = (uint32_t)trace->cpu_totals.count + 1;
        if (!PC_VEC_RESIZE(&trace->reading, &trace->cpu_totals, row) ||
            !pc_map_put(&trace->reading, &trace->cpu_total_rows, sequence->id, (uint32_t)cpu, row))
            return false;
    }
    const struct pc_perfetto_cpu_total last = trace->cpu_totals.at[row - 1];
    trace->cpu_totals.at[row - 1] = (struct pc_perfetto_cpu_total){.total = total, .gaps = sequence->gaps};
    *out = total >= last.total ? total - last.total : total; // A trace that was appended counts anew.
    return last.gaps == sequence->gaps;
}

static enum pc_perfetto_clock clock_of(const struct pc_perfetto_sequence *sequence,
                                       const struct pc_perfetto_packet *packet) {
    const uint32_t id = packet->clock ? packet->clock : sequence->clock;
    if (id >= PC_PERFETTO_CLOCKS)
        return PC_PERFETTO_CLOCK_OTHER;
    return id ? (enum pc_perfetto_clock)id : PC_PERFETTO_CLOCK_BOOT;
}

static int32_t id_or_none(const struct pc_perfetto_message *message, unsigned field) {
    return pc_perfetto_has(message, field) ? (int32_t)pc_perfetto_number(message, field) : PC_NO_ID;
}

bool pc_perfetto_add_perf_sample(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                                 const struct pc_perfetto_packet *packet) {
    struct pc_job *job = trace->job;
    struct pc_perfetto_message from;
    if (!pc_perfetto_parse(&from, packet->payload))
        return false;
    pc_perfetto_expect_callstack(&sequence->interned, pc_perfetto_number(&from, SAMPLE_CALLSTACK));
    if (pc_perfetto_has(&from, SAMPLE_PRODUCER_EVENT)) {
        pc_report_note(job->report, PC_NOTE_WARNING, "recorder-stopped", 0,
                       "traced_perf stopped early, as it does when it passes its limit on memory.");
        return true;
    }
    struct pc_perfetto_sample sample = {.time_ns = packet->timestamp,
                                        .period = pc_perfetto_number(&from, SAMPLE_LOST),
                                        .cpu = id_or_none(&from, SAMPLE_CPU)};
    sample.is_loss = sample.period != 0;
    bool has_period = true;
    if (!sample.is_loss && sequence->timebase.period)
        sample.period = sequence->timebase.period;
    else if (!sample.is_loss && pc_perfetto_has(&from, SAMPLE_TOTAL))
        has_period = growth_of_total(trace, sequence, sample.cpu, pc_perfetto_number(&from, SAMPLE_TOTAL),
                                     &sample.period);
    if (packet->needs_state && !sequence->is_valid) {
        trace->tallies.without_state += !sample.is_loss;
        return true;
    }
    if (!has_period) {
        pc_report_damage(job->report, job->ctx, trace->stream.offset,
                         "a sample after damage was left out, since its period is unknown");
        return true;
    }
    if (!sample.is_loss && !sequence->timebase.name)
        sample.period = 1;
    if (sample.period > INT64_MAX)
        return false;

    sample.event = event_of(trace, &sequence->timebase) & 0x3fffffff;
    if (!sample.is_loss) {
        const int32_t pid = id_or_none(&from, SAMPLE_PID);
        sample.thread = pc_perfetto_thread(&trace->threads, pid, id_or_none(&from, SAMPLE_TID), sequence->id);
        sample.stack =
            pc_perfetto_sample_stack(trace, sequence, pid, pc_perfetto_number(&from, SAMPLE_CALLSTACK));
        sample.is_incomplete = pc_perfetto_has(&from, SAMPLE_UNWIND_ERROR);
        trace->tallies.unwinding_failed += sample.is_incomplete;
        trace->tallies.skipped += pc_perfetto_has(&from, SAMPLE_SKIPPED);
        trace->tallies.with_followers += pc_perfetto_has(&from, SAMPLE_FOLLOWERS);
    }
    pc_perfetto_queue_sample(&trace->queue, clock_of(sequence, packet), &sample);
    return true;
}

/* ---- Chrome ---- */

bool pc_perfetto_add_streaming_profile(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                                       const struct pc_perfetto_packet *packet) {
    enum { CALLSTACKS = 1, STEPS_US = 2 };
    struct pc_perfetto_list stacks = pc_perfetto_list_of(packet->payload, CALLSTACKS);
    struct pc_perfetto_list steps = pc_perfetto_list_of(packet->payload, STEPS_US);
    uint64_t id = 0, step_us = 0, count = 0;
    for (struct pc_perfetto_list all = stacks; pc_perfetto_next_number(&all, &id) || all.fields.failed;
         count++)
        if (all.fields.failed)
            return false;
    if (packet->needs_state && !sequence->is_valid) {
        trace->tallies.without_state += count;
        return true;
    }
    struct pc_perfetto_descriptor *thread = &sequence->thread;
    if (count && !trace->streaming_event)
        trace->streaming_event = pc_counted_event(trace->job->profile, pc_bytes_str("stack-sample"), false);
    struct pc_perfetto_sample sample = {
        .time_ns = thread->reference_ns ? thread->reference_ns : packet->timestamp,
        .period = 1,
        .thread = pc_perfetto_thread(&trace->threads, thread->pid, thread->tid, sequence->id),
        .cpu = PC_NO_ID,
        .event = trace->streaming_event & 0x3fffffff};
    const enum pc_perfetto_clock clock =
        thread->reference_ns ? PC_PERFETTO_CLOCK_MONOTONIC : clock_of(sequence, packet);
    while (pc_ok(trace->job->ctx) && pc_perfetto_next_number(&stacks, &id)) {
        if (sample.time_ns && pc_perfetto_next_number(&steps, &step_us))
            sample.time_ns += step_us * 1000; // A step may be negative, and then this wraps as it should.
        sample.stack = pc_perfetto_sample_stack(trace, sequence, thread->pid, id);
        pc_perfetto_queue_sample(&trace->queue, clock, &sample);
    }
    thread->reference_ns = thread->reference_ns ? sample.time_ns : 0;
    return true;
}
