// Groups the timeline as viewers with a time axis show it.
//
// A lane is one thread, whatever names it had, or on request one CPU. A track is the samples of one event in
// one lane. A recording of two threads and two events thus has two lanes and up to four tracks.
#pragma once

#include "core/model/profile.h"

/** A thread under all its names, or a CPU. */
struct pc_lane {
    uint32_t thread;    // As of its last sample.
    int32_t cpu;        // With `by_cpu`.
    uint32_t recording; // Counts from 0; only a merge has several.
};

struct pc_track {
    uint32_t lane, event;
    bool main;         // Of the event that carries the profile.
    double weight;     // The sum of its periods.
    bool has_sums;     // A sample's count is not 1.
    bool is_timed;     // A sample has a time.
    uint32_t *samples; // Rows of the timeline, in time order.
    size_t count;
};

struct pc_tracks {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    bool by_cpu;

    PC_VEC(struct pc_lane) lanes; // Row 0 is "none".
    PC_VEC(struct pc_track) rows; // The main event's first, and within an event the heaviest.
    pc_u64_vec start_ns;          // Of each recording's first sample.
    struct pc_map lane_ids, recording_ids;
};

/** Builds the lanes and tracks of the profile's timeline. Returns pc_ok(). */
bool pc_tracks_init(struct pc_tracks *tracks, const struct pc_profile *profile, struct pc_arena *arena,
                    bool by_cpu);
/** The lane of a sample or switch; 0 if that thread or CPU has no samples. */
uint32_t pc_tracks_lane(const struct pc_tracks *tracks, uint32_t thread, int32_t cpu);
/** The time since the start of the lane's own recording, as the clocks of a merge have nothing in common. */
uint64_t pc_tracks_elapsed_ns(const struct pc_tracks *tracks, uint32_t lane, uint64_t time_ns);

/** Sample `i` of a track. They lie far apart in the timeline, so this starts to load a later one. */
static inline const struct pc_sample *pc_track_sample(const struct pc_profile *profile,
                                                      const struct pc_track *track, size_t i) {
    enum { PREFETCH_DISTANCE = 24 };
    __builtin_prefetch(
        &profile->timeline.at[track->samples[PC_MIN(i + PREFETCH_DISTANCE, track->count - 1)]].count);
    return &profile->timeline.at[track->samples[i]];
}
