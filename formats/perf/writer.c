#include "formats/perf/writer.h"

#include "formats/perf/writer_symfs.h"
#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/file.h"
#include "formats/perfdata/write/metadata.h"

enum {
    ZSTD = 1,
    UNPACKED_BYTES = 512 << 10, // No compressed record gives more.
    CLOCK_DATA_VERSION = 1,
};

/** perf relocates a vmlinux by the anchor. One that no vmlinux has keeps it from doing so wrongly. */
static void fit_kernel(const struct pc_perfdata_writer *w, struct pc_kernel_mapping *mapping) {
    const struct pc_kernel_origin *origin = &w->synthesizer.layout.kernel_origin;
    struct pc_bytes name = pc_profile_text(w->job->profile, origin->anchor);
    bool real = (pc_bytes_is(name, "_text") || pc_bytes_is(name, "_stext")) &&
                origin->anchor_address >= mapping->start && origin->anchor_address < mapping->end;
    mapping->anchor = real ? (const char *)name.data : "_first";
    mapping->pgoff = real ? origin->anchor_address : mapping->start;
}

static void write_metadata(struct pc_perfdata_writer *w) {
    const struct pc_metadata *metadata = pc_written_metadata(w);
    const char *recorder = metadata->text[PC_META_RECORDER];
    bool own = recorder && strcmp(recorder, w->dialect->name) == 0;
    pc_write_machine(w);
    pc_write_string_feature(w, PC_FEATURE_OSRELEASE, metadata->text[PC_META_KERNEL]);
    pc_write_string_feature(w, PC_FEATURE_VERSION, own ? metadata->text[PC_META_RECORDER_VERSION] : NULL);
    pc_write_command_words(w);
    pc_write_note_other_metadata(w, PC_META_BIT(PC_META_KERNEL) | PC_META_BIT(PC_META_COMMAND) |
                                        (own ? PC_META_BIT(PC_META_RECORDER_VERSION) : 0));
    if (w->zstd) {
        const uint32_t fields[] = {0, ZSTD, 1, 1, UNPACKED_BYTES}; // Version, method, level, ratio, buffer.
        struct pc_buffer *out = pc_write_feature(w, PC_FEATURE_COMPRESSED);
        for (size_t i = 0; i < PC_COUNT(fields); i++)
            pc_buffer_le32(out, fields[i]);
    }
}

static void write_times(struct pc_perfdata_writer *w) {
    if (w->first_ns > w->last_ns)
        return;
    struct pc_buffer *out = pc_write_feature(w, PC_FEATURE_SAMPLE_TIME);
    pc_buffer_le64(out, w->first_ns);
    pc_buffer_le64(out, w->last_ns);

    const struct pc_input_info *origin = &w->job->profile->inputs.at[0];
    if (!pc_input_wall_start_ns(origin))
        return;
    out = pc_write_feature(w, PC_FEATURE_CLOCK_DATA);
    pc_buffer_le32(out, CLOCK_DATA_VERSION);
    pc_buffer_le32(out, (uint32_t)pc_written_attr(w, 0)->counter.clockid);
    pc_buffer_le64(out, pc_input_wall_start_ns(origin));
    pc_buffer_le64(out, origin->has_times ? origin->first_ns : w->first_ns);
}

/** Its payload follows the record, and does not count in the record's size. */
static void write_tracing_record(struct pc_perfdata_writer *w) {
    struct pc_buffer data = {.arena = &w->arena};
    pc_write_tracing_data(w, &data);
    pc_write_padding(&data, 0, 8);
    struct pc_buffer *out = pc_write_uncompressed(w);
    size_t start = pc_write_record(out, PC_RECORD_TRACING_DATA, 0);
    pc_buffer_le32(out, (uint32_t)data.size);
    pc_write_record_end(out, start);
    pc_buffer_bytes(out, pc_buffer_view(&data));
}

static void begin(struct pc_perfdata_writer *w) {
    if (!w->piped)
        return;
    for (size_t i = 0; i < w->attrs.count; i++)
        pc_write_attr_records(w, w->attrs.at[i]);
    write_metadata(w);
    pc_write_features_as_records(w);
    if (pc_write_has_tracepoints(w))
        write_tracing_record(w);
}

static void finish(struct pc_perfdata_writer *w) {
    if (!w->piped) {
        write_metadata(w);
        write_times(w);
        pc_write_event_desc(w);
        pc_write_build_ids(w, true);
        if (pc_write_has_tracepoints(w))
            pc_write_tracing_data(w, pc_write_feature(w, PC_FEATURE_TRACING_DATA));
    }
    pc_write_note(w, PC_NOTE_OMITTED, pc_write_is_off_cpu(w), "marks of an off-CPU recording");
    pc_perf_write_symfs(w);
}

struct pc_recording_writer *pc_perf_open_writer(struct pc_job *job, struct pc_sink *sink) {
    static const struct pc_written_dialect dialect = {
        .name = "perf",
        .rules = {.spell = pc_perf_spell,
                  .replaces_mappings = true,
                  .moves_threads = true,
                  .max_path_bytes = 3000},
        .sample_type = PC_FIELD_IDENTIFIER | PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_CPU |
                       PC_FIELD_PERIOD | PC_FIELD_CALLCHAIN,
        .string_alignment = 64,
        .compression = PC_COMPRESS_OPEN_ZSTD,
        .kernel_pid = PC_NO_ID,
        .has_sample_id = true,
        .sorts_by_time = true,
        .has_pipe_mode = true,
        .cpu_is_optional = true,
        .holds_tracepoint_formats = true,
        .begin = begin,
        .fit_kernel = fit_kernel,
        .finish = finish,
    };
    return pc_perfdata_open_writer(job, sink, &dialect);
}
