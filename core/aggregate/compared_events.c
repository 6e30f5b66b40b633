#include "core/aggregate/compared_events.h"

#include "core/aggregate/main_event.h"
#include "core/transform/event_names.h"

struct chooser {
    struct pc_job *job;
    const struct pc_profile *profile;
    const struct pc_event_sums *sums;
    struct pc_arena *arena;
    struct pc_map by_name[PC_SIDES]; // The events that a side has, by name and unit.
};

static const char *name_of(const struct chooser *c, uint32_t event) {
    return pc_profile_cstr(c->profile, c->profile->events.at[event].name);
}

/** The side's event of that name and unit, or 0. It is another row if only one side counts its samples. */
static uint32_t like_event(const struct chooser *c, uint32_t event, int side) {
    const struct pc_event_type *type = &c->profile->events.at[event];
    return c->sums[event].of[side] > 0 ? event : pc_map_get(&c->by_name[side], type->name, type->unit);
}

static bool is_shared(const struct chooser *c, uint32_t event) {
    return c->sums[event].of[PC_BASE] > 0 && like_event(c, event, PC_CHANGED);
}

/** The best of the side's events, or of those that both sides have; or 0. One with waits comes last unless
 *  both have it, so that time on the CPU is not compared with waiting. */
static uint32_t best_event(const struct chooser *c, int side, bool only_shared) {
    struct pc_event_usage *usage = pc_arena_array(c->arena, c->profile->events.count, sizeof *usage);
    if (!usage)
        return 0;
    for (uint32_t event = 1; event < c->profile->events.count; event++)
        usage[event] = (struct pc_event_usage){.has_samples = only_shared ? is_shared(c, event)
                                                                          : c->sums[event].of[side] > 0,
                                               .is_in_all_inputs = is_shared(c, event)};
    uint32_t best = pc_choose_main_event(c->profile, usage, c->arena);
    return usage[best].has_samples ? best : 0;
}

static void fail_for_missing(const struct chooser *c, const char *event, int side) {
    pc_fail(c->job->ctx, PC_E_UNSUPPORTED,
            "the gate cannot judge: the %s input has no samples of %s, but of %s; record both alike, or name "
            "an event that both have with --event",
            pc_side_name(side), event, name_of(c, best_event(c, side, false)));
}

/** Whether any of the compared events goes by that name, in any spelling. */
static bool is_compared(const struct chooser *c, const pc_event_pair_vec *pairs, const char *name) {
    struct pc_buffer common = {.arena = c->arena};
    pc_common_event_name(pc_bytes_str(name), &common);
    for (size_t i = 0; i < pairs->count; i++) {
        const char *compared = name_of(c, pairs->at[i].of[PC_BASE]);
        if (strcmp(compared, name) == 0 || pc_bytes_is(pc_buffer_view(&common), compared))
            return true;
    }
    return false;
}

static void add_like(const struct chooser *c, uint32_t event, pc_event_pair_vec *out) {
    struct pc_event_pair pair = {.of = {[PC_BASE] = event, [PC_CHANGED] = like_event(c, event, PC_CHANGED)},
                                 .is_like = true};
    PC_VEC_PUSH(c->arena, out, pair);
}

/** The events that were not asked for have been filtered out, so all that are left are compared. */
static void choose_named(const struct chooser *c, pc_event_pair_vec *out) {
    const struct pc_options *options = c->job->options;
    for (uint32_t event = 1; event < c->profile->events.count; event++) {
        if (is_shared(c, event))
            add_like(c, event, out);
        for (int side = 0; options->has_fail_above && side < PC_SIDES; side++)
            if (c->sums[event].of[!side] > 0 && !like_event(c, event, side))
                fail_for_missing(c, name_of(c, event), side);
    }
    size_t named = 0;
    while (options->events[named])
        named++;
    for (size_t i = 0; options->has_fail_above && out->count < named && i < named; i++)
        if (!is_compared(c, out, options->events[i]))
            fail_for_missing(c, options->events[i], PC_BASE);
}

static void choose_main(const struct chooser *c, bool warns, pc_event_pair_vec *out) {
    uint32_t main = c->profile->main_event;
    if (c->sums[main].of[PC_BASE] <= 0)
        main = best_event(c, PC_BASE, false);
    uint32_t event = is_shared(c, main) ? main : best_event(c, PC_BASE, true);
    if (event != main && c->job->options->has_fail_above)
        fail_for_missing(c, name_of(c, main), PC_CHANGED);
    else if (event && event != main && warns)
        pc_report_note(c->job->report, PC_NOTE_WARNING, "other-event-compared", 0,
                       "the new input has no samples of %s, the base's main event, so %s is compared",
                       name_of(c, main), name_of(c, event));
    if (event)
        add_like(c, event, out);
}

static void add_other_shared(const struct chooser *c, pc_event_pair_vec *out) {
    const uint32_t main = out->at[0].of[PC_BASE];
    for (uint32_t event = 1; event < c->profile->events.count; event++)
        if (event != main && is_shared(c, event))
            add_like(c, event, out);
}

void pc_choose_compared_events(struct pc_job *job, const struct pc_event_sums *sums, bool every,
                               struct pc_arena *arena, pc_event_pair_vec *out) {
    struct chooser c = {.job = job, .profile = job->profile, .sums = sums, .arena = arena};
    for (uint32_t event = 1; event < c.profile->events.count; event++)
        for (int side = 0; side < PC_SIDES; side++)
            if (sums[event].of[side] > 0)
                pc_map_put(arena, &c.by_name[side], c.profile->events.at[event].name,
                           c.profile->events.at[event].unit, event);

    const bool names_events = job->options->events && job->options->events[0];
    const struct pc_event_pair own = {
        .of = {[PC_BASE] = best_event(&c, PC_BASE, false), [PC_CHANGED] = best_event(&c, PC_CHANGED, false)}};
    if (!own.of[PC_BASE] || !own.of[PC_CHANGED]) {
        const char *other = name_of(&c, own.of[PC_BASE] | own.of[PC_CHANGED]);
        const char *side = pc_side_name(own.of[PC_BASE] ? PC_CHANGED : PC_BASE);
        if (!*other && names_events)
            pc_fail(job->ctx, PC_E_UNSUPPORTED,
                    "neither input has samples to compare for --event %s; `perfconv info` lists their events",
                    job->options->events[0]);
        else
            pc_fail(job->ctx, PC_E_UNSUPPORTED, "the %s input has no samples to compare%s%s%s", side,
                    *other ? " with " : "", other,
                    !*other && job->report->samples.read ? "; a filter may have left out all" : "");
        return;
    }
    if (names_events)
        choose_named(&c, out);
    else
        choose_main(&c, !every, out);
    if (every && !names_events && out->count)
        add_other_shared(&c, out);
    if (out->count || !pc_ok(job->ctx))
        return;
    if (!every)
        pc_report_note(job->report, PC_NOTE_WARNING, "no-common-event", 0,
                       "the inputs have no event in common, so shares of %s are compared with shares of %s",
                       name_of(&c, own.of[PC_BASE]), name_of(&c, own.of[PC_CHANGED]));
    PC_VEC_PUSH(arena, out, own);
}
