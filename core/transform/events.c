// The stage that acts on a sample by its event: counters that were read along become events of their own,
// events are selected, and like ones are brought under one name.
//
// It is the last stage, so all others see the events as recorded. What becomes of an event is worked out at
// its first sample, and kept in a table.
#include "core/transform/event_names.h"
#include "core/transform/filter_statistics.h"
#include "core/transform/hybrid.h"
#include "core/transform/lists.h"
#include "core/transform/stages.h"

struct route {
    bool known, selected;
    bool is_untouched; // Its samples are only handed on, as nearly all are.
    uint32_t shown_as;
    uint32_t as_counter; // Once it was needed.
};

struct events {
    struct pc_transform base;
    bool unifies;
    struct pc_hybrid hybrid;
    PC_VEC(struct route) routes; // By event.
    bool *matched;               // For each of the options' `events`.
    struct pc_filter_statistics names;
    struct pc_buffer name, wanted;
    uint64_t dropped;
    uint64_t last_dropped; // What the last sample that was no copy added to `dropped`.
    bool any_counter;
};

static uint32_t unified(struct events *events, uint32_t event) {
    struct pc_profile *profile = events->base.job->profile;
    const bool joins_halves = events->base.job->plan.viewer_defaults;
    if (!event || !events->unifies)
        return event && joins_halves ? pc_hybrid_event(&events->hybrid, event) : event;
    struct pc_event_type type = profile->events.at[event];
    events->name.size = 0;
    const struct pc_bytes recorded = pc_profile_text(profile, type.name);
    if (!joins_halves || !pc_event_name_on_all_cores(recorded, &events->name).size)
        pc_common_event_name(recorded, &events->name);
    // Cycles that were weighed by time, as hiperf does, must not pass for another input's real cycles.
    if (type.counter.known && type.counter.type == PC_ATTR_HARDWARE &&
        pc_event_in_nanoseconds(profile, event))
        pc_buffer_str(&events->name, "-time");
    type.name = pc_profile_string(profile, pc_buffer_view(&events->name));
    profile->events.at[event].is_column &= type.name == profile->events.at[event].name;
    return pc_profile_event(profile, &type);
}

/** Any of its names selects all like events where names are unified, and all halves where those are joined.
 *  A name with a PMU selects only that event. */
static bool is_meant(struct events *events, const char *wanted, uint32_t event, uint32_t shown_as) {
    const struct pc_job *job = events->base.job;
    const struct pc_bytes name = pc_profile_text(job->profile, job->profile->events.at[event].name);
    const struct pc_bytes shown = pc_profile_text(job->profile, job->profile->events.at[shown_as].name);
    if (pc_bytes_is(name, wanted) || (!events->unifies && pc_bytes_is(shown, wanted)))
        return true;
    if (strchr(wanted, '/'))
        return false;
    events->wanted.size = events->name.size = 0;
    pc_common_event_name(pc_bytes_str(wanted), &events->wanted);
    const struct pc_bytes common = pc_buffer_view(&events->wanted);
    if (events->unifies || pc_hybrid_is_joined(&events->hybrid, shown_as))
        return pc_bytes_equal(shown, common);
    return job->plan.viewer_defaults && pc_event_name_on_all_cores(name, &events->name).size &&
           pc_bytes_equal(pc_buffer_view(&events->name), common);
}

static struct route route_of(struct events *events, uint32_t event) {
    if (!PC_VEC_COVER(&events->base.arena, &events->routes, event))
        return (struct route){0};
    struct route *route = &events->routes.at[event];
    if (!route->known) {
        const char *const *wanted = events->base.job->options->events;
        route->known = true;
        route->shown_as = unified(events, event);
        route->selected = !pc_listed(wanted);
        route->is_untouched =
            route->selected && route->shown_as == event && !events->base.job->options->show_event_counters;
        for (size_t i = 0; wanted && wanted[i]; i++)
            if (is_meant(events, wanted[i], event, route->shown_as))
                route->selected = events->matched[i] = true;
    }
    return *route;
}

/** Returns how many samples that drops. */
static uint64_t pass_on(struct events *events, struct pc_sample sample,
                        const struct pc_sample_payload *payload) {
    const struct pc_job *job = events->base.job;
    const struct route route = route_of(events, sample.event);
    if (pc_listed(job->options->events))
        pc_filter_statistics_add(
            &events->names, &events->base.arena,
            job->profile->events.at[events->unifies ? sample.event : route.shown_as].name, false, 0);
    if (!route.selected)
        return pc_sample_tally(job->profile, &sample);
    if (sample.flags & PC_SAMPLE_COPY && events->last_dropped) {
        // Only the copy is written, so the sample is not lost, and the copy counts in its place.
        events->dropped -= events->last_dropped;
        sample.flags ^= PC_SAMPLE_COPY;
    }
    sample.event = route.shown_as;
    events->base.next->sample(events->base.next, &sample, payload);
    return 0;
}

/** Named as by --show_event_counters in simpleperf's pprof_proto_generator.py. Returns 0 on failure. */
static uint32_t as_counter(struct events *events, uint64_t event) {
    struct pc_profile *profile = events->base.job->profile;
    if (event >= profile->events.count || !PC_VEC_COVER(&events->base.arena, &events->routes, event))
        return 0;
    if (!events->routes.at[event].as_counter) {
        uint32_t counted = unified(events, (uint32_t)event);
        struct pc_event_type type = profile->events.at[counted];
        const char *name =
            pc_arena_printf(&events->base.arena, "%s_counter", pc_profile_cstr(profile, type.name));
        type.name = pc_profile_string(profile, pc_bytes_str(name));
        type.counted = type.auxiliary = true;
        events->routes.at[event].as_counter = pc_profile_event(profile, &type);
    }
    return events->routes.at[event].as_counter;
}

/** A counter's increase is no sample. With a count of 0, the report does not count it. */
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
    if (sample->event < events->routes.count && events->routes.at[sample->event].is_untouched) {
        events->base.next->sample(events->base.next, sample, payload);
        return;
    }
    events->last_dropped = pass_on(events, *sample, payload);
    events->dropped += events->last_dropped;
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
        pc_report_finding(base->job->report, PC_FINDING_UNUSED_OPTION, "", "record with --add-counter",
                          "--show-event-counters found no counters");

    struct pc_buffer option = {.arena = &base->arena};
    for (size_t i = 0; options->events && options->events[i]; i++)
        if (!events->matched[i])
            pc_buffer_printf(&option, "%s%s", option.size ? "," : "--event ", options->events[i]);
    if (option.size)
        pc_filter_statistics_warn(&events->names, base->job, &base->arena, pc_buffer_cstr(&option), "events",
                                  "");
}

bool pc_events_requested(const struct pc_options *options) {
    return options->show_event_counters || options->unify_events || pc_listed(options->events);
}

struct pc_transform *pc_events_create(struct pc_job *job) {
    struct events *events = pc_transform_create(job, sizeof *events);
    if (!events)
        return NULL;
    events->unifies = job->merging || job->options->unify_events;
    pc_hybrid_init(&events->hybrid, job, &events->base.arena);
    events->matched = pc_arena_array(&events->base.arena, pc_list_length(job->options->events), sizeof(bool));
    events->name.arena = events->wanted.arena = &events->base.arena;
    events->base.stage =
        (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    events->base.report = report;
    return &events->base;
}
