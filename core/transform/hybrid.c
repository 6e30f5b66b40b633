#include "core/transform/hybrid.h"

#include "core/transform/event_names.h"
#include "core/transform/lists.h"

void pc_hybrid_init(struct pc_hybrid *hybrid, struct pc_job *job, struct pc_arena *arena) {
    *hybrid = (struct pc_hybrid){.job = job, .arena = arena, .name = {.arena = arena}};
}

static bool is_asked_for(const struct pc_options *options, struct pc_bytes name) {
    for (const char *const *wanted = options->events; pc_listed(wanted); wanted++)
        if (pc_bytes_is(name, *wanted))
            return true;
    return false;
}

/** Events of one name differ in their unit, or in whether their samples are counted. */
static uint64_t key_of(const struct pc_event_type *type, uint32_t name) {
    return (uint64_t)name << 32 | type->unit << 1 | type->counted;
}

/** For an event that is no half. If halves were given its name before it turned up, it joins them, since
 *  events of one name are one. */
static uint32_t place_whole(struct pc_hybrid *hybrid, uint32_t event) {
    const struct pc_event_type *types = hybrid->job->profile->events.at;
    const uint64_t key = key_of(&types[event], types[event].name);
    const uint32_t first = pc_map_get(&hybrid->first_of, key, 0);
    pc_map_put(hybrid->arena, &hybrid->named, key, 0, event);
    return first && types[first].name == types[event].name ? first : event;
}

static uint32_t place(struct pc_hybrid *hybrid, uint32_t event) {
    struct pc_profile *profile = hybrid->job->profile;
    struct pc_event_type *type = &profile->events.at[event];
    const struct pc_bytes recorded = pc_profile_text(profile, type->name);
    hybrid->name.size = 0;
    const struct pc_bytes pmu_name = pc_event_name_on_all_cores(recorded, &hybrid->name);
    if (!pmu_name.size || is_asked_for(hybrid->job->options, recorded))
        return place_whole(hybrid, event);

    const uint32_t name = pc_profile_own_string(profile, pc_buffer_view(&hybrid->name));
    const uint32_t pmu = pc_profile_string(profile, pmu_name);
    const uint64_t key = key_of(type, name);
    // A second event that counts the same thing on the same cores would double the sum.
    if (pc_map_get(&hybrid->first_of, key, pmu) || pc_map_get(&hybrid->named, key, 0))
        return event;
    pc_map_put(hybrid->arena, &hybrid->first_of, key, pmu, event);
    const uint32_t first = pc_map_get(&hybrid->first_of, key, 0);
    if (!first) {
        pc_map_put(hybrid->arena, &hybrid->first_of, key, 0, event);
        return event;
    }
    profile->events.at[first].name = name;
    type->is_column = false;
    return first;
}

uint32_t pc_hybrid_event(struct pc_hybrid *hybrid, uint32_t event) {
    // A recording lists its events before its samples, so the result does not depend on which half has any.
    while (hybrid->shown_as.count < hybrid->job->profile->events.count) {
        const uint32_t shown_as = place(hybrid, (uint32_t)hybrid->shown_as.count);
        if (!PC_VEC_PUSH(hybrid->arena, &hybrid->shown_as, shown_as))
            return event;
    }
    return hybrid->shown_as.at[event];
}

bool pc_hybrid_is_joined(const struct pc_hybrid *hybrid, uint32_t event) {
    const struct pc_event_type *type = &hybrid->job->profile->events.at[event];
    return event && pc_map_get(&hybrid->first_of, key_of(type, type->name), 0) == event;
}
