// The Firefox Profiler's processed format, version 60: the first in which all threads share their tables,
// and one that Perfetto reads too. The viewer upgrades it as it loads.
//
// This file writes the profile's `meta`. The threads come next, and last the tables that they used.
#include "formats/firefox/columns.h"
#include "formats/firefox/markers.h"
#include "formats/firefox/stacks.h"
#include "formats/firefox/tables.h"
#include "formats/firefox/threads.h"

// A browser cannot hold a longer string than about 512 MB, and the viewer needs several times the file.
enum { VIEWER_LIMIT_MB = 400 };
enum { GECKO_VERSION = 32, PROCESSED_VERSION = 60, DEFAULT_INTERVAL_NS = 1000000, VISIBLE_TRACKS = 16 };

/** The usual distance between a track's samples: the mean of those in the most common power of two. */
static uint64_t usual_interval_ns(const struct pc_firefox *w) {
    struct {
        uint64_t count, sum_ns;
    } buckets[64] = {0};
    size_t usual = 0;
    for (size_t t = 0; t < w->tracks.rows.count && w->tracks.rows.at[t].main; t++) {
        const struct pc_track *track = &w->tracks.rows.at[t];
        for (size_t i = 1; i < track->count; i++) {
            uint64_t before = w->profile->timeline.at[track->samples[i - 1]].time_ns;
            uint64_t after = pc_track_sample(w->profile, track, i)->time_ns;
            if (!before || after <= before)
                continue;
            size_t bucket = (size_t)__builtin_clzll(after - before);
            buckets[bucket].sum_ns = pc_saturating_add(buckets[bucket].sum_ns, after - before);
            if (++buckets[bucket].count > buckets[usual].count)
                usual = bucket;
        }
    }
    return buckets[usual].count ? buckets[usual].sum_ns / buckets[usual].count : DEFAULT_INTERVAL_NS;
}

static void write_categories(struct pc_firefox *w) {
    static const struct {
        const char *name, *color;
    } categories[] = {
        [PC_CATEGORY_OTHER] = {.name = "Other", .color = "grey"},
        [PC_CATEGORY_NATIVE] = {.name = "Native", .color = "yellow"},
        [PC_CATEGORY_KERNEL] = {.name = "Kernel", .color = "orange"},
        [PC_CATEGORY_JAVA] = {.name = "Java", .color = "green"},
        [PC_CATEGORY_JIT] = {.name = "JIT", .color = "purple"},
        [PC_CATEGORY_SCRIPT] = {.name = "Script", .color = "magenta"},
        [PC_FIREFOX_OFF_CPU] = {.name = "Off-CPU", .color = "blue"},
    };
    PC_FIREFOX_COLUMN (w, "categories", i, PC_COUNT(categories)) {
        pc_json_open(&w->json, NULL, '{');
        pc_json_string(&w->json, "name", categories[i].name);
        pc_json_string(&w->json, "color", categories[i].color);
        pc_firefox_constant_column(w, "subcategories", 1, "\"Other\"");
        pc_json_close(&w->json, '}');
    }
}

static void write_entry(struct pc_firefox *w, const char *label, const char *value) {
    pc_json_open(&w->json, NULL, '{');
    pc_json_string(&w->json, "label", label);
    pc_json_string(&w->json, "format", "string");
    pc_json_string(&w->json, "value", value);
    pc_json_close(&w->json, '}');
}

/** A section of the information panel. */
static void write_input(struct pc_firefox *w, const struct pc_input_info *input) {
    pc_json_open(&w->json, NULL, '{');
    pc_json_string(&w->json, "label", "Recording");
    pc_json_open(&w->json, "entries", '[');
    write_entry(w, "event", pc_profile_cstr(w->profile, w->profile->events.at[w->profile->main_event].name));
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        if (input->metadata.text[key])
            write_entry(w, pc_metadata_name(key), input->metadata.text[key]);
    pc_json_close(&w->json, ']');
    pc_json_close(&w->json, '}');
}

static void write_machine(struct pc_firefox *w, const struct pc_metadata *metadata) {
    static const char *const keys[PC_META_COUNT] = {
        [PC_META_COMMAND] = "arguments", [PC_META_DEVICE] = "device", [PC_META_KERNEL] = "oscpu",
        [PC_META_ARCH] = "abi",          [PC_META_CPU] = "CPUName",
    };
    for (size_t key = 0; key < PC_META_COUNT; key++)
        if (keys[key] && metadata->text[key])
            pc_json_string(&w->json, keys[key], metadata->text[key]);
    if (metadata->cpu_count)
        pc_json_uint(&w->json, "logicalCPUs", metadata->cpu_count);
}

/** Left to itself the viewer would compare the tracks of unlike events, and might hide the main one's. */
static void write_first_view(struct pc_firefox *w) {
    size_t count = PC_MAX(w->tracks.rows.count, 1);
    PC_FIREFOX_COLUMN (w, "initialVisibleThreads", i,
                       w->tracks.by_cpu ? count : PC_MIN(count, VISIBLE_TRACKS))
        pc_json_uint(&w->json, NULL, i);
    pc_firefox_constant_column(w, "initialSelectedThreads", 1, "0");
}

/** Times count from the first sample that is written, which a filter may have moved. 0 if unknown. */
static uint64_t start_time_ns(const struct pc_firefox *w) {
    const struct pc_input_info *input = &w->profile->inputs.at[0];
    const uint64_t wall_ns = pc_input_wall_start_ns(input),
                   from_ns = PC_MAX(input->first_ns, input->window_start_ns);
    const bool is_later = wall_ns && w->tracks.start_ns.count == 1 && w->tracks.start_ns.at[0] > from_ns;
    return is_later && w->profile->inputs.count == 1
               ? pc_saturating_add(wall_ns, w->tracks.start_ns.at[0] - from_ns)
               : wall_ns;
}

static void write_meta(struct pc_firefox *w) {
    const struct pc_input_info *first = &w->profile->inputs.at[0];
    pc_json_open(&w->json, "meta", '{');
    pc_json_uint(&w->json, "version", GECKO_VERSION);
    pc_json_uint(&w->json, "preprocessedProfileVersion", PROCESSED_VERSION);
    pc_json_bytes(&w->json, "product", pc_viewer_title(w->profile, &w->arena));
    pc_json_string(&w->json, "importedFrom", "perfconv");
    pc_firefox_milliseconds(w, "interval", w->interval_ns);
    pc_json_uint(&w->json, "startTime", start_time_ns(w) / 1000000);
    pc_json_uint(&w->json, "processType", 0);
    pc_json_uint(&w->json, "stackwalk", 1);
    pc_json_bool(&w->json, "symbolicated", true); // Else the viewer sends the build ids to a server.
    pc_json_bool(&w->json, "symbolicationNotSupported", true);
    pc_json_bool(&w->json, "usesOnlyOneStackType", true);
    pc_json_bool(&w->json, "sourceCodeIsNotOnSearchfox", true);
    write_categories(w);
    pc_firefox_write_marker_schema(w);
    write_first_view(w);
    if (w->profile->inputs.count == 1)
        write_machine(w, &first->metadata);
    PC_FIREFOX_COLUMN (w, "extra", i, w->profile->inputs.count)
        write_input(w, &w->profile->inputs.at[i]);
    pc_json_close(&w->json, '}');
}

static void write_profile(struct pc_firefox *w) {
    w->lanes = pc_arena_array(&w->arena, w->tracks.lanes.count, sizeof *w->lanes);
    if (!w->lanes || !pc_firefox_find_stacks(w))
        return;
    w->interval_ns = usual_interval_ns(w);
    pc_firefox_find_markers(w);

    pc_json_open(&w->json, NULL, '{');
    write_meta(w);
    pc_firefox_write_threads(w);
    pc_firefox_write_tables(w);
    pc_firefox_constant_column(w, "pages", 0, "");
    pc_json_close(&w->json, '}');
    pc_json_end_line(&w->json);
    pc_viewer_check_size(w->job, w->sink, "the Firefox Profiler", VIEWER_LIMIT_MB, "--granularity function");
}

void pc_firefox_write(struct pc_job *job, struct pc_sink *sink) {
    struct pc_firefox w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .sink = sink};
    w.json.out = &sink->out;
    w.text.arena = &w.arena;
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    pc_call_tree_init(&w.tree, w.profile, &w.arena, pc_firefox_expand_frame);
    if (pc_tracks_init(&w.tracks, w.profile, &w.arena, job->options->percpu_samples))
        write_profile(&w);
    pc_arena_release(&w.arena);
}
