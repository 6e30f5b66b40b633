// What happens to a sample by its event: counters that were read along become events of their own, events
// are selected, and like ones are brought under one name.
#include "core/transform/event_names.h"
#include "core/transform/filter_statistics.h"
#include "core/transform/patterns.h"
#include "core/transform/stages.h"

struct fate {
    bool known, selected;
    uint32_t shown_as;
    uint32_t as_counter; // Once it was needed.
};

struct events {
    struct pc_transform base;
    bool unifies;
    PC_VEC(struct fate) fates; // By event.
    bool *matched;             // For each of the options' `events`.
    struct pc_filter_statistics names;
    struct pc_buffer name, wanted;
    uint64_t dropped;
    bool any_counter;
};

static uint32_t unified(struct events *events, uint32_t event) {
    struct pc_profile *profile = events->base.job->profile;
    if (!event || !events->unifies)
        return event;
    struct pc_event_type type = profile->events.at[event];
    events->name.size = 0;
    pc_common_event_name(pc_profile_text(profile, type.name), &events->name);
    // Cycles that were weighed by time, as hiperf does, must not pass for another input's real cycles.
    if (type.counter.known && type.counter.type == PC_ATTR_HARDWARE &&
        pc_event_in_nanoseconds(profile, event))
        pc_buffer_str(&events->name, "-time");
    type.name = pc_profile_string(profile, pc_buffer_view(&events->name));
    profile->events.at[event].is_column &= type.name == profile->events.at[event].name;
    return pc_profile_event(profile, &type);
}

/** Where names are unified, any spelling selects all like events, except one that names a PMU. */
static bool is_meant(struct events *events, const char *wanted, uint32_t event, uint32_t shown_as) {
    const struct pc_profile *profile = events->base.job->profile;
    if (pc_bytes_is(pc_profile_text(profile, profile->events.at[event].name), wanted))
        return true;
    events->wanted.size = 0;
    pc_common_event_name(pc_bytes_str(wanted), &events->wanted);
    return events->unifies && !strchr(wanted, '/') &&
           pc_bytes_equal(pc_profile_text(profile, profile->events.at[shown_as].name),
                          pc_buffer_view(&events->wanted));
}

static struct fate fate_of(struct events *events, uint32_t event) {
    if (!PC_VEC_COVER(&events->base.arena, &events->fates, event))
        return (struct fate){0};
    struct fate *fate = &events->fates.at[event];
    if (!fate->known) {
        const char *const *wanted = events->base.job->options->events;
        fate->known = true;
        fate->shown_as = unified(events, event);
        fate->selected = !pc_listed(wanted);
        for (size_t i = 0; wanted && wanted[i]; i++)
            if (is_meant(events, wanted[i], event, fate->shown_as))
                fate->selected = events->matched[i] = true;
    }
    return *fate;
}

static void pass_on(struct events *events, struct pc_sample sample, const struct pc_sample_payload *payload) {
    const struct pc_job *job = events->base.job;
    struct fate fate = fate_of(events, sample.event);
    if (pc_listed(job->options->events))
        pc_filter_statistics_add(&events->names, &events->base.arena,
                                 job->profile->events.at[sample.event].name, false, 0);
    if (fate.selected) {
        sample.event = fate.shown_as;
        events->base.next->sample(events->base.next, &sample, payload);
    } else {
        events->dropped += pc_sample_tally(job->profile, &sample);
    }
}

/** Named as in simpleperf. Returns 0 on failure. */
static uint32_t as_counter(struct events *events, uint64_t event) {
    struct pc_profile *profile = events->base.job->profile;
    if (event >= profile->events.count || !PC_VEC_COVER(&events->base.arena, &events->fates, event))
        return 0;
    if (!events->fates.at[event].as_counter) {
        uint32_t counted = unified(events, (uint32_t)event);
        struct pc_event_type type = profile->events.at[counted];
        const char *name =
            pc_arena_printf(&events->base.arena, "%s_counter", pc_profile_cstr(profile, type.name));
        type.name = pc_profile_string(profile, pc_bytes_str(name));
        type.counted = type.auxiliary = true;
        events->fates.at[event].as_counter = pc_profile_event(profile, &type);
    }
    return events->fates.at[event].as_counter;
}

/** A counter's increase is no sample. With a count of 0 it stays out of the report's books. */
static void pass_counters(struct events *events, struct pc_sample sample, struct pc_bytes counters) {
    sample.count = 0;
    sample.fields = 0;
    sample.flags &= PC_SAMPLE_INCOMPLETE;
    for (; counters.size >= 16; counters = pc_bytes_after(counters, 16)) {
        events->any_counter = true;
        sample.event = as_counter(events, pc_load_le64(counters.data));
        sample.period = (int64_t)pc_load_le64(counters.data + 8);
        if (sample.event)
            pass_on(events, sample, NULL);
    }
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct events *events = PC_TRANSFORM(struct events, stage);
    pass_on(events, *sample, payload);
    if (payload && events->base.job->options->show_event_counters)
        pass_counters(events, *sample, payload->counters);
}

static void on_change(struct pc_stage *stage, const struct pc_change *change) {
    struct events *events = PC_TRANSFORM(struct events, stage);
    struct pc_change renamed = *change;
    if (change->kind == PC_CHANGE_LOST)
        renamed.event = unified(events, change->event);
    events->base.next->change(events->base.next, &renamed);
}

static void on_end_input(struct pc_stage *stage) {
    struct events *events = PC_TRANSFORM(struct events, stage);
    struct pc_profile *profile = events->base.job->profile;
    // A sample type that was not asked for, or was renamed, must not stay behind as a column of zeros.
    for (size_t event = 1; event < profile->events.count; event++)
        profile->events.at[event].is_column &= !pc_listed(events->base.job->options->events);
    profile->main_event = unified(events, profile->main_event);
    profile->period_event = unified(events, profile->period_event);
    events->base.next->end_input(events->base.next);
}

static void report(struct pc_transform *base) {
    struct events *events = (struct events *)base;
    const struct pc_options *options = base->job->options;
    pc_transform_note_filtered(base, events->dropped, "--event");
    if (options->show_event_counters && !events->any_counter)
        pc_report_note(base->job->report, PC_NOTE_WARNING, 0,
                       "--show-event-counters found no counters; record with --add-counter");

    struct pc_buffer option = {.arena = &base->arena};
    for (size_t i = 0; options->events && options->events[i]; i++)
        if (!events->matched[i])
            pc_buffer_printf(&option, "%s%s", option.size ? "," : "--event ", options->events[i]);
    if (option.size)
        pc_filter_statistics_warn(&events->names, base->job, &base->arena, pc_buffer_cstr(&option), "events");
}

bool pc_events_requested(const struct pc_options *options) {
    return options->show_event_counters || options->unify_events || pc_listed(options->events);
}

struct pc_transform *pc_events_create(struct pc_job *job) {
    struct events *events = pc_transform_create(job, sizeof *events);
    if (!events)
        return NULL;
    events->unifies = job->merging || job->options->unify_events;
    events->matched = pc_arena_array(&events->base.arena, pc_list_length(job->options->events), sizeof(bool));
    events->name.arena = events->wanted.arena = &events->base.arena;
    events->base.stage =
        (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    events->base.report = report;
    return &events->base;
}
