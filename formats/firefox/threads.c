#include "formats/firefox/threads.h"

#include "formats/firefox/columns.h"
#include "formats/firefox/markers.h"
#include "formats/json_profile/own_track.h"

#include <inttypes.h>

enum { MAX_MADE_UP_INTERVALS = 1000000 };
enum { ID_STEP = 10000000, FIRST_MADE_UP_ID = 200 * ID_STEP }; // Linux's ids are below one step.

/** Hands out pids or tids, such that things which had the same one in the input no longer have. */
struct ids {
    struct pc_map given;  // By the input's id and its owner: the id plus 1.
    struct pc_map owners; // By the input's id: how many it has had.
};

/** Samples without a time are laid end to end. */
static void write_times(struct pc_firefox *w, const struct pc_track *track) {
    uint64_t next_ns = 0;
    PC_FIREFOX_COLUMN (w, "time", i, track->count) {
        const struct pc_sample *sample = pc_track_sample(w->profile, track, i);
        const uint64_t time_ns = pc_tracks_elapsed_ns(&w->tracks, track->lane, sample->time_ns);
        next_ns = PC_MAX(next_ns, time_ns);
        pc_firefox_milliseconds(w, NULL, next_ns);
        if (!sample->time_ns) {
            const int64_t size = w->profile->events.at[track->event].counted ? sample->count : sample->period;
            const uint64_t intervals = (uint64_t)PC_MAX(1, PC_MIN(size, MAX_MADE_UP_INTERVALS));
            next_ns = pc_saturating_add(next_ns, PC_MIN(w->interval_ns, UINT64_MAX / intervals) * intervals);
        }
    }
}

static bool all_weigh_one(const struct pc_firefox *w, const struct pc_track *track) {
    for (size_t i = 0; i < track->count; i++)
        if (pc_track_sample(w->profile, track, i)->period != 1)
            return false;
    return true;
}

/** Exactly, which a double would not be for a long sum of nanoseconds. */
static void write_milliseconds(struct pc_firefox *w, int64_t weight, struct pc_unit unit) {
    if (unit.scale >= PC_NS_PER_MS) {
        pc_json_int(&w->json, NULL, pc_own_scaled(w->job, weight, unit.scale / PC_NS_PER_MS));
        return;
    }
    const uint64_t size = weight < 0 ? 0 - (uint64_t)weight : (uint64_t)weight,
                   per_ms = PC_NS_PER_MS / unit.scale;
    pc_json_key(&w->json, NULL);
    if (weight < 0)
        pc_buffer_char(w->json.out, '-');
    pc_firefox_add_milliseconds(w->json.out, size / per_ms, (uint32_t)(size % per_ms * unit.scale));
}

static void write_weights(struct pc_firefox *w, const struct pc_track *track) {
    const struct pc_unit unit = pc_event_unit(w->profile, track->event);
    if (unit.dimension == PC_UNIT_TIME) {
        pc_json_string(&w->json, "weightType", "tracing-ms");
        PC_FIREFOX_COLUMN (w, "weight", i, track->count)
            write_milliseconds(w, pc_track_sample(w->profile, track, i)->period, unit);
        return;
    }
    pc_json_string(&w->json, "weightType", unit.dimension == PC_UNIT_SIZE ? "bytes" : "samples");
    if (unit.dimension == PC_UNIT_OTHER && all_weigh_one(w, track)) {
        pc_json_string(&w->json, "weight", NULL);
        return;
    }
    PC_FIREFOX_COLUMN (w, "weight", i, track->count)
        pc_json_int(&w->json, NULL,
                    pc_own_scaled(w->job, pc_track_sample(w->profile, track, i)->period, unit.scale));
}

/** A track of a CPU is of no one thread. */
static void write_own_track(struct pc_firefox *w, const struct pc_track *track) {
    if (track->count == 0)
        return;
    pc_own_track_begin(&w->json, w->profile, track->event,
                       w->tracks.by_cpu ? 0 : w->tracks.lanes.at[track->lane].thread, track->is_timed);
    if (track->has_sums && w->profile->events.at[track->event].counted)
        PC_FIREFOX_COLUMN (w, "counts", i, track->count)
            pc_json_int(&w->json, NULL, pc_track_sample(w->profile, track, i)->count);
    pc_json_close(&w->json, '}');
}

static void read_stacks(const struct pc_firefox *w, const void *track, size_t first, size_t count,
                        uint32_t *out) {
    const uint32_t *samples = ((const struct pc_track *)track)->samples + first;
    for (size_t i = 0; i < count; i++)
        out[i] = w->stack_rows[samples[i]];
}

static void write_samples(struct pc_firefox *w, const struct pc_track *track) {
    pc_firefox_begin_table(w, "samples", track->count);
    pc_firefox_index_column(w, "stack", track->count, read_stacks, track);
    write_times(w, track);
    write_weights(w, track);
    pc_json_close(&w->json, '}');
}

/** A track of any event but the main one has the event in its name. */
static void write_name(struct pc_firefox *w, const struct pc_track *track) {
    const struct pc_lane *lane = &w->tracks.lanes.at[track->lane];
    uint32_t name = w->profile->threads.at[lane->thread].name;
    w->text.size = 0;
    if (w->tracks.by_cpu && lane->cpu == PC_NO_ID)
        pc_buffer_str(&w->text, "Unknown CPU");
    else if (w->tracks.by_cpu)
        pc_buffer_printf(&w->text, "CPU %" PRId32, lane->cpu);
    else if (name)
        pc_buffer_bytes(&w->text, pc_profile_text(w->profile, name));
    else
        pc_viewer_thread_label(w->profile, lane->thread, &w->text);
    if (track->count && !track->main) {
        pc_buffer_str(&w->text, " (");
        pc_buffer_bytes(&w->text, pc_profile_text(w->profile, w->profile->events.at[track->event].name));
        pc_buffer_char(&w->text, ')');
    }
    pc_json_bytes(&w->json, "name", pc_buffer_view(&w->text));
}

static uint32_t unique_id(struct pc_firefox *w, struct ids *ids, int32_t input_id, uint32_t owner) {
    const uint32_t id = (uint32_t)PC_MAX(input_id, 0), known = pc_map_get(&ids->given, id, owner);
    if (known)
        return known - 1;
    const uint32_t earlier = pc_map_get(&ids->owners, id, 0);
    const bool fits = !earlier || (id < ID_STEP && earlier < FIRST_MADE_UP_ID / ID_STEP);
    const uint32_t unique = fits ? id + earlier * ID_STEP : FIRST_MADE_UP_ID + ids->given.count;
    pc_map_put(&w->arena, &ids->owners, id, 0, earlier + 1);
    pc_map_put(&w->arena, &ids->given, id, owner, unique + 1);
    return unique;
}

/** Perfetto, which opens this format too, knows a thread by its tid and reads only whole numbers. So all
 *  tracks of a thread have its tid, and the recordings of a merge never share one. */
static void write_ids(struct pc_firefox *w, const struct pc_track *track, struct ids *pids,
                      struct ids *tids) {
    const struct pc_lane *lane = &w->tracks.lanes.at[track->lane];
    struct pc_thread thread = w->profile->threads.at[lane->thread];
    if (w->tracks.by_cpu)
        thread = (struct pc_thread){.pid = PC_NO_ID, .tid = lane->cpu};

    w->text.size = 0;
    pc_buffer_uint(&w->text, unique_id(w, pids, thread.pid, lane->recording));
    pc_json_bytes(&w->json, "pid", pc_buffer_view(&w->text));
    pc_json_uint(&w->json, "tid", unique_id(w, tids, thread.tid, track->lane));

    bool main = thread.pid != PC_NO_ID && thread.pid == thread.tid && track->main;
    pc_json_bool(&w->json, "isMainThread", main);
    uint32_t process = w->tracks.by_cpu ? 0 : pc_viewer_process_name(w->profile, lane->thread);
    if (process)
        pc_json_bytes(&w->json, "processName", pc_profile_text(w->profile, process));
}

static void write_thread(struct pc_firefox *w, const struct pc_track *track, struct ids *pids,
                         struct ids *tids) {
    pc_json_open(&w->json, NULL, '{');
    write_name(w, track);
    write_ids(w, track, pids, tids);
    pc_json_string(&w->json, "processType", "default");
    pc_json_uint(&w->json, "processStartupTime", 0);
    pc_json_string(&w->json, "processShutdownTime", NULL);
    pc_json_uint(&w->json, "registerTime", 0);
    pc_json_string(&w->json, "unregisterTime", NULL);
    pc_firefox_constant_column(w, "pausedRanges", 0, "");
    write_own_track(w, track);
    write_samples(w, track);
    bool first_of_lane = w->lanes[track->lane].tracks_written++ == 0;
    pc_firefox_write_markers(w, first_of_lane ? track->lane : 0);
    pc_json_close(&w->json, '}');
}

void pc_firefox_write_threads(struct pc_firefox *w) {
    struct ids pids = {0}, tids = {0};
    const struct pc_track empty = {0}; // The viewer needs one thread.
    PC_FIREFOX_COLUMN (w, "threads", i, PC_MAX(w->tracks.rows.count, 1))
        write_thread(w, w->tracks.rows.count ? &w->tracks.rows.at[i] : &empty, &pids, &tids);
}
