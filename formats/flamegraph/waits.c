#include "formats/flamegraph/waits.h"

#include "core/aggregate/main_event.h"

static bool is_all_waiting(const struct pc_profile *profile, uint32_t event) {
    return pc_event_name_is_wait(pc_profile_text(profile, profile->events.at[event].name)) ||
           (pc_event_is_switch_out(profile, event) && pc_event_in_nanoseconds(profile, event));
}

bool pc_page_waits_init(struct pc_page_waits *waits, const struct pc_profile *profile,
                        struct pc_arena *arena) {
    *waits = (struct pc_page_waits){.profile = profile, .arena = arena};
    waits->is_all_waiting = pc_arena_array(arena, profile->events.count, sizeof *waits->is_all_waiting);
    for (uint32_t id = 1; waits->is_all_waiting && id < profile->events.count; id++) {
        waits->is_all_waiting[id] = is_all_waiting(profile, id);
        const struct pc_event_type *event = &profile->events.at[id];
        if (!event->counted || event->auxiliary || pc_event_is_switch_out(profile, id))
            continue;
        const bool is_first_clock =
            pc_event_in_nanoseconds(profile, id) && !pc_event_in_nanoseconds(profile, waits->running);
        if (pc_bytes_is(pc_profile_text(profile, event->name), PC_WALL_CLOCK))
            waits->wall_clock = id;
        else if (!pc_event_includes_waits(profile, id) && (!waits->running || is_first_clock))
            waits->running = id;
    }
    return pc_ok(arena->ctx);
}

static uint64_t key_of(const struct pc_sample *sample) {
    return (uint64_t)sample->stack << 32 | sample->thread;
}

void pc_page_waits_note(struct pc_page_waits *waits, const struct pc_sample *sample, bool is_base) {
    if (!waits->wall_clock)
        return;
    const uint32_t recording = waits->profile->threads.at[sample->thread].recording;
    if (sample->flags & (PC_SAMPLE_OFF_CPU | PC_SAMPLE_COPY))
        pc_map_put(waits->arena, &waits->with_marks, recording, is_base, 1);
    if (sample->event != waits->running || sample->period < 0 ||
        pc_map_get(&waits->with_marks, recording, is_base))
        return;
    pc_map_put(waits->arena, &waits->with_running, recording, is_base, 1);
    uint32_t id = pc_map_get(&waits->ids, key_of(sample), is_base);
    if (!id && PC_VEC_PUSH(waits->arena, &waits->sums, (struct pc_total){0}))
        pc_map_put(waits->arena, &waits->ids, key_of(sample), is_base, id = (uint32_t)waits->sums.count);
    if (id) {
        waits->sums.at[id - 1].count += sample->count;
        waits->sums.at[id - 1].period += sample->period;
    }
}

struct pc_total pc_page_waits_take(struct pc_page_waits *waits, const struct pc_sample *sample,
                                   bool is_base) {
    const struct pc_profile *profile = waits->profile;
    const struct pc_total all = {.count = sample->count, .period = sample->period}, nothing = {0};
    if (sample->flags & PC_SAMPLE_OFF_CPU || waits->is_all_waiting[sample->event])
        return all;
    const uint32_t recording = profile->threads.at[sample->thread].recording;
    if (sample->event != waits->wall_clock || sample->period < 0 ||
        pc_map_get(&waits->with_marks, recording, is_base) ||
        !pc_map_get(&waits->with_running, recording, is_base))
        return nothing;
    const uint32_t id = pc_map_get(&waits->ids, key_of(sample), is_base);
    struct pc_total *running = id ? &waits->sums.at[id - 1] : NULL;
    if (!running || running->count <= 0 || sample->count <= 0)
        return running && running->count > 0 ? nothing : all;
    // Cycles say how many of the samples ran, but not for how long, so each then gets an equal part.
    const int64_t count = PC_MIN(running->count, sample->count);
    const int64_t period = count == sample->count ? sample->period
                           : pc_event_in_nanoseconds(profile, waits->running)
                               ? PC_MIN(running->period, sample->period)
                               : sample->period / sample->count * count;
    running->count -= count;
    running->period -= PC_MIN(period, running->period);
    return (struct pc_total){.count = sample->count - count, .period = sample->period - period};
}
