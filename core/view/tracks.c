#include "core/view/tracks.h"

#include <stdlib.h>

static uint64_t lane_key(const struct pc_tracks *tracks, const struct pc_thread *thread, int32_t cpu) {
    if (tracks->by_cpu)
        return (uint32_t)cpu;
    // Without a tid, only the name tells threads apart.
    uint32_t low = thread->tid == PC_NO_ID ? ~thread->name : (uint32_t)thread->tid;
    return (uint64_t)(uint32_t)thread->pid << 32 | low;
}

uint32_t pc_tracks_lane(const struct pc_tracks *tracks, uint32_t thread, int32_t cpu) {
    const struct pc_thread *row = &tracks->profile->threads.at[thread];
    return pc_map_get(&tracks->lane_ids, lane_key(tracks, row, cpu), row->recording);
}

uint64_t pc_tracks_elapsed_ns(const struct pc_tracks *tracks, uint32_t lane, uint64_t time_ns) {
    uint64_t start_ns = tracks->start_ns.at[tracks->lanes.at[lane].recording];
    return time_ns > start_ns ? time_ns - start_ns : 0;
}

static uint32_t add_lane(struct pc_tracks *tracks, const struct pc_sample *sample) {
    const struct pc_thread *thread = &tracks->profile->threads.at[sample->thread];
    uint32_t recording = pc_map_get(&tracks->recording_ids, thread->recording, 0);
    if (!recording) {
        if (!PC_VEC_PUSH(tracks->arena, &tracks->start_ns, 0))
            return 0;
        recording = (uint32_t)tracks->start_ns.count;
        pc_map_put(tracks->arena, &tracks->recording_ids, thread->recording, 0, recording);
    }
    if (!PC_VEC_PUSH(tracks->arena, &tracks->lanes,
                     (struct pc_lane){.cpu = sample->cpu, .recording = recording - 1}))
        return 0;
    uint32_t lane = (uint32_t)tracks->lanes.count - 1;
    pc_map_put(tracks->arena, &tracks->lane_ids, lane_key(tracks, thread, sample->cpu), thread->recording,
               lane);
    return lane;
}

/** Its row plus one, or 0 on failure. */
static uint32_t find_track(struct pc_tracks *tracks, struct pc_map *track_ids,
                           const struct pc_sample *sample) {
    uint32_t lane = pc_tracks_lane(tracks, sample->thread, sample->cpu);
    if (!lane && !(lane = add_lane(tracks, sample)))
        return 0;
    uint32_t id = pc_map_get(track_ids, lane, sample->event);
    if (!id) {
        bool main = sample->event == tracks->profile->main_event;
        struct pc_track track = {.lane = lane, .event = sample->event, .main = main};
        if (!PC_VEC_PUSH(tracks->arena, &tracks->rows, track))
            return 0;
        id = (uint32_t)tracks->rows.count;
        pc_map_put(tracks->arena, track_ids, lane, sample->event, id);
    }
    return id;
}

static void count_sample(struct pc_tracks *tracks, struct pc_track *track, const struct pc_sample *sample) {
    struct pc_lane *lane = &tracks->lanes.at[track->lane];
    lane->thread = sample->thread;
    if (!tracks->start_ns.at[lane->recording])
        tracks->start_ns.at[lane->recording] = sample->time_ns;
    track->count++;
    track->weight += (double)sample->period;
    track->has_sums |= sample->count != 1;
    track->is_timed |= sample->time_ns != 0;
}

static int compare_tracks(const void *left, const void *right) {
    const struct pc_track *a = left, *b = right;
    if (a->main != b->main)
        return a->main ? -1 : 1;
    if (a->event != b->event)
        return a->event < b->event ? -1 : 1;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->lane > b->lane) - (a->lane < b->lane);
}

bool pc_tracks_init(struct pc_tracks *tracks, const struct pc_profile *profile, struct pc_arena *arena,
                    bool by_cpu) {
    *tracks = (struct pc_tracks){.profile = profile, .arena = arena, .by_cpu = by_cpu};
    size_t count = tracks->profile->timeline.count;
    uint32_t *track_of = pc_arena_resize(tracks->arena, NULL, count + 1, sizeof *track_of);
    uint32_t *samples = pc_arena_array(tracks->arena, count, sizeof *samples);
    uint32_t *last_tracks = pc_arena_array(arena, profile->threads.count, sizeof *last_tracks); // By thread.
    if (!track_of || !samples || !last_tracks || !PC_VEC_RESIZE(tracks->arena, &tracks->lanes, 1))
        return false;
    struct pc_map track_ids = {0};
    for (size_t i = 0; i < count; i++) {
        const struct pc_sample *sample = &profile->timeline.at[i];
        uint32_t *id = &last_tracks[sample->thread];
        if (!*id || by_cpu || tracks->rows.at[*id - 1].event != sample->event)
            *id = find_track(tracks, &track_ids, sample);
        if (!(track_of[i] = *id))
            return false;
        count_sample(tracks, &tracks->rows.at[*id - 1], sample);
    }

    for (size_t i = 0; i < tracks->rows.count; i++) {
        tracks->rows.at[i].samples = samples;
        samples += tracks->rows.at[i].count;
        tracks->rows.at[i].count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct pc_track *track = &tracks->rows.at[track_of[i] - 1];
        track->samples[track->count++] = (uint32_t)i;
    }
    pc_arena_free(tracks->arena, track_of);
    if (tracks->rows.count)
        qsort(tracks->rows.at, tracks->rows.count, sizeof *tracks->rows.at, compare_tracks);
    return pc_poll(tracks->arena->ctx);
}
