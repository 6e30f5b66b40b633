// speedscope's own JSON (https://www.speedscope.app/file-format-schema.json).
//
// speedscope shows one profile at a time and has no timestamps. So each track becomes a "sampled" profile
// with its samples in time order, and all share one list of frames, which is written last.
#include "core/io/json.h"
#include "core/model/format.h"
#include "core/view/display.h"
#include "core/view/tracks.h"
#include "core/view/viewer.h"

enum { VIEWER_LIMIT_MB = 150 };

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    struct pc_json json;
    struct pc_display display; // Its row n is frame n - 1.
    pc_u32_vec rows;           // Of the current stack.
    pc_u64_vec weights;        // Of the current profile.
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

static void write_weight(struct writer *w, const char *key, uint64_t weight, struct unit unit) {
    if (unit.factor == 1)
        pc_json_uint(&w->json, key, weight);
    else
        pc_json_fixed(&w->json, key, pc_viewer_convert(w->job, (int64_t)weight, (double)unit.factor), 0);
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

/** Each sample lists its whole stack, so equal neighbours become one. */
static void write_samples(struct writer *w, const struct pc_track *track) {
    w->weights.count = 0;
    uint32_t stack = 0;
    pc_json_open(&w->json, "samples", '[');
    for (size_t i = 0; i < track->count && pc_sink_step(w->sink); i++) {
        const struct pc_sample *sample = &w->profile->timeline.at[track->samples[i]];
        if (i == 0 || sample->stack != stack) {
            if (!PC_VEC_PUSH(&w->arena, &w->weights, 0))
                break;
            stack = sample->stack;
            write_stack(w, stack);
        }
        w->weights.at[w->weights.count - 1] += (uint64_t)sample->period;
    }
    pc_json_close(&w->json, ']');
}

static void write_weights(struct writer *w, struct unit unit) {
    uint64_t total = 0;
    pc_json_open(&w->json, "weights", '[');
    for (size_t i = 0; i < w->weights.count && pc_sink_step(w->sink); i++) {
        write_weight(w, NULL, w->weights.at[i], unit);
        total += w->weights.at[i];
    }
    pc_json_close(&w->json, ']');
    pc_json_uint(&w->json, "startValue", 0);
    write_weight(w, "endValue", total, unit);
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
    write_samples(w, track);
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

static void write_speedscope(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .sink = sink};
    w.json.out = &sink->out;
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    w.name.arena = &w.arena;

    pc_viewer_drop_negative(job, "speedscope");
    struct pc_tracks tracks;
    if (pc_tracks_init(&tracks, job->profile, &w.arena, false)) {
        pc_json_open(&w.json, NULL, '{');
        pc_json_string(&w.json, "$schema", "https://www.speedscope.app/file-format-schema.json");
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

const struct pc_format pc_format_speedscope = {
    .info = {.name = "speedscope",
             .summary = "speedscope's JSON, for www.speedscope.app",
             .extensions = (const char *const[]){".speedscope.json", ".json", NULL},
             .writable = true},
    .write = write_speedscope,
    .needs.single_samples = true,
};
