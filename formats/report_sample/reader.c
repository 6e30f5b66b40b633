// Decodes the messages of a report-sample trace; formats/report_proto does the rest.
#include "formats/report_sample/report_sample.h"

#include "formats/report_proto/reader.h"
#include "proto/report_sample.pb-c.h"

static void decode_sample(struct pc_export *content, const Pc__Trace__Sample *sample) {
    for (size_t i = 0; i < sample->n_callchain; i++) {
        const Pc__Trace__Frame *frame = sample->callchain[i];
        bool is_jit = frame->execution_type == PC__TRACE__FRAME__EXECUTION__JIT;
        bool is_java = is_jit || frame->execution_type == PC__TRACE__FRAME__EXECUTION__INTERPRETED;
        pc_export_add_frame(content, (struct pc_export_frame){.address = frame->vaddr_in_file,
                                                              .file = frame->file_id,
                                                              .symbol = frame->symbol_id,
                                                              .flags = is_jit ? PC_FRAME_MERGED_JIT : 0,
                                                              .is_java = is_java});
    }
    const Pc__Trace__Unwinding *unwinding = sample->unwinding_result;
    pc_export_add_event(content,
                        (struct pc_export_event){.time_ns = sample->time,
                                                 .period = sample->event_count,
                                                 .tid = (uint32_t)sample->thread_id,
                                                 .event = sample->event_type_id,
                                                 .incomplete = unwinding && unwinding->raw_error_code});
}

static void decode_switch(struct pc_export *content, const Pc__Trace__Switch *change) {
    enum pc_export_kind kind = change->switch_on ? PC_EXPORT_SWITCH_IN : PC_EXPORT_SWITCH_OUT;
    pc_export_add_event(
        content, (struct pc_export_event){.time_ns = change->time, .tid = change->thread_id, .kind = kind});
}

static void decode_meta(struct pc_export *content, const Pc__Trace__Meta *meta) {
    pc_export_name_event_types(content, meta->event_type, meta->n_event_type);
    pc_export_set_metadata(content, PC_META_APP, meta->app_package_name);
    pc_export_set_metadata(content, PC_META_APP_TYPE, meta->app_type);
    pc_export_set_metadata(content, PC_META_SDK_VERSION, meta->android_sdk_version);
    pc_export_set_metadata(content, PC_META_OS_BUILD_TYPE, meta->android_build_type);
    content->traces_offcpu = meta->trace_offcpu;
}

static bool decode(struct pc_export *content, const void *message) {
    const Pc__Trace__Record *record = message;
    const Pc__Trace__File *file = record->file;
    const Pc__Trace__Thread *thread = record->thread;
    if (record->sample)
        decode_sample(content, record->sample);
    else if (record->context_switch)
        decode_switch(content, record->context_switch);
    else if (record->meta)
        decode_meta(content, record->meta);
    else if (record->totals)
        content->lost_samples = record->totals->lost_count;
    else if (file)
        pc_export_add_file(content, file->id, file->path, file->symbol, file->mangled_symbol, file->n_symbol,
                           file->n_mangled_symbol);
    else if (thread)
        pc_export_add_thread(content, thread->thread_id, thread->process_id, thread->thread_name);
    else
        return false;
    return true;
}

void pc_report_sample_read(struct pc_feed *feed, struct pc_source *source) {
    static const struct pc_export_dialect dialect = {.magic = PC_REPORT_SAMPLE_MAGIC,
                                                     .recorder = "simpleperf",
                                                     .record = &pc__trace__record__descriptor,
                                                     .decode = decode};
    pc_report_proto_read(feed, source, &dialect);
}
