#include "formats/flamegraph/data.h"

#include "core/aggregate/comparison.h"
#include "core/aggregate/noise.h"
#include "formats/flamegraph/column.h"
#include "formats/flamegraph/inputs.h"
#include "formats/flamegraph/samples.h"

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    struct pc_json json;
    pc_comparison_vec comparisons;
    struct pc_page_tree tree;
    struct pc_page_samples samples;
};

static void write_string(struct writer *w, const char *key, uint32_t string) {
    pc_json_bytes(&w->json, key, pc_profile_text(w->profile, string));
}

/** For each event: the number of the side's runs that have samples of it. */
static const uint32_t *count_runs(struct writer *w, int side) {
    uint32_t *counts = pc_arena_array(&w->arena, w->profile->events.count, sizeof *counts);
    size_t *last_run = pc_arena_array(&w->arena, w->profile->events.count, sizeof *last_run); // From 1.
    for (size_t run = 0; counts && last_run && w->job->runs && run < w->job->runs->of[side].count; run++) {
        const struct pc_run *it = &w->job->runs->of[side].at[run];
        for (size_t i = it->first_total; i < it->end_total; i++) {
            const struct pc_total *total = &w->profile->totals.at[i];
            if (total->period > 0 && last_run[total->event] != run + 1) {
                last_run[total->event] = run + 1;
                counts[total->event]++;
            }
        }
    }
    return counts;
}

static void write_events(struct writer *w) {
    const uint32_t *base_runs = count_runs(w, PC_BASE), *new_runs = count_runs(w, PC_CHANGED);
    pc_json_open(&w->json, "events", '[');
    for (size_t i = 0; base_runs && new_runs && i < w->samples.events.ids.count; i++) {
        const uint32_t id = w->samples.events.ids.at[i];
        const struct pc_event_type *event = &w->profile->events.at[id];
        const struct pc_unit unit = pc_event_unit(w->profile, id);
        pc_json_open(&w->json, NULL, '{');
        write_string(w, "name", event->name);
        pc_json_bytes(&w->json, "unit",
                      unit.base ? pc_bytes_str(unit.base) : pc_profile_text(w->profile, event->unit));
        pc_json_uint(&w->json, "scale", unit.scale);
        pc_json_bool(&w->json, "counted", event->counted);
        pc_json_bool(&w->json, "main", id == w->profile->main_event);
        pc_json_uint(&w->json, "baseRuns", PC_MAX(base_runs[id], 1));
        pc_json_uint(&w->json, "nowRuns", PC_MAX(new_runs[id], 1));
        pc_json_close(&w->json, '}');
    }
    pc_json_close(&w->json, ']');
}

static void write_threads(struct writer *w) {
    struct pc_used recordings = {0};
    pc_json_open(&w->json, "threads", '[');
    for (size_t i = 0; i < w->samples.threads.ids.count && pc_sink_step(w->sink); i++) {
        const uint32_t id = w->samples.threads.ids.at[i];
        const struct pc_thread *thread = &w->profile->threads.at[id];
        pc_json_open(&w->json, NULL, '{');
        write_string(w, "name", thread->name);
        write_string(w, "process", thread->process_name);
        pc_json_int(&w->json, "pid", thread->pid);
        pc_json_int(&w->json, "tid", thread->tid);
        pc_json_uint(&w->json, "recording", pc_used_number(&w->arena, &recordings, thread->recording));
        pc_json_int(&w->json, "input", pc_page_samples_input(&w->samples, id));
        pc_json_close(&w->json, '}');
    }
    pc_json_close(&w->json, ']');
}

/** Whether the change is noise: bit 0 for the self weight, and bit 1 with the callees. The root has the
 * total. */
static unsigned verdicts_of(const struct writer *w, const struct pc_comparison *comparison, size_t function,
                            bool by_share) {
    const struct pc_weight totals[PC_SIDES] = {
        [PC_BASE] = comparison->sides[PC_BASE].total, [PC_CHANGED] = comparison->sides[PC_CHANGED].total};
    if (function == 0)
        return pc_change_is_noise(comparison, totals, PC_TESTED_TOTAL, by_share) ? 2 : 0;
    const struct pc_function_change *it =
        pc_compared_function(comparison, w->tree.functions.at[function].row);
    return !it ? 0
               : (pc_change_is_noise(comparison, it->self, PC_TESTED_SELF, by_share) ? 1U : 0) |
                     (pc_change_with_callees_is_noise(comparison, it->self, it->with_callees, by_share) ? 2U
                                                                                                        : 0);
}

/** The page tests for sampling noise itself, since any box and any thread may be asked about. It does not
 * know how runs vary, so with several it gets the table's verdict on each function. */
static void write_comparisons(struct writer *w) {
    pc_json_open(&w->json, "comparisons", '[');
    for (size_t i = 0; i < w->comparisons.count && pc_sink_step(w->sink); i++) {
        const struct pc_comparison *it = &w->comparisons.at[i];
        struct pc_column verdicts = {.text.arena = &w->arena};
        for (size_t id = 0; pc_knows_how_runs_vary(it) && id < w->tree.functions.count; id++)
            pc_column_add(&verdicts, verdicts_of(w, it, id, false) | verdicts_of(w, it, id, true) << 2);
        pc_json_open(&w->json, NULL, '{');
        pc_json_uint(&w->json, "base",
                     pc_used_number(&w->arena, &w->samples.events, it->sides[PC_BASE].event));
        pc_json_uint(&w->json, "now",
                     pc_used_number(&w->arena, &w->samples.events, it->sides[PC_CHANGED].event));
        pc_json_bool(&w->json, "unlike", !it->has_like_events);
        pc_json_fixed(&w->json, "sigmas", it->noise.sigmas, 2);
        pc_json_fixed(&w->json, "basePeriod", it->sides[PC_BASE].usual_period, 6);
        pc_json_fixed(&w->json, "nowPeriod", it->sides[PC_CHANGED].usual_period, 6);
        pc_column_write(&verdicts, &w->json, "verdicts");
        pc_json_close(&w->json, '}');
    }
    pc_json_close(&w->json, ']');
}

static void write_members(struct writer *w) {
    pc_json_bytes(&w->json, "title", pc_viewer_title(w->profile, &w->arena));
    pc_json_bool(&w->json, "difference", w->job->runs != NULL);
    pc_json_bool(&w->json, "normalize", w->job->options->normalize);
    pc_page_write_inputs(w->job, &w->arena, &w->json, w->sink);
    write_comparisons(w);
    write_events(w);
    write_threads(w);
    const uint32_t *places = pc_page_tree_write(&w->tree, &w->json, w->sink);
    if (places)
        pc_page_samples_write(&w->samples, places, &w->json, w->sink);
}

void pc_flamegraph_write_data(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx},
                       .job = job,
                       .profile = job->profile,
                       .sink = sink,
                       .json.out = &sink->out};
    if (job->runs)
        pc_compare(job, PC_COMPARE_EVERY, &w.arena, &w.comparisons);
    pc_page_tree_init(&w.tree, job, &w.arena, w.comparisons.count ? &w.comparisons.at[0] : NULL);
    if (pc_ok(job->ctx))
        pc_page_samples_init(&w.samples, &w.tree);
    pc_json_open(&w.json, NULL, '{');
    if (pc_ok(job->ctx))
        write_members(&w);
    pc_json_close(&w.json, '}');
    pc_json_end_line(&w.json);
    pc_arena_release(&w.arena);
}
