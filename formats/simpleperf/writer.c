#include "formats/simpleperf/writer.h"

#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/metadata.h"
#include "formats/perfdata/write/writer.h"
#include "formats/simpleperf/writer_files.h"
#include "formats/simpleperf/writer_meta.h"

enum { TRACING_DATA_ALIGNMENT = 64 };

/** simpleperf places a vmlinux by the start of the mapping, unless that is 0 (KernelDso::IpToVaddrInFile in
 *  dso.cpp). */
static void fit_kernel(const struct pc_perfdata_writer *w, struct pc_kernel_mapping *mapping) {
    const struct pc_source_kernel *source = &w->synthesizer.layout.source_kernel;
    if (source->known && source->start == 0)
        mapping->start = 0;
}

/** The formats of tracepoints are a record, whose `misc` holds the upper half of its size. */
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
    if (!record.data)
        return;
    if (size > PC_RECORD_MAX_BYTES)
        pc_perfile_split_record(&w->file, w->out, pc_buffer_view(&record));
    else
        pc_buffer_bytes(w->out, pc_buffer_view(&record));
}

static void finish(struct pc_perfdata_writer *w) {
    const struct pc_metadata *metadata = pc_written_metadata(w);
    // `simpleperf report` refuses an architecture that it does not know (GetArchType in perf_regs.cpp).
    bool known_arch = pc_metadata_arch(metadata) != PC_ARCH_UNKNOWN;
    pc_write_string_feature(w, PC_FEATURE_ARCH, known_arch ? metadata->text[PC_META_ARCH] : NULL);
    pc_write_note(w, PC_NOTE_OMITTED, "metadata", !known_arch && metadata->text[PC_META_ARCH],
                  "name of an architecture");
    pc_write_string_feature(w, PC_FEATURE_OSRELEASE, metadata->text[PC_META_KERNEL]);
    pc_write_command_words(w);
    struct pc_buffer build_ids = pc_write_build_ids(w);
    if (build_ids.size)
        pc_perfile_borrow_feature(&w->file, PC_FEATURE_BUILD_ID, pc_buffer_view(&build_ids));
    pc_simpleperf_write_meta_info(w, pc_simpleperf_write_files(w));
}

struct pc_recording_writer *pc_simpleperf_open_writer(struct pc_job *job, struct pc_sink *sink) {
    static const struct pc_written_dialect dialect = {
        .id = PC_DIALECT_SIMPLEPERF,
        .name = "simpleperf",
        .rules = {.adapt_path = pc_simpleperf_adapt_path,
                  // SampleRecord::AdjustCallChainGeneratedByKernel in record.cpp.
                  .callers_point_into_call = true,
                  .replaces_mappings = true,  // ThreadTree::InsertMap in thread_tree.cpp.
                  .moves_threads = true,      // ThreadTree::FindThreadOrNew.
                  .fork_always_copies = true, // ThreadTree::ForkThread.
                  .needs_thread_names = true, // ThreadTree::CreateThread gives it the process's.
                  .max_path_bytes = 4000},
        .sample_type = PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_ID | PC_FIELD_CPU |
                       PC_FIELD_PERIOD | PC_FIELD_CALLCHAIN,
        .string_alignment = 64,
        .kernel_pid = PC_NO_ID,
        .java_jit_prot = PC_PROT_JIT, // PROT_JIT_SYMFILE_MAP in thread_tree.h.
        .has_sample_id = true,
        .refuses_r8_in_i386 = true, // GetRegName in perf_regs.cpp aborts.
        .holds_tracepoint_formats = true,
        .counter_period = UINT64_C(1) << 62, // INFINITE_SAMPLE_PERIOD in event_attr.h.
        .begin = begin,
        .fit_kernel = fit_kernel,
        .finish = finish,
    };
    return pc_perfdata_open_writer(job, sink, &dialect);
}
