#include "formats/flamegraph/data.h"

#include "core/aggregate/main_event.h"
#include "core/io/json.h"
#include "core/view/call_tree.h"
#include "core/view/display.h"
#include "core/view/viewer.h"

// What comes next in the tree: a step back to an earlier parent, or a node below the last one, whose
// function is either new as a callee of its parent's or the nth that has been seen there.
enum { STEP_BACK = 0, NEW_CALLEE = 1, FIRST_KNOWN_CALLEE = 2 };

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    struct pc_json json;
    bool difference;
    struct pc_display display;
    struct pc_call_tree tree; // Keys are rows of the display.
    struct pc_used events, threads, paths;
};

/** Five bits a character, the lowest first, from '?' to '~': none of which means anything in a script. */
static void write_number(struct writer *w, uint64_t value) {
    for (; value >= 32; value >>= 5)
        pc_buffer_char(&w->sink->out, (char)('?' + 32 + (value & 31)));
    pc_buffer_char(&w->sink->out, (char)('?' + value));
}

static void write_magnitude(struct writer *w, int64_t value) {
    write_number(w, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

static void expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys) {
    pc_display_add_frame(&PC_OUTER(tree, struct writer, tree)->display, frame, keys);
}

/** A negative value, as in a difference that pprof made, counts for the other side. */
static void write_samples(struct writer *w, size_t base_totals) {
    for (size_t i = 0; i < w->profile->totals.count && pc_sink_step(w->sink); i++) {
        const struct pc_total *total = &w->profile->totals.at[i];
        write_number(w, total->stack ? pc_call_tree_stack(&w->tree, 0, total->stack)
                                     : pc_call_tree_frame(&w->tree, 0, pc_viewer_no_stack_frame(w->job)));
        write_number(w, pc_used_number(&w->arena, &w->events, total->event));
        write_number(w, pc_used_number(&w->arena, &w->threads, total->thread));
        write_number(w, (i < base_totals) != (total->period < 0));
        write_magnitude(w, total->period);
        write_magnitude(w, total->count);
    }
}

/** A function calls few others, so most nodes take one character. */
static void write_tree(struct writer *w) {
    struct pc_map callees = {0};
    uint32_t *callee_counts = pc_arena_array(&w->arena, w->display.rows.count, sizeof *callee_counts);
    for (size_t id = 1; id < w->tree.nodes.count && pc_sink_step(w->sink); id++) {
        struct pc_call_node node = w->tree.nodes.at[id];
        if (node.parent != id - 1) {
            write_number(w, STEP_BACK);
            write_number(w, node.parent);
        }
        uint32_t caller = w->tree.nodes.at[node.parent].key;
        uint32_t known = pc_map_get(&callees, caller, node.key);
        write_number(w, known ? known : NEW_CALLEE);
        if (!known) {
            write_number(w, node.key);
            pc_map_put(&w->arena, &callees, caller, node.key, FIRST_KNOWN_CALLEE + callee_counts[caller]++);
        }
    }
}

static void write_string(struct writer *w, const char *key, uint32_t string) {
    pc_json_bytes(&w->json, key, pc_profile_text(w->profile, string));
}

/** Each is [name, category, module, file]. The first is the root's. */
static void write_functions(struct writer *w) {
    pc_json_open(&w->json, "functions", '[');
    for (size_t i = 0; i < PC_MAX(w->display.rows.count, 1) && pc_sink_step(w->sink); i++) {
        struct pc_identity shown = i ? w->display.rows.at[i] : (struct pc_identity){0};
        uint32_t path = w->profile->modules.at[shown.module].path;
        uint32_t file = shown.file;
        pc_json_open(&w->json, NULL, '[');
        write_string(w, NULL, shown.name);
        pc_json_uint(&w->json, NULL, shown.category);
        pc_json_uint(&w->json, NULL, pc_used_number(&w->arena, &w->paths, path));
        pc_json_uint(&w->json, NULL, pc_used_number(&w->arena, &w->paths, file));
        pc_json_close(&w->json, ']');
    }
    pc_json_close(&w->json, ']');
    pc_json_open(&w->json, "paths", '[');
    for (size_t i = 0; i < w->paths.ids.count && pc_sink_step(w->sink); i++)
        write_string(w, NULL, w->paths.ids.at[i]);
    pc_json_close(&w->json, ']');
}

static void write_events(struct writer *w) {
    pc_json_open(&w->json, "events", '[');
    for (size_t i = 0; i < w->events.ids.count; i++) {
        const struct pc_event_type *event = &w->profile->events.at[w->events.ids.at[i]];
        pc_json_open(&w->json, NULL, '{');
        write_string(w, "name", event->name);
        struct pc_unit unit = pc_event_unit(w->profile, w->events.ids.at[i]);
        pc_json_bytes(&w->json, "unit",
                      unit.base ? pc_bytes_str(unit.base) : pc_profile_text(w->profile, event->unit));
        pc_json_uint(&w->json, "scale", unit.scale);
        pc_json_bool(&w->json, "waits", pc_event_includes_waits(w->profile, w->events.ids.at[i]));
        pc_json_bool(&w->json, "counted", event->counted);
        pc_json_bool(&w->json, "main", w->events.ids.at[i] == w->profile->main_event);
        pc_json_close(&w->json, '}');
    }
    pc_json_close(&w->json, ']');
}

static void write_threads(struct writer *w) {
    pc_json_open(&w->json, "threads", '[');
    for (size_t i = 0; i < w->threads.ids.count && pc_sink_step(w->sink); i++) {
        const struct pc_thread *thread = &w->profile->threads.at[w->threads.ids.at[i]];
        pc_json_open(&w->json, NULL, '{');
        write_string(w, "name", thread->name);
        write_string(w, "process", thread->process_name);
        write_string(w, "recording", thread->recording);
        pc_json_int(&w->json, "pid", thread->pid);
        pc_json_int(&w->json, "tid", thread->tid);
        pc_json_close(&w->json, '}');
    }
    pc_json_close(&w->json, ']');
}

static void write_recording(struct writer *w, const struct pc_input_info *input) {
    pc_json_open(&w->json, "recording", '{');
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        if (input->metadata.text[key])
            pc_json_string(&w->json, pc_metadata_name(key), input->metadata.text[key]);
    pc_json_uint(&w->json, "duration_ns", pc_input_duration_ns(input));
    pc_json_uint(&w->json, "lost_samples", input->samples_lost);
    pc_json_bool(&w->json, "damaged", input->damaged || input->salvaged);
    pc_json_close(&w->json, '}');
}

static void write_tables(struct writer *w) {
    pc_json_open(&w->json, NULL, '{');
    pc_json_bytes(&w->json, "title", pc_viewer_title(w->profile, &w->arena));
    pc_json_bool(&w->json, "difference", w->difference);
    pc_json_bool(&w->json, "normalize", w->job->options->normalize);
    pc_json_uint(&w->json, "nodeCount", PC_MAX(w->tree.nodes.count, 1));
    pc_json_uint(&w->json, "sampleCount", w->profile->totals.count);
    pc_json_uint(&w->json, "recordingCount", w->profile->inputs.count);
    if (w->profile->inputs.count == 1)
        write_recording(w, &w->profile->inputs.at[0]);
    write_events(w);
    write_threads(w);
    write_functions(w);
    pc_json_close(&w->json, '}');
}

void pc_flamegraph_write_data(struct pc_job *job, bool difference, size_t base_totals, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .sink = sink};
    w.json.out = &sink->out;
    w.difference = difference;
    if (difference)
        pc_display_init_comparison(&w.display, job, &w.arena, base_totals);
    else
        pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    pc_call_tree_init(&w.tree, job->profile, &w.arena, expand_frame);

    pc_buffer_str(&sink->out, "<script type=\"text/plain\" id=\"samples-data\">");
    write_samples(&w, base_totals);
    pc_buffer_str(&sink->out, "</script>\n<script type=\"text/plain\" id=\"tree-data\">");
    write_tree(&w);
    pc_buffer_str(&sink->out, "</script>\n<script type=\"application/json\" id=\"tables-data\">");
    write_tables(&w);
    pc_buffer_str(&sink->out, "</script>\n");
    pc_arena_release(&w.arena);
}
