// Tables for a warehouse, one JSON object a line; docs/ingestion.md has the schema.
//
// This file writes the rows that belong to one recording: its own, and its samples. catalog.h writes the rows
// that recordings share.
#include "core/model/format.h"
#include "formats/jsonl/catalog.h"

enum { SCHEMA_VERSION = 1 };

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

static void write_recording(struct pc_json *json, const struct pc_input_info *input) {
    pc_jsonl_begin_row(json, "recordings");
    pc_json_string(json, "id", input->digest);
    pc_json_uint(json, "schema_version", SCHEMA_VERSION);
    pc_json_string(json, "format", input->format);
    pc_json_string(json, "status", input->damaged || input->salvaged ? "damaged" : "ok");
    pc_json_uint(json, "samples_read", input->samples_read);
    pc_json_uint(json, "samples_lost", input->samples_lost);
    add_unless_zero(json, "start_ns", pc_input_wall_start_ns(input));
    add_unless_zero(json, "duration_ns", pc_input_duration_ns(input));
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        pc_json_string(json, pc_metadata_name(key), input->metadata.text[key]);
    pc_json_bool(json, "salvaged", input->salvaged);
    pc_json_open(json, "meta", '[');
    for (size_t i = 0; i < input->metadata.other.count; i++) {
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "key", input->metadata.other.at[i].key);
        pc_json_string(json, "value", input->metadata.other.at[i].value);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
    pc_jsonl_end_row(json);
}

/** A merge that is read again is the recordings that it was made of, and itself only for any other samples.
 */
static void write_input(struct pc_json *json, const struct pc_input_info *input, struct pc_sink *sink) {
    uint64_t in_parts = 0;
    for (size_t i = 0; i < input->parts.count && pc_sink_step(sink); i++) {
        write_recording(json, &input->parts.at[i]);
        in_parts = pc_saturating_add(in_parts, input->parts.at[i].samples_read);
    }
    if (input->parts.count == 0 || input->samples_read > in_parts) {
        struct pc_input_info rest = *input;
        rest.samples_read -= in_parts;
        write_recording(json, &rest);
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

    for (size_t i = 0; i < profile->inputs.count && pc_sink_step(sink); i++)
        write_input(&writer.json, &profile->inputs.at[i], sink);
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
