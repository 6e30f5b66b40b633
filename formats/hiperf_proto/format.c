// Decodes the messages of `hiperf report --proto` (report_protobuf_file.cpp in hiperf). They hold samples
// whose frames already have names; formats/report_proto does the rest.
#include "formats/report_proto/framing.h"
#include "formats/report_proto/reader.h"
#include "proto/hiperf_report.pb-c.h"

#define MAGIC "HIPERF_PB_"

static void decode_sample(struct pc_export *content, const Pc__Hireport__Sample *sample) {
    for (size_t i = 0; i < sample->n_frame; i++) {
        const Pc__Hireport__Frame *frame = sample->frame[i];
        struct pc_export_frame raw = {
            .address = frame->symbols_vaddr, .file = PC_EXPORT_NONE, .symbol = PC_EXPORT_NONE};
        if (frame->has_symbols_file_id)
            raw.file = frame->symbols_file_id;
        if (frame->has_function_name_id)
            raw.symbol = frame->function_name_id;
        pc_export_add_frame(content, raw);
    }
    pc_export_add_event(content, (struct pc_export_event){.time_ns = sample->time,
                                                          .period = sample->event_count,
                                                          .tid = sample->tid,
                                                          .event = sample->config_name_id});
}

static bool decode(struct pc_export *content, const void *message) {
    const Pc__Hireport__Record *record = message;
    if (record->sample) {
        decode_sample(content, record->sample);
    } else if (record->totals) {
        content->lost_samples = record->totals->lost;
    } else if (record->file) {
        const Pc__Hireport__File *file = record->file;
        pc_export_add_file(content, file->id, file->path, file->function_name, NULL, file->n_function_name,
                           0);
    } else if (record->thread) {
        pc_export_add_thread(content, record->thread->tid, record->thread->pid, record->thread->name);
    } else if (record->info) {
        pc_export_name_event_types(content, record->info->config_name, record->info->n_config_name);
        pc_export_set_metadata(content, PC_META_COMMAND, record->info->workload_cmd);
    } else {
        return false;
    }
    return true;
}

static enum pc_match probe(struct pc_bytes head) {
    return pc_report_proto_probe(head, MAGIC);
}

static void read_report(struct pc_feed *feed, struct pc_source *source) {
    static const struct pc_export_dialect dialect = {
        .magic = MAGIC, .recorder = "hiperf", .record = &pc__hireport__record__descriptor, .decode = decode};
    pc_report_proto_read(feed, source, &dialect);
}

const struct pc_format pc_format_hiperf_proto = {
    .info = {.name = "hiperf-proto",
             .summary = "the output of `hiperf report --proto`",
             .extensions = (const char *const[]){".proto", NULL},
             .readable = true},
    .probe = probe,
    .read = read_report,
};
