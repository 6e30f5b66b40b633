#include "formats/simpleperf/writer_meta.h"

#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/metadata.h"

#include <inttypes.h>

struct meta {
    struct pc_perfdata_writer *writer;
    struct pc_buffer *out;
    struct pc_strings keys;
};

/** simpleperf refuses an empty key or value (ReadMetaInfoFeature in record_file_reader.cpp). The first value
 *  of a key counts. */
static void put(struct meta *meta, const char *key, const char *value) {
    if (!value || !*value || !*key || pc_strings_find(&meta->writer->arena, &meta->keys, pc_bytes_str(key)))
        return;
    pc_strings_intern(&meta->writer->arena, &meta->keys, pc_bytes_str(key));
    pc_write_cstring(meta->out, pc_bytes_str(key));
    pc_write_cstring(meta->out, pc_bytes_str(value));
}

static void put_flag(struct meta *meta, const char *key, bool value) {
    put(meta, key, value ? "true" : "false");
}

static void put_number(struct meta *meta, const char *key, uint64_t value) {
    if (value)
        put(meta, key, pc_arena_printf(&meta->writer->arena, "%" PRIu64, value));
}

/** simpleperf adds ":u" or ":k" to the name of an attr that excludes the other
 *  (GetEventNameByAttr in event_attr.cpp), so the name is written without that ending. */
static struct pc_bytes base_name(struct pc_written_event *event) {
    struct pc_bytes name = pc_bytes_str(event->name);
    struct pc_counter *counter = &event->counter;
    if (counter->exclude_user == counter->exclude_kernel)
        return name;
    if (name.size > 2 && pc_bytes_ends(name, counter->exclude_kernel ? ":u" : ":k"))
        name.size -= 2;
    else
        counter->exclude_user = counter->exclude_kernel = false;
    return name;
}

/** Lines of "name,type,config". An attr finds its line by type and config (ScopedEventTypes in
 *  event_type.cpp). */
static const char *event_type_info(struct pc_perfdata_writer *w) {
    struct pc_buffer lines = {.arena = &w->arena};
    struct pc_strings names = {0};
    struct pc_map name_of = {0};
    for (size_t i = 0; i < w->attrs.count; i++) {
        struct pc_written_event *event = pc_written_attr(w, i);
        struct pc_bytes name = base_name(event);
        uint32_t id = pc_strings_intern(&w->arena, &names, name);
        uint32_t holder = pc_map_get(&name_of, event->counter.config, event->counter.type);
        if (holder == id)
            continue;
        if (holder)
            pc_write_as_software_event(w, event);
        pc_map_put(&w->arena, &name_of, event->counter.config, event->counter.type, id);
        pc_buffer_str(&lines, lines.size ? "\n" : "");
        for (size_t at = 0; at < name.size; at++)
            pc_buffer_char(&lines, name.data[at] == ',' || name.data[at] == '\n' ? ';' : (char)name.data[at]);
        pc_buffer_printf(&lines, ",%" PRIu32 ",%" PRIu64, event->counter.type, event->counter.config);
    }
    return pc_buffer_cstr(&lines);
}

/** simpleperf's tools refuse any other pair of events as an off-CPU recording (OpenRecordFile in
 *  cmd_report_sample.cpp, ReadEventAttrFromRecordFile in cmd_report.cpp). */
static bool has_off_cpu_events(const struct pc_perfdata_writer *w) {
    struct pc_bytes first = pc_bytes_str(pc_written_attr(w, 0)->name);
    return w->attrs.count == 2 &&
           (pc_bytes_starts(first, "cpu-clock") || pc_bytes_starts(first, "task-clock")) &&
           strcmp(pc_written_attr(w, 1)->name, "sched:sched_switch") == 0;
}

static void put_metadata(struct meta *meta) {
    static const char *const keys[PC_META_COUNT] = {
        [PC_META_HOSTNAME] = "hostname",
        [PC_META_KERNEL] = "kernel_version",
        [PC_META_CPU] = "cpu",
        [PC_META_DEVICE] = "product_props",
        [PC_META_OS_VERSION] = "android_version",
        [PC_META_OS_BUILD] = "android_build_fingerprint",
        [PC_META_OS_BUILD_TYPE] = "android_build_type",
        [PC_META_SDK_VERSION] = "android_sdk_version",
        [PC_META_APP] = "app_package_name",
        [PC_META_APP_VERSION] = "app_versioncode",
        [PC_META_APP_TYPE] = "app_type",
        [PC_META_CLOCK] = "clockid",
    };
    const struct pc_metadata *metadata = pc_written_metadata(meta->writer);
    for (size_t i = 0; i < PC_META_COUNT; i++) {
        if (keys[i])
            put(meta, keys[i], metadata->text[i]);
    }
    const char *recorder = metadata->text[PC_META_RECORDER];
    if (recorder && metadata->text[PC_META_RECORDER_VERSION])
        put(meta, pc_arena_printf(&meta->writer->arena, "%s_version", recorder),
            metadata->text[PC_META_RECORDER_VERSION]);
    put_flag(meta, "system_wide_collection", metadata->system_wide);
    put_number(meta, "timestamp", pc_write_wall_end_s(meta->writer));
    put_number(meta, "cpu_count", metadata->cpu_count);
    put_number(meta, "memory_kib", metadata->memory_kib);
    for (size_t i = 0; i < metadata->other.count; i++) {
        // The losses that record_stat counts are LOST records by now.
        if (strcmp(metadata->other.at[i].key, "record_stat") != 0)
            put(meta, metadata->other.at[i].key, metadata->other.at[i].value);
    }
}

void pc_simpleperf_write_meta_info(struct pc_perfdata_writer *w, bool kernel_has_symbols) {
    struct meta meta = {.writer = w, .out = pc_perfile_feature(&w->file, PC_FEATURE_META_INFO)};
    bool off_cpu = pc_write_is_off_cpu(w);
    put(&meta, "event_type_info", event_type_info(w));
    put_flag(&meta, "trace_offcpu", off_cpu && has_off_cpu_events(w));
    pc_write_note(w, PC_NOTE_OMITTED, "metadata", off_cpu && !has_off_cpu_events(w),
                  "marks of an off-CPU recording whose event is no clock");
    put_flag(&meta, "kernel_symbols_available", kernel_has_symbols);
    put_metadata(&meta);
}
