// What `hiperf report --proto` writes.
#include "formats/report_proto/framing.h"
#include "formats/report_proto/report_proto.h"
#include "proto/hiperf_report.pb-c.h"

#define MAGIC "HIPERF_PB_"

static void decode_sample(struct pc_report_proto *gathered, const Pc__Hireport__Sample *sample) {
    for (size_t i = 0; i < sample->n_frame; i++) {
        const Pc__Hireport__Frame *frame = sample->frame[i];
        struct pc_report_proto_frame raw = {frame->symbols_vaddr, PC_EXPORT_NONE, PC_EXPORT_NONE, 0};
        if (frame->has_symbols_file_id)
            raw.file = frame->symbols_file_id;
        if (frame->has_function_name_id)
            raw.symbol = frame->function_name_id;
        pc_report_proto_add_frame(gathered, raw);
    }
    pc_report_proto_add_moment(gathered, (struct pc_report_proto_moment){.time_ns = sample->time,
                                                                         .period = sample->event_count,
                                                                         .tid = sample->tid,
                                                                         .event = sample->config_name_id});
}

static bool decode(struct pc_report_proto *gathered, const void *message) {
    const Pc__Hireport__Record *record = message;
    if (record->sample) {
        decode_sample(gathered, record->sample);
    } else if (record->totals) {
        gathered->lost_samples = record->totals->lost;
    } else if (record->file) {
        const Pc__Hireport__File *file = record->file;
        pc_report_proto_add_file(gathered, file->id, file->path, file->function_name, NULL,
                                 file->n_function_name);
    } else if (record->thread) {
        pc_report_proto_add_thread(gathered, record->thread->tid, record->thread->pid, record->thread->name);
    } else if (record->info) {
        pc_report_proto_add_events(gathered, record->info->config_name, record->info->n_config_name);
        pc_report_proto_set_metadata(gathered, PC_META_COMMAND, record->info->workload_cmd);
    } else {
        return false;
    }
    return true;
}

static enum pc_match probe(struct pc_bytes head) {
    return pc_report_proto_probe(head, MAGIC);
}

static void read_report(struct pc_feed *feed, struct pc_source *source) {
    static const struct pc_report_proto_dialect dialect = {MAGIC, "hiperf", &pc__hireport__record__descriptor,
                                                           decode};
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
