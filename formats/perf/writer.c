#include "formats/perf/writer.h"

#include "formats/perf/writer_symfs.h"
#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/metadata.h"
#include "formats/perfdata/write/writer.h"

enum {
    UNPACKED_BYTES = 2 * PC_STAGED_BYTES, // No compressed record unpacks to more.
    CLOCK_DATA_VERSION = 1,
};

/** perf relocates a vmlinux by the symbol that follows the path, whose address is the mapping's offset
 *  (machine__process_kernel_mmap_event in machine.c). Where the source gave none, a symbol that no vmlinux
 *  has keeps perf from relocating it wrongly. */
static void fit_kernel(const struct pc_perfdata_writer *w, struct pc_kernel_mapping *mapping) {
    const struct pc_source_kernel *source = &w->synthesizer.layout.source_kernel;
    struct pc_bytes name = pc_profile_text(w->job->profile, source->anchor);
    bool real = (pc_bytes_is(name, "_text") || pc_bytes_is(name, "_stext")) &&
                source->anchor_address >= mapping->start && source->anchor_address < mapping->end;
    mapping->anchor = real ? (const char *)name.data : "_first";
    mapping->pgoff = real ? source->anchor_address : mapping->start;
}

static void write_metadata(struct pc_perfdata_writer *w) {
    const struct pc_metadata *metadata = pc_written_metadata(w);
    pc_write_machine(w);
    pc_write_string_feature(w, PC_FEATURE_OSRELEASE, metadata->text[PC_META_KERNEL]);
    pc_write_version(w);
    pc_write_command_words(w);
    if (w->file.zstd)
        pc_perfile_borrow_feature(&w->file, PC_FEATURE_COMPRESSED,
                                  pc_perfile_compression_feature(&w->file, UNPACKED_BYTES));
}

static void write_tracing_data(struct pc_perfdata_writer *w) {
    if (pc_write_has_tracepoints(w))
        pc_write_tracing_data(w, pc_perfile_feature(&w->file, PC_FEATURE_TRACING_DATA));
}

static void write_times(struct pc_perfdata_writer *w) {
    if (w->first_ns > w->last_ns)
        return;
    struct pc_buffer *out = pc_perfile_feature(&w->file, PC_FEATURE_SAMPLE_TIME);
    pc_buffer_le64(out, w->first_ns);
    pc_buffer_le64(out, w->last_ns);

    const struct pc_input_info *input = &w->job->profile->inputs.at[0];
    if (!pc_input_wall_start_ns(input))
        return;
    out = pc_perfile_feature(&w->file, PC_FEATURE_CLOCK_DATA);
    pc_buffer_le32(out, CLOCK_DATA_VERSION);
    pc_buffer_le32(out, (uint32_t)pc_written_attr(w, 0)->counter.clockid);
    pc_buffer_le64(out, pc_input_wall_start_ns(input));
    pc_buffer_le64(out, input->has_times
                            ? PC_MIN(PC_MAX(input->first_ns, input->window_start_ns), input->last_ns)
                            : w->first_ns);
}

static void begin(struct pc_perfdata_writer *w) {
    if (!w->file.form.piped)
        return;
    for (size_t i = 0; i < w->attrs.count; i++)
        pc_write_attr_records(w, w->attrs.at[i]);
    write_metadata(w);
    pc_perf_write_lack_of_symfs(w);
    write_tracing_data(w);
    pc_perfile_features_as_records(&w->file);
}

static void finish(struct pc_perfdata_writer *w) {
    if (!w->file.form.piped) {
        write_metadata(w);
        write_times(w);
        pc_write_event_desc(w);
        write_tracing_data(w);
    }
    pc_write_note(w, PC_NOTE_OMITTED, "metadata", pc_write_is_off_cpu(w), "marks of an off-CPU recording");
    pc_perf_write_symfs(w);
}

struct pc_recording_writer *pc_perf_open_writer(struct pc_job *job, struct pc_sink *sink) {
    static const struct pc_written_dialect dialect = {
        .id = PC_DIALECT_PERF,
        .name = "perf",
        .rules = {.adapt_path = pc_perf_adapt_path,
                  .max_path_bytes = 3000, // With OUT.symfs before it, a path has to fit PATH_MAX.
                  .paths_become_files = true,
                  .replaces_mappings = true, // thread__insert_map in thread.c.
                  .moves_threads = true},    // machine__process_fork_event in machine.c.
        .sample_type = PC_FIELD_IDENTIFIER | PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_CPU |
                       PC_FIELD_PERIOD | PC_FIELD_CALLCHAIN,
        .string_alignment = 64, // NAME_ALIGN in header.h.
        .kernel_pid = PC_NO_ID,
        .has_sample_id = true,
        .sorts_by_time = true, // ordered-events.c.
        .has_pipe_mode = true,
        .cpu_is_optional = true,
        .holds_tracepoint_formats = true,
        .begin = begin,
        .fit_kernel = fit_kernel,
        .finish = finish,
    };
    return pc_perfdata_open_writer(job, sink, &dialect);
}
