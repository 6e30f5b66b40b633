#include "formats/report_sample/report_sample.h"

#include "formats/report_proto/report_proto.h"
#include "proto/report_sample.pb-c.h"

static void decode_sample(struct pc_report_proto *gathered, const Pc__Trace__Sample *sample) {
    for (size_t i = 0; i < sample->n_callchain; i++) {
        const Pc__Trace__Frame *frame = sample->callchain[i];
        uint32_t flags = frame->execution_type == PC__TRACE__FRAME__EXECUTION__JIT ? PC_FRAME_MERGED_JIT : 0;
        pc_report_proto_add_frame(
            gathered,
            (struct pc_report_proto_frame){frame->vaddr_in_file, frame->file_id, frame->symbol_id, flags});
    }
    const Pc__Trace__Unwinding *unwinding = sample->unwinding_result;
    pc_report_proto_add_moment(
        gathered, (struct pc_report_proto_moment){.time_ns = sample->time,
                                                  .period = sample->event_count,
                                                  .tid = (uint32_t)sample->thread_id,
                                                  .event = sample->event_type_id,
                                                  .incomplete = unwinding && unwinding->raw_error_code});
}

static void decode_switch(struct pc_report_proto *gathered, const Pc__Trace__Switch *change) {
    enum pc_report_proto_kind kind = change->switch_on ? PC_EXPORT_SWITCH_IN : PC_EXPORT_SWITCH_OUT;
    pc_report_proto_add_moment(
        gathered,
        (struct pc_report_proto_moment){.time_ns = change->time, .tid = change->thread_id, .kind = kind});
}

static void decode_meta(struct pc_report_proto *gathered, const Pc__Trace__Meta *meta) {
    pc_report_proto_add_events(gathered, meta->event_type, meta->n_event_type);
    pc_report_proto_set_metadata(gathered, PC_META_APP, meta->app_package_name);
    pc_report_proto_set_metadata(gathered, PC_META_APP_TYPE, meta->app_type);
    pc_report_proto_set_metadata(gathered, PC_META_SDK_VERSION, meta->android_sdk_version);
    pc_report_proto_set_metadata(gathered, PC_META_OS_BUILD_TYPE, meta->android_build_type);
    gathered->traces_offcpu = meta->trace_offcpu;
}

static bool decode(struct pc_report_proto *gathered, const void *message) {
    const Pc__Trace__Record *record = message;
    const Pc__Trace__File *file = record->file;
    const Pc__Trace__Thread *thread = record->thread;
    if (record->sample)
        decode_sample(gathered, record->sample);
    else if (record->context_switch)
        decode_switch(gathered, record->context_switch);
    else if (record->meta)
        decode_meta(gathered, record->meta);
    else if (record->totals)
        gathered->lost_samples = record->totals->lost_count;
    else if (file)
        pc_report_proto_add_file(gathered, file->id, file->path, file->symbol,
                                 file->n_mangled_symbol == file->n_symbol ? file->mangled_symbol : NULL,
                                 file->n_symbol);
    else if (thread)
        pc_report_proto_add_thread(gathered, thread->thread_id, thread->process_id, thread->thread_name);
    else
        return false;
    return true;
}

void pc_report_sample_read(struct pc_feed *feed, struct pc_source *source) {
    static const struct pc_report_proto_dialect dialect = {PC_REPORT_SAMPLE_MAGIC, "simpleperf",
                                                           &pc__trace__record__descriptor, decode};
    pc_report_proto_read(feed, source, &dialect);
}
