// Tables for a warehouse, one JSON object a line; docs/ingestion.md has the schema.
//
// This file writes the rows that belong to one recording: its own, and its samples. catalog.h writes the rows
// that recordings share.
#include "core/model/columns.h"
#include "core/model/format.h"
#include "formats/jsonl/catalog.h"

struct writer {
    const struct pc_profile *profile;
    struct pc_json json;
    struct pc_jsonl_catalog catalog;
};

static void add_known(struct pc_json *json, const char *key, bool known, int64_t value) {
    if (known)
        pc_json_int(json, key, value);
    else
        pc_json_string(json, key, NULL);
}

static void add_unless_zero(struct pc_json *json, const char *key, uint64_t value) {
    add_known(json, key, value && value <= INT64_MAX, (int64_t)value);
}

static void add_string(struct writer *writer, const char *key, uint32_t string) {
    pc_jsonl_add_text(&writer->json, key, pc_profile_text(writer->profile, string));
}

static void write_recordings(struct writer *writer, struct pc_arena *arena, struct pc_sink *sink) {
    struct pc_recording_rows rows;
    pc_recording_rows_init(&rows, arena, writer->profile);
    for (size_t i = 0; i < rows.list.count && pc_sink_step(sink); i++) {
        if (!rows.list.at[i].digest) // It stands in for the inputs where --where selects none.
            continue;
        pc_jsonl_begin_row(&writer->json, "recordings");
        pc_recording_columns_json(&writer->json, &rows.list.at[i]);
        pc_jsonl_end_row(&writer->json);
    }
}

static void add_labels(struct writer *writer, uint32_t first) {
    struct pc_json *json = &writer->json;
    pc_json_open(json, "labels", '[');
    for (uint32_t id = first; id; id = writer->profile->labels.at[id].next) {
        const struct pc_label *label = &writer->profile->labels.at[id];
        pc_json_open(json, NULL, '{');
        add_string(writer, "key", label->key);
        add_string(writer, "value", label->text);
        add_known(json, "number", !label->text, label->number);
        add_string(writer, "unit", label->unit);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

/** Writes the columns that sums and single samples have in common. */
static void begin_samples(struct writer *writer, const struct pc_total *total) {
    const struct pc_profile *profile = writer->profile;
    const struct pc_thread *thread = &profile->threads.at[total->thread];
    const struct pc_event_type *event = &profile->events.at[total->event];
    struct pc_jsonl_stack_id stack = pc_jsonl_stack(&writer->catalog, total->stack);

    struct pc_json *json = &writer->json;
    pc_jsonl_begin_row(json, "samples");
    if (profile->inputs.count == 1 && !(profile->inputs.at[0].parts.count && thread->recording))
        pc_json_string(json, "recording", profile->inputs.at[0].digest);
    else
        add_string(writer, "recording", thread->recording);
    pc_jsonl_add_stack_id(json, "stack", stack);
    add_string(writer, "event", event->name);
    add_string(writer, "unit", event->unit);
    add_known(json, "count", event->counted, total->count);
    pc_json_int(json, "period", total->period);
    add_known(json, "pid", thread->pid != PC_NO_ID, thread->pid);
    add_known(json, "tid", thread->tid != PC_NO_ID, thread->tid);
    add_string(writer, "process", thread->process_name);
    add_string(writer, "thread", thread->name);
    if (total->labels)
        add_labels(writer, total->labels);
}

static void write_single_sample(struct writer *writer, const struct pc_sample *sample) {
    begin_samples(writer, &(struct pc_total){.event = sample->event,
                                             .thread = sample->thread,
                                             .stack = sample->stack,
                                             .labels = sample->labels,
                                             .count = sample->count,
                                             .period = sample->period});
    add_unless_zero(&writer->json, "time_ns", sample->time_ns);
    add_known(&writer->json, "cpu", sample->cpu != PC_NO_ID, sample->cpu);
    if (sample->fields)
        add_string(writer, "fields", sample->fields);
    pc_jsonl_end_row(&writer->json);
}

static void write_jsonl(struct pc_job *job, struct pc_sink *sink) {
    const struct pc_profile *profile = job->profile;
    struct pc_arena arena = {.ctx = job->ctx};
    struct writer writer = {.profile = profile, .json = {.out = &sink->out}};
    pc_jsonl_catalog_init(&writer.catalog, job, &arena, &writer.json);

    write_recordings(&writer, &arena, sink);
    for (size_t i = 0; i < profile->totals.count && pc_sink_step(sink); i++) {
        begin_samples(&writer, &profile->totals.at[i]);
        pc_jsonl_end_row(&writer.json);
    }
    for (size_t i = 0; i < profile->timeline.count && pc_sink_step(sink); i++)
        write_single_sample(&writer, &profile->timeline.at[i]);
    pc_arena_release(&arena);
}

const struct pc_format pc_format_jsonl = {
    .info = {.name = "jsonl",
             .summary = "tables for a warehouse, one JSON row a line",
             .extensions = (const char *const[]){".jsonl", NULL},
             .writable = true},
    .write = write_jsonl,
    .needs.single_samples_on_request = true,
    .needs.digests = true,
    .needs.tracepoint_fields = true,
};
