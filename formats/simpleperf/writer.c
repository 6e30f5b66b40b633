#include "formats/simpleperf/writer.h"

#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/file.h"
#include "formats/perfdata/write/metadata.h"
#include "formats/simpleperf/writer_files.h"
#include "formats/simpleperf/writer_meta.h"

enum { TRACING_DATA_ALIGNMENT = 64, MAX_SPLIT_BYTES = PC_RECORD_MAX_BYTES - PC_RECORD_HEADER_BYTES };

/** simpleperf places a vmlinux by the start of the mapping, unless that is 0. */
static void fit_kernel(const struct pc_perfdata_writer *w, struct pc_kernel_mapping *mapping) {
    const struct pc_kernel_origin *origin = &w->synthesizer.layout.kernel_origin;
    if (origin->known && origin->start == 0)
        mapping->start = 0;
}

static void write_split(struct pc_perfdata_writer *w, struct pc_bytes record) {
    for (; record.size && pc_write_step(w); record = pc_bytes_after(record, MAX_SPLIT_BYTES)) {
        size_t start = pc_write_record(w->out, PC_RECORD_SPLIT, 0);
        pc_buffer_add(w->out, record.data, PC_MIN(record.size, MAX_SPLIT_BYTES));
        pc_write_record_size(w->out, start);
    }
    pc_write_record_end(w->out, pc_write_record(w->out, PC_RECORD_SPLIT_END, 0));
}

static void begin(struct pc_perfdata_writer *w) {
    if (!pc_write_has_tracepoints(w))
        return;
    struct pc_buffer data = {.arena = &w->arena};
    pc_write_tracing_data(w, &data);
    uint32_t data_size = (uint32_t)data.size;
    pc_write_padding(&data, 0, TRACING_DATA_ALIGNMENT);

    struct pc_buffer record = {.arena = &w->arena};
    size_t size = PC_RECORD_HEADER_BYTES + sizeof data_size + data.size;
    pc_write_record(&record, PC_RECORD_WIDE_TRACING_DATA, (uint16_t)(size >> 16));
    pc_buffer_le32(&record, data_size);
    pc_buffer_bytes(&record, pc_buffer_view(&data));
    pc_write_record_size(&record, 0);
    if (size > PC_RECORD_MAX_BYTES)
        write_split(w, pc_buffer_view(&record));
    else
        pc_buffer_bytes(w->out, pc_buffer_view(&record));
}

static void finish(struct pc_perfdata_writer *w) {
    const struct pc_metadata *metadata = pc_written_metadata(w);
    bool known_arch = pc_metadata_arch(metadata) != PC_ARCH_UNKNOWN; // `simpleperf report` refuses any other.
    pc_write_string_feature(w, PC_FEATURE_ARCH, known_arch ? metadata->text[PC_META_ARCH] : NULL);
    pc_write_note(w, PC_NOTE_OMITTED, !known_arch && metadata->text[PC_META_ARCH], "facts (arch)");
    pc_write_string_feature(w, PC_FEATURE_OSRELEASE, metadata->text[PC_META_KERNEL]);
    pc_write_command_words(w);
    pc_write_build_ids(w, false);
    pc_simpleperf_write_meta_info(w, pc_simpleperf_write_files(w));
}

struct pc_recording_writer *pc_simpleperf_open_writer(struct pc_job *job, struct pc_sink *sink) {
    static const struct pc_written_dialect dialect = {
        .name = "simpleperf",
        .rules = {.spell = pc_simpleperf_spell,
                  .callers_point_into_call = true,
                  .replaces_mappings = true,
                  .moves_threads = true,
                  .needs_thread_names = true,
                  .max_path_bytes = 4000},
        .sample_type = PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_ID | PC_FIELD_CPU |
                       PC_FIELD_PERIOD | PC_FIELD_CALLCHAIN,
        .string_alignment = 64,
        .compression = PC_COMPRESS_ZSTD,
        .kernel_pid = PC_NO_ID,
        .java_jit_prot = PC_PROT_JIT,
        .has_sample_id = true,
        .refuses_r8_in_i386 = true,
        .holds_tracepoint_formats = true,
        .counter_period = UINT64_C(1) << 62,
        .begin = begin,
        .fit_kernel = fit_kernel,
        .finish = finish,
    };
    return pc_perfdata_open_writer(job, sink, &dialect);
}
