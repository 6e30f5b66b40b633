// speedscope's own JSON (https://www.speedscope.app/file-format-schema.json).
//
// speedscope shows one profile at a time and has no timestamps. So each track becomes a "sampled" profile
// with its samples in time order, and all share one list of frames, which is written last.
#include "core/io/json.h"
#include "core/view/display.h"
#include "core/view/tracks.h"
#include "core/view/viewer.h"
#include "formats/json_profile/own_track.h"
#include "formats/speedscope/speedscope.h"

enum { VIEWER_LIMIT_MB = 150 };

/** Neighbouring samples of one stack. Each row of the file lists its whole stack, so they become one. */
struct run {
    uint32_t stack;
    int64_t count, period;
};

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    struct pc_json json;
    struct pc_display display; // Its row n is frame n - 1.
    pc_u32_vec rows;           // Of the current stack.
    PC_VEC(struct run) runs;   // Of the current profile.
    struct pc_buffer name;
};

/** A unit that speedscope knows, and how many of it one of the event's is. */
struct unit {
    const char *name;
    uint64_t factor;
};

static struct unit unit_of(const struct pc_profile *profile, uint32_t event) {
    static const char *const times[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    struct pc_unit unit = pc_event_unit(profile, event);
    if (unit.dimension != PC_UNIT_TIME)
        return (struct unit){.name = unit.base ? unit.base : "none", .factor = unit.scale};
    size_t step = 0;
    for (; step + 1 < PC_COUNT(times) && unit.scale >= 1000; step++)
        unit.scale /= 1000;
    return (struct unit){.name = times[step], .factor = unit.scale};
}

static void write_stack(struct writer *w, uint32_t stack) {
    pc_display_stack(&w->display, stack, &w->rows);
    if (!stack)
        pc_display_add_frame(&w->display, pc_viewer_no_stack_frame(w->job), &w->rows);
    pc_json_open(&w->json, NULL, '[');
    for (size_t i = 0; i < w->rows.count; i++)
        pc_json_uint(&w->json, NULL, w->rows.at[i] - 1);
    pc_json_close(&w->json, ']');
}

static void find_runs(struct writer *w, const struct pc_track *track) {
    w->runs.count = 0;
    for (size_t i = 0; i < track->count && pc_ok(w->job->ctx); i++) {
        const struct pc_sample *sample = pc_track_sample(w->profile, track, i);
        struct run *last = w->runs.count ? &w->runs.at[w->runs.count - 1] : NULL;
        if (last && last->stack == sample->stack && sample->period <= INT64_MAX - last->period &&
            sample->count <= INT64_MAX - last->count) {
            last->count += sample->count;
            last->period += sample->period;
        } else {
            PC_VEC_PUSH(
                &w->arena, &w->runs,
                (struct run){.stack = sample->stack, .count = sample->count, .period = sample->period});
        }
    }
}

static void write_own_track(struct writer *w, uint32_t event, uint32_t thread) {
    pc_own_track_begin(&w->json, w->profile, event, thread, false);
    if (w->profile->events.at[event].counted) {
        pc_json_open(&w->json, "counts", '[');
        for (size_t i = 0; i < w->runs.count && pc_sink_step(w->sink); i++)
            pc_json_int(&w->json, NULL, w->runs.at[i].count);
        pc_json_close(&w->json, ']');
    }
    pc_json_close(&w->json, '}');
}

static void write_samples(struct writer *w) {
    pc_json_open(&w->json, "samples", '[');
    for (size_t i = 0; i < w->runs.count && pc_sink_step(w->sink); i++)
        write_stack(w, w->runs.at[i].stack);
    pc_json_close(&w->json, ']');
}

static void write_weights(struct writer *w, struct unit unit) {
    uint64_t total = 0;
    pc_json_open(&w->json, "weights", '[');
    for (size_t i = 0; i < w->runs.count && pc_sink_step(w->sink); i++) {
        const int64_t weight = pc_own_scaled(w->job, w->runs.at[i].period, unit.factor);
        pc_json_int(&w->json, NULL, weight);
        total = pc_saturating_add(total, (uint64_t)weight);
    }
    pc_json_close(&w->json, ']');
    pc_json_uint(&w->json, "startValue", 0);
    pc_json_uint(&w->json, "endValue", total);
}

static void write_profile(struct writer *w, const struct pc_track *track, uint32_t thread) {
    w->name.size = 0;
    pc_viewer_thread_label(w->profile, thread, &w->name);
    if (track->event) {
        pc_buffer_str(&w->name, ", ");
        pc_buffer_bytes(&w->name, pc_profile_text(w->profile, w->profile->events.at[track->event].name));
    }
    pc_json_open(&w->json, NULL, '{');
    pc_json_string(&w->json, "type", "sampled");
    pc_json_bytes(&w->json, "name", pc_buffer_view(&w->name));
    const struct unit unit = unit_of(w->profile, track->event);
    pc_json_string(&w->json, "unit", unit.name);
    find_runs(w, track);
    if (track->count)
        write_own_track(w, track->event, thread);
    write_samples(w);
    write_weights(w, unit);
    pc_json_close(&w->json, '}');
}

static void write_profiles(struct writer *w, const struct pc_tracks *tracks) {
    pc_json_open(&w->json, "profiles", '[');
    for (size_t i = 0; i < tracks->rows.count; i++)
        write_profile(w, &tracks->rows.at[i], tracks->lanes.at[tracks->rows.at[i].lane].thread);
    if (tracks->rows.count == 0) // The viewer needs one.
        write_profile(w, &(struct pc_track){0}, 0);
    pc_json_close(&w->json, ']');
}

/** A frame has no field for its module; `file` shows in the details and groups the colours. */
static void write_frames(struct writer *w) {
    pc_json_open(&w->json, "shared", '{');
    pc_json_open(&w->json, "frames", '[');
    for (size_t i = 1; i < w->display.rows.count && pc_sink_step(w->sink); i++) {
        const struct pc_identity *shown = &w->display.rows.at[i];
        uint32_t path = w->profile->modules.at[shown->module].path;
        uint32_t file = path ? path : shown->file;
        pc_json_open(&w->json, NULL, '{');
        pc_json_bytes(&w->json, "name", pc_profile_text(w->profile, shown->label));
        if (file)
            pc_json_bytes(&w->json, "file", pc_profile_text(w->profile, file));
        pc_json_close(&w->json, '}');
    }
    pc_json_close(&w->json, ']');
    pc_json_close(&w->json, '}');
}

void pc_speedscope_write(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .sink = sink};
    w.json.out = &sink->out;
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    w.name.arena = &w.arena;

    pc_viewer_drop_negative(job, "speedscope");
    struct pc_tracks tracks;
    if (pc_tracks_init(&tracks, job->profile, &w.arena, false)) {
        pc_json_open(&w.json, NULL, '{');
        pc_json_string(&w.json, "$schema", PC_SPEEDSCOPE_SCHEMA);
        pc_json_string(&w.json, "exporter", "perfconv");
        pc_json_bytes(&w.json, "name", pc_viewer_title(w.profile, &w.arena));
        pc_json_uint(&w.json, "activeProfileIndex", 0);
        write_profiles(&w, &tracks);
        write_frames(&w);
        pc_json_close(&w.json, '}');
        pc_json_end_line(&w.json);
        pc_viewer_check_size(job, sink, "speedscope", VIEWER_LIMIT_MB, "--to flamegraph");
    }
    pc_arena_release(&w.arena);
}
