#include "formats/perfdata/read/reader.h"

#include <inttypes.h>

struct pc_perfdata_reader *pc_perfdata_open(struct pc_job *job, struct pc_source *source,
                                            enum pc_dialect dialect, size_t size) {
    struct pc_container *container = pc_container_open(job, source, dialect);
    struct pc_perfdata_reader *reader = container ? pc_arena_create(job->ctx, size) : NULL;
    if (!reader) {
        pc_arena_destroy(container);
        return NULL;
    }
    reader->api = (struct pc_recording_reader){
        .recording = &reader->recording, .source = source, .close = pc_perfdata_close};
    reader->job = job;
    reader->container = container;
    reader->recording.arena.ctx = job->ctx;
    reader->chain.arena = reader->regs.arena = reader->counters.arena = &reader->arena;
    pc_records_init(&reader->records, container, source, container->data_end);
    return reader;
}

struct pc_recording_reader *pc_perfdata_opened(struct pc_perfdata_reader *reader) {
    if (pc_ok(reader->job->ctx))
        return &reader->api;
    reader->api.close(&reader->api);
    return NULL;
}

void pc_perfdata_close(struct pc_recording_reader *api) {
    struct pc_perfdata_reader *reader = pc_perfdata_reader_of(api);
    struct pc_report *report = reader->job->report;
    reader->omissions.trace_bytes = reader->records.skipped_trace_bytes;
    pc_omissions_report(&reader->omissions, reader->container);
    report->samples.read += reader->samples_of_no_event;
    pc_report_note(report, PC_NOTE_DROPPED, "unknown-event", reader->samples_of_no_event,
                   "samples whose id belongs to no event");
    if (reader->samples_in_doubt)
        PC_DAMAGE(reader->container, PC_NO_OFFSET, "%" PRIu64 " %s stack or period depends on what is lost",
                  reader->samples_in_doubt,
                  reader->samples_in_doubt == 1 ? "sample is left out, since its"
                                                : "samples are left out, since their");
    pc_records_deinit(&reader->records);
    pc_arena_release(&reader->recording.arena);
    pc_arena_destroy(reader->container);
    pc_arena_destroy(reader);
}

static const char *clock_name(const struct pc_wire_attr *attr) {
    static const char *const names[] = {"realtime", "monotonic", "", "", "monotonic_raw", "", "", "boottime"};
    if (!(attr->flags & PC_ATTR_USE_CLOCKID))
        return "perf";
    return (uint32_t)attr->clockid < PC_COUNT(names) ? names[attr->clockid] : "";
}

void pc_perfdata_publish_attrs(struct pc_perfdata_reader *reader) {
    struct pc_recording *recording = &reader->recording;
    const struct pc_container *container = reader->container;
    // A record of a few bytes can have them all published again.
    if (!pc_expand_if_large(recording->arena.ctx, recording->attrs.count * sizeof(struct pc_attr)) ||
        !PC_VEC_RESIZE(&recording->arena, &recording->attrs, container->attrs.count))
        return;
    for (size_t i = 0; i < container->attrs.count; i++) {
        const struct pc_wire_attr *attr = &container->attrs.at[i];
        const struct pc_tracing_event *tracepoint =
            attr->type == PC_ATTR_TRACEPOINT ? pc_tracing_find(&reader->tracing, attr->config) : NULL;
        recording->metadata.measures_waits |= pc_event_name_is_wait(pc_bytes_str_first(attr->name, 64));
        recording->attrs.at[i] = (struct pc_attr){
            .name = attr->name,
            .never_sampled = pc_wire_attr_is_never_sampled(attr),
            .counter = {.known = true,
                        .type = attr->type,
                        .config = attr->config,
                        .interval = attr->interval,
                        .by_frequency = attr->flags & PC_ATTR_FREQ,
                        .exclude_user = attr->flags & PC_ATTR_EXCLUDE_USER,
                        .exclude_kernel = attr->flags & PC_ATTR_EXCLUDE_KERNEL,
                        .has_clockid = attr->flags & PC_ATTR_USE_CLOCKID,
                        .clockid = attr->clockid,
                        .user_regs_mask = attr->sample_type & PC_FIELD_REGS_USER ? attr->sample_regs_user : 0,
                        .user_stack_bytes =
                            attr->sample_type & PC_FIELD_STACK_USER ? attr->sample_stack_user : 0,
                        .tracepoint_system = tracepoint ? tracepoint->system : NULL,
                        .tracepoint_format = tracepoint ? tracepoint->format : NULL}};
    }
    if (container->attrs.count && !recording->metadata.text[PC_META_CLOCK])
        pc_metadata_set(&recording->arena, &recording->metadata, PC_META_CLOCK,
                        pc_bytes_str(clock_name(&container->attrs.at[0])));
}

uint64_t pc_perfdata_count_lost(struct pc_perfdata_reader *reader, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(reader->container, record);
    pc_cursor_bytes(&body, record->type == PC_RECORD_LOST ? 8 : 0); // The event's id.
    uint64_t count = pc_cursor_u64(&body);
    // So `perf record --filter` tells how many it rejected (machines__deliver_event in perf's
    // util/session.c).
    bool is_filtered = record->type == PC_RECORD_LOST_SAMPLES && record->misc & PC_MISC_LOST_SAMPLES_BPF;
    uint64_t *sum = is_filtered                      ? &reader->omissions.filtered_samples
                    : record->type == PC_RECORD_LOST ? &reader->lost
                                                     : &reader->lost_samples;
    *sum = pc_saturating_add(*sum, count);
    return is_filtered ? 0 : count;
}

void pc_perfdata_count_verbatim(struct pc_perfdata_reader *reader, const struct pc_record *record) {
    struct pc_sample_counts *counts = &reader->job->report->samples;
    if (record->type == PC_RECORD_SAMPLE) {
        counts->read++;
        counts->written++;
    } else if (record->type == PC_RECORD_LOST || record->type == PC_RECORD_LOST_SAMPLES) {
        pc_perfdata_count_lost(reader, record);
        counts->lost = PC_MAX(reader->lost, reader->lost_samples);
    }
}
