#include "core/aggregate/main_event.h"

#include "core/base/text.h"
#include "core/model/names.h"
#include "core/transform/event_names.h"

static struct pc_bytes name_of(const struct pc_profile *profile, uint32_t event) {
    return pc_profile_text(profile, profile->events.at[event].name);
}

bool pc_event_includes_waits(const struct pc_profile *profile, uint32_t event) {
    return pc_bytes_is(name_of(profile, event), PC_WALL_CLOCK) ||
           pc_event_name_is_wait(name_of(profile, event));
}

/** Whether the event counts things that happen, and does not measure running. Text has only the name to go
 *  by: a tracepoint is "system:event", where an event with modifiers is "cycles:u". */
static bool is_occurrence(const struct pc_profile *profile, uint32_t event, struct pc_bytes common_name) {
    const struct pc_counter *counter = &profile->events.at[event].counter;
    if (pc_event_is_switch_out(profile, event))
        return true;
    if (pc_event_in_nanoseconds(profile, event))
        return false;
    if (counter->known)
        return counter->type == PC_ATTR_TRACEPOINT || counter->type == PC_ATTR_SOFTWARE;
    struct pc_bytes name = pc_text_split(&common_name, ':');
    return pc_text_contains(common_name, "_") || pc_bytes_ends(name, "-faults") ||
           pc_bytes_is(name, "context-switches") || pc_bytes_is(name, "cpu-migrations");
}

static bool measures_time(const struct pc_profile *profile, uint32_t event, struct pc_bytes common_name) {
    const struct pc_counter *counter = &profile->events.at[event].counter;
    return (counter->known && counter->type == PC_ATTR_HARDWARE && (uint32_t)counter->config == 0) ||
           pc_bytes_is(pc_text_split(&common_name, ':'), "cpu-cycles") ||
           pc_event_unit(profile, event).dimension == PC_UNIT_TIME;
}

static unsigned rank_of(const struct pc_profile *profile, uint32_t event, struct pc_event_usage usage,
                        struct pc_bytes common_name) {
    // Where only some inputs have waits, wall-clock would show those alone, so the CPU's event comes first.
    bool has_waits = pc_event_includes_waits(profile, event);
    bool is_partial = has_waits && !usage.is_in_all_inputs;
    const bool merits[] = {
        // The weightiest first.
        usage.has_samples,
        !profile->events.at[event].auxiliary,
        event == profile->main_event && !is_partial,
        pc_bytes_is(name_of(profile, event), PC_WALL_CLOCK) && !is_partial,
        !is_occurrence(profile, event, common_name),
        !has_waits,
        measures_time(profile, event, common_name),
    };
    unsigned rank = 0;
    for (size_t i = 0; i < PC_COUNT(merits); i++)
        rank = rank << 1 | merits[i];
    return rank;
}

uint32_t pc_choose_main_event(const struct pc_profile *profile, const struct pc_event_usage *usage,
                              struct pc_arena *scratch) {
    struct pc_buffer name = {.arena = scratch}, best_name = {.arena = scratch};
    uint32_t best = 0;
    unsigned best_rank = 0;
    for (uint32_t event = 1; event < profile->events.count; event++) {
        name.size = 0;
        pc_common_event_name(name_of(profile, event), &name);
        unsigned rank = rank_of(profile, event, usage[event], pc_buffer_view(&name));
        // Among equals the first wins, but of a hybrid CPU's two halves the busier.
        bool is_busier_half = rank == best_rank && usage[event].samples > usage[best].samples &&
                              pc_bytes_equal(pc_buffer_view(&name), pc_buffer_view(&best_name));
        if (!best || rank > best_rank || is_busier_half) {
            best = event;
            best_rank = rank;
            best_name.size = 0;
            pc_buffer_bytes(&best_name, pc_buffer_view(&name));
        }
    }
    return best;
}
