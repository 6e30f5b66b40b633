#include "formats/pprof/service.h"

#include "core/base/text.h"
#include "core/model/names.h"
#include "core/transform/event_names.h"
#include "core/transform/lists.h"
#include "formats/pprof/header.h"

#include <inttypes.h>

enum { NS_PER_S = 1000000000 };

/* ---- --label ---- */

typedef PC_VEC(struct pc_label) label_vec;

static bool has_key(const struct pc_label *labels, size_t count, uint32_t key) {
    for (size_t i = 0; i < count; i++)
        if (labels[i].key == key)
            return true;
    return false;
}

/** `labels` begins with the `given` ones, and is scratch space after them. Of two with one key, the later
 * holds. */
static uint32_t with_given(struct pc_profile *profile, struct pc_arena *arena, label_vec *labels,
                           size_t given, uint32_t list) {
    labels->count = given;
    for (; list; list = profile->labels.at[list].next)
        if (!has_key(labels->at, given, profile->labels.at[list].key))
            PC_VEC_PUSH(arena, labels, profile->labels.at[list]);
    for (size_t i = labels->count; i-- > 0;) {
        struct pc_label label = labels->at[i];
        label.next = list;
        if (i >= given || !has_key(labels->at + i + 1, given - i - 1, label.key))
            list = pc_profile_label(profile, label);
    }
    return list;
}

void pc_pprof_add_labels(struct pc_job *job, struct pc_arena *arena) {
    struct pc_profile *profile = job->profile;
    label_vec labels = {0};
    for (const char *const *pair = job->options->labels; pc_listed(pair); pair++) {
        struct pc_bytes value = pc_bytes_str(*pair);
        const uint32_t key = pc_profile_own_string(profile, pc_text_split(&value, '='));
        PC_VEC_PUSH(arena, &labels,
                    (struct pc_label){.key = key, .text = pc_profile_own_string(profile, value)});
    }
    const size_t given = labels.count;
    uint32_t *extended = given ? pc_arena_array(arena, profile->labels.count, sizeof *extended) : NULL;
    for (size_t i = 0; extended && i < profile->totals.count; i++) {
        uint32_t *list = &profile->totals.at[i].labels;
        if (!extended[*list])
            extended[*list] = with_given(profile, arena, &labels, given, *list);
        *list = extended[*list];
    }
}

/* ---- --standard-types ---- */

/** How an event's weights become CPU time. The first that an input has is taken. */
enum source {
    BY_CLOCK,     // They are time.
    BY_FREQUENCY, // Each sample stands for one period of time.
    NO_SOURCE,
};

struct usage {
    bool has_totals;
    int64_t count, period;
};

struct choice {
    uint32_t event;
    enum source source;
    int64_t period_ns; // 0 if unknown.
};

static bool is_named(const struct pc_profile *profile, uint32_t event, const char *name,
                     struct pc_arena *arena) {
    struct pc_buffer common = {.arena = arena};
    const struct pc_bytes recorded = pc_profile_text(profile, profile->events.at[event].name);
    if (!pc_event_name_on_all_cores(recorded, &common).size)
        pc_common_event_name(recorded, &common);
    struct pc_bytes rest = pc_buffer_view(&common);
    struct pc_bytes without_modifiers = pc_text_split(&rest, ':');
    return pc_bytes_is(pc_text_split(&without_modifiers, '/'), name);
}

static bool counts_cycles(const struct pc_profile *profile, uint32_t event, struct pc_arena *arena) {
    const struct pc_counter *counter = &profile->events.at[event].counter;
    return (counter->known && counter->type == PC_ATTR_HARDWARE && (uint32_t)counter->config == 0) ||
           is_named(profile, event, "cpu-cycles", arena) ||
           is_named(profile, event, "cpu-cycles-time", arena);
}

/** The period that a pprof input states, if that is in CPU time. */
static int64_t stated_period_ns(const struct pc_profile *profile) {
    const struct pc_pprof_header *header = pc_pprof_header_of_all(profile);
    if (!header)
        return 0;
    const struct pc_bytes type = pc_profile_text(profile, header->period_type);
    const struct pc_unit unit = pc_unit_of(pc_profile_text(profile, header->period_unit));
    const bool is_cpu =
        (pc_bytes_is(type, "cpu") || pc_event_name_is_clock(type)) && unit.dimension == PC_UNIT_TIME;
    return is_cpu && header->period > 0 && (uint64_t)header->period <= INT64_MAX / unit.scale
               ? header->period * (int64_t)unit.scale
               : 0;
}

static struct choice judge_event(const struct pc_profile *profile, uint32_t id, struct pc_arena *arena) {
    const struct pc_event_type *event = &profile->events.at[id];
    const struct pc_counter *counter = &event->counter;
    const struct pc_bytes name = pc_profile_text(profile, event->name);
    const bool has_interval = counter->known && counter->interval && !counter->intervals_differ;
    const int64_t by_frequency_ns =
        has_interval && counter->by_frequency ? (int64_t)(NS_PER_S / counter->interval) : 0;
    const bool is_cycles = counts_cycles(profile, id, arena);
    const bool is_clock = counter->known ? pc_counter_is_clock(counter->type, counter->config)
                                         : pc_bytes_is(name, "cpu") || pc_event_name_is_clock(name);
    struct choice choice = {.event = id,
                            .source = NO_SOURCE,
                            .period_ns = counter->known ? by_frequency_ns : stated_period_ns(profile)};
    if (event->auxiliary || pc_bytes_is(name, PC_WALL_CLOCK))
        return choice;
    if ((is_clock || is_cycles) && pc_event_unit(profile, id).dimension == PC_UNIT_TIME)
        choice.source = BY_CLOCK;
    else if (choice.period_ns &&
             (counter->known ? is_cycles : pc_bytes_is(name, "samples") && profile->inputs.count == 1))
        choice.source = BY_FREQUENCY;
    if (is_clock && has_interval && !counter->by_frequency)
        choice.period_ns = (int64_t)PC_MIN(counter->interval, INT64_MAX);
    return choice;
}

static struct choice choose_event(const struct pc_profile *profile, const struct usage *usage,
                                  struct pc_arena *arena) {
    struct choice best = {.source = NO_SOURCE};
    for (uint32_t id = 1; id < profile->events.count; id++) {
        const struct choice choice = judge_event(profile, id, arena);
        if ((usage[id].has_totals || !profile->totals.count) &&
            (choice.source < best.source || (choice.source == best.source && id == profile->main_event)))
            best = choice;
    }
    return best;
}

static void refuse(struct pc_job *job, struct pc_arena *arena) {
    const struct pc_profile *profile = job->profile;
    const struct pc_event_type *event = &profile->events.at[profile->main_event];
    const char *why = "is no measure of CPU time";
    if (counts_cycles(profile, profile->main_event, arena))
        why = event->counter.intervals_differ
                  ? "was sampled at several rates, so convert each input by itself"
                  : "has no known sampling frequency, and the CPU's speed is not recorded, so its cycles "
                    "cannot become time";
    pc_fail(job->ctx, PC_E_UNSUPPORTED,
            "--standard-types needs CPU time, but %.100s %s; record cpu-clock, or cycles at a frequency, or "
            "leave the option out",
            profile->main_event ? pc_profile_cstr(profile, event->name) : "the input", why);
}

/** In a pprof of Go's kind, the numbers of samples are a sample type of their own. 0 if there is none. */
static uint32_t event_with_counts(const struct pc_profile *profile, const struct usage *usage,
                                  struct choice choice) {
    for (uint32_t id = 1; id < profile->events.count && !profile->events.at[choice.event].counted; id++)
        if (usage[id].has_totals &&
            pc_bytes_is(pc_profile_text(profile, profile->events.at[id].name), "samples"))
            return id;
    return 0;
}

static void leave_out(struct pc_job *job, uint32_t event, uint64_t samples, uint32_t chosen) {
    const struct pc_profile *profile = job->profile;
    samples = PC_MIN(samples, job->report->samples.written);
    job->report->samples.written -= samples;
    pc_report_note(job->report, samples ? PC_NOTE_DROPPED : PC_NOTE_DEGRADED, "other-event",
                   PC_MAX(samples, 1), "%s of %s, as --standard-types writes one CPU event (%s)",
                   samples ? "samples" : "sum", pc_profile_cstr(profile, profile->events.at[event].name),
                   pc_profile_cstr(profile, profile->events.at[chosen].name));
}

static void report_others(struct pc_job *job, const struct usage *usage, struct choice choice,
                          uint32_t counts) {
    const struct pc_profile *profile = job->profile;
    uint32_t wall_clock = 0;
    for (uint32_t id = 1; id < profile->events.count; id++) {
        const struct pc_event_type *event = &profile->events.at[id];
        if (!usage[id].has_totals || id == choice.event || id == counts)
            continue;
        if (pc_bytes_is(pc_profile_text(profile, event->name), PC_WALL_CLOCK))
            wall_clock = id;
        else
            leave_out(job, id, event->counted ? (uint64_t)PC_MAX(usage[id].count, 0) : 0, choice.event);
    }
    // Of wall-clock, only the waits are lost. Its other samples are copies, which were never counted.
    const uint64_t kept = (uint64_t)PC_MAX(usage[choice.event].count, 0);
    if (wall_clock && job->report->samples.written > kept)
        leave_out(job, wall_clock, job->report->samples.written - kept, choice.event);
}

/** Returns false if the time is too large for a profile. */
static bool convert(const struct pc_profile *profile, struct choice choice, uint32_t counts,
                    struct pc_total *total) {
    const bool is_counted = profile->events.at[total->event].counted;
    const int64_t value = total->period;
    if (total->event == counts)
        total->count = value;
    else if (!is_counted && counts)
        total->count = 0;
    else if (!is_counted)
        total->count = choice.period_ns ? PC_MAX(value / choice.period_ns, value != 0) : value != 0;
    total->period = 0;
    if (total->event != choice.event)
        return true;
    return choice.source == BY_CLOCK
               ? !__builtin_mul_overflow(value, (int64_t)pc_event_unit(profile, choice.event).scale,
                                         &total->period)
               : !__builtin_mul_overflow(total->count, choice.period_ns, &total->period);
}

void pc_pprof_keep_cpu_time(struct pc_job *job, struct pc_arena *arena) {
    struct pc_profile *profile = job->profile;
    struct usage *usage = pc_arena_array(arena, profile->events.count, sizeof *usage);
    if (!usage)
        return;
    for (size_t i = 0; i < profile->totals.count; i++) {
        struct usage *of_event = &usage[profile->totals.at[i].event];
        of_event->has_totals = true;
        of_event->count = pc_wrapping_add(of_event->count, profile->totals.at[i].count);
    }
    const struct choice choice = choose_event(profile, usage, arena);
    if (choice.source == NO_SOURCE) {
        refuse(job, arena);
        return;
    }
    if (profile->packed_values)
        pc_fail(job->ctx, PC_E_UNSUPPORTED,
                "--standard-types: the input has too many sample types; pick one with --event");
    const uint32_t counts = event_with_counts(profile, usage, choice);
    report_others(job, usage, choice, counts);

    struct usage sums = {0};
    size_t kept = 0;
    for (size_t i = 0; i < profile->totals.count; i++) {
        struct pc_total total = profile->totals.at[i];
        if (total.event != choice.event && total.event != counts)
            continue;
        if (!convert(profile, choice, counts, &total) ||
            __builtin_add_overflow(sums.period, total.period, &sums.period))
            pc_fail(job->ctx, PC_E_UNSUPPORTED,
                    "--standard-types: the CPU time adds up to more than 2^63 nanoseconds");
        sums.count = pc_wrapping_add(sums.count, total.count);
        total.event = choice.event;
        profile->totals.at[kept++] = total;
    }
    profile->totals.count = kept;
    profile->events.at[choice.event].counted = true;
    profile->main_event = profile->period_event = choice.event;
    profile->period = choice.period_ns || sums.count <= 0 ? choice.period_ns : sums.period / sums.count;
    if (choice.source == BY_FREQUENCY && profile->events.at[choice.event].counter.known)
        pc_report_note(job->report, PC_NOTE_HINT, "cycles-as-time", 0,
                       "Each sample of cycles was taken for %" PRId64
                       " ns of CPU time, by the sampling frequency; cpu-clock measures time itself.",
                       choice.period_ns);
}
