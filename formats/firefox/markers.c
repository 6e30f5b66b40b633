#include "formats/firefox/markers.h"

#include "formats/firefox/columns.h"

enum { PHASE_INSTANT = 0, PHASE_INTERVAL = 1 };

static void add_marker(struct pc_firefox *w, struct pc_firefox_lane *lane, size_t row, uint64_t end_ns) {
    size_t id = w->markers.count;
    if (!PC_VEC_PUSH(&w->arena, &w->markers, (struct pc_firefox_marker){.row = row, .end_ns = end_ns}))
        return;
    if (lane->last_marker)
        w->markers.at[lane->last_marker].next = id;
    else
        lane->first_marker = id;
    lane->last_marker = id;
}

static void find_tracepoints(struct pc_firefox *w) {
    for (size_t i = 0; i < w->profile->timeline.count; i++) {
        const struct pc_sample *sample = &w->profile->timeline.at[i];
        const struct pc_counter *counter = &w->profile->events.at[sample->event].counter;
        if (sample->time_ns && (sample->fields || (counter->known && counter->type == PC_ATTR_TRACEPOINT)))
            add_marker(w, &w->lanes[pc_tracks_lane(&w->tracks, sample->thread, sample->cpu)], i, 0);
    }
}

static void find_intervals(struct pc_firefox *w) {
    uint64_t omitted = 0;
    for (size_t i = 0; i < w->profile->switches.count; i++) {
        const struct pc_switch *change = &w->profile->switches.at[i];
        uint32_t id = pc_tracks_lane(&w->tracks, change->thread, change->cpu);
        struct pc_firefox_lane *lane = &w->lanes[id];
        if (!id || !change->time_ns) {
            omitted++;
        } else if (change->out != w->tracks.by_cpu) {
            lane->open_switch = i + 1;
        } else if (lane->open_switch) {
            add_marker(w, lane, lane->open_switch - 1, change->time_ns);
            lane->open_switch = 0;
        }
    }
    if (omitted)
        pc_report_note(w->job->report, PC_NOTE_OMITTED, "context-switches", omitted,
                       "context switches of threads without samples");
}

void pc_firefox_find_markers(struct pc_firefox *w) {
    if (PC_VEC_RESIZE(&w->arena, &w->markers, 1)) {
        find_tracepoints(w);
        find_intervals(w);
    }
}

void pc_firefox_write_marker_schema(struct pc_firefox *w) {
    pc_json_key(&w->json, "markerSchema");
    pc_buffer_str(w->json.out,
                  "[{\"name\":\"tracepoint\",\"display\":[\"marker-chart\",\"marker-table\"],"
                  "\"tableLabel\":\"{marker.data.fields}\","
                  "\"fields\":[{\"key\":\"fields\",\"label\":\"Fields\",\"format\":\"string\"}]},"
                  "{\"name\":\"switch\",\"display\":[\"marker-chart\",\"marker-table\"],"
                  "\"tableLabel\":\"{marker.data.thread}\",\"chartLabel\":\"{marker.data.thread}\","
                  "\"fields\":[{\"key\":\"thread\",\"label\":\"Thread\",\"format\":\"string\"},"
                  "{\"key\":\"cpu\",\"label\":\"CPU\",\"format\":\"integer\"}]}]");
}

static uint32_t name_of(struct pc_firefox *w, const struct pc_firefox_marker *marker) {
    if (!marker->end_ns)
        return w->profile->events.at[w->profile->timeline.at[marker->row].event].name;
    bool preempted = w->profile->switches.at[marker->row].preempted;
    const char *name = w->tracks.by_cpu ? "Running" : preempted ? "Preempted" : "Off CPU";
    return pc_profile_string(w->job->profile, pc_bytes_str(name));
}

static uint64_t start_of(const struct pc_firefox *w, const struct pc_firefox_marker *marker) {
    return marker->end_ns ? w->profile->switches.at[marker->row].time_ns
                          : w->profile->timeline.at[marker->row].time_ns;
}

static void write_time(struct pc_firefox *w, uint32_t lane, uint64_t time_ns) {
    if (time_ns)
        pc_firefox_milliseconds(w, NULL, pc_tracks_elapsed_ns(&w->tracks, lane, time_ns));
    else
        pc_json_string(&w->json, NULL, NULL);
}

static void write_tracepoint(struct pc_firefox *w, const struct pc_sample *sample) {
    pc_json_string(&w->json, "type", "tracepoint");
    pc_json_bytes(&w->json, "fields", pc_profile_text(w->profile, sample->fields));
    pc_json_open(&w->json, "cause", '{');
    pc_json_uint(&w->json, "stack", w->stack_rows[sample - w->profile->timeline.at]);
    pc_json_close(&w->json, '}');
}

static void write_switch(struct pc_firefox *w, const struct pc_switch *change) {
    pc_json_string(&w->json, "type", "switch");
    if (change->cpu != PC_NO_ID)
        pc_json_int(&w->json, "cpu", change->cpu);
    if (w->tracks.by_cpu) {
        w->text.size = 0;
        pc_viewer_thread_label(w->profile, change->thread, &w->text);
        pc_json_bytes(&w->json, "thread", pc_buffer_view(&w->text));
    }
}

static void write_data(struct pc_firefox *w, const struct pc_firefox_marker *marker) {
    pc_json_open(&w->json, NULL, '{');
    if (marker->end_ns)
        write_switch(w, &w->profile->switches.at[marker->row]);
    else
        write_tracepoint(w, &w->profile->timeline.at[marker->row]);
    pc_json_close(&w->json, '}');
}

void pc_firefox_write_markers(struct pc_firefox *w, uint32_t lane) {
    PC_VEC(struct pc_firefox_marker) list = {0};
    for (size_t id = w->lanes[lane].first_marker; id; id = w->markers.at[id].next)
        PC_VEC_PUSH(&w->arena, &list, w->markers.at[id]);

    pc_firefox_begin_table(w, "markers", list.count);
    PC_FIREFOX_COLUMN (w, "name", i, list.count)
        pc_firefox_string(w, name_of(w, &list.at[i]));
    PC_FIREFOX_COLUMN (w, "startTime", i, list.count)
        write_time(w, lane, start_of(w, &list.at[i]));
    PC_FIREFOX_COLUMN (w, "endTime", i, list.count)
        write_time(w, lane, list.at[i].end_ns);
    PC_FIREFOX_COLUMN (w, "phase", i, list.count)
        pc_json_uint(&w->json, NULL, list.at[i].end_ns ? PHASE_INTERVAL : PHASE_INSTANT);
    PC_FIREFOX_COLUMN (w, "category", i, list.count)
        pc_json_uint(&w->json, NULL,
                     list.at[i].end_ns && !w->tracks.by_cpu ? PC_FIREFOX_OFF_CPU : PC_CATEGORY_KERNEL);
    PC_FIREFOX_COLUMN (w, "data", i, list.count)
        write_data(w, &list.at[i]);
    pc_json_close(&w->json, '}');
    pc_arena_free(&w->arena, list.at);
}
