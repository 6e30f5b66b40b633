// The state of a translation into a PERFILE2 recording, and the table in which a dialect says how its tools
// differ. writer.h has the overview. Each dialect's writer.c names the source of every difference.
#pragma once

#include "core/model/format.h"
#include "core/synthesize/synthesizer.h"
#include "formats/perfdata/write/file.h"

struct pc_perfdata_writer;

/** An event type, as an attr of the file. */
struct pc_written_event {
    const char *name;
    struct pc_counter counter;
    bool listed; // It has an entry in the attr table.
    bool sampled;
    bool has_fields; // Its samples have RAW bytes, which the tracing data describes.
    bool read_along; // Its values are in the READ field of every sample.
    uint64_t total;  // The running total for that field.
};

struct pc_kernel_mapping {
    uint64_t start, end, pgoff;
    const char *anchor; // The symbol at `pgoff`, which follows the path. At most 6 bytes in a translation.
};

struct pc_build_id {
    uint8_t bytes[PC_BUILD_ID_BYTES];
    uint8_t size; // 0 if there is none.
};

struct pc_written_dialect {
    enum pc_dialect id;
    const char *name;
    struct pc_target_rules rules;
    uint64_t sample_type; // What every sample has.
    size_t string_alignment;
    int32_t kernel_pid;      // In the records of kernel mappings.
    uint32_t java_jit_prot;  // Added to the protection of ART's JIT code.
    uint64_t counter_period; // Marks an event that is only read along; 0 if there can be none.
    bool has_sample_id;      // Records other than samples have a thread and a time.
    bool sorts_by_time;      // Else its tools go by the order of the file.
    bool has_pipe_mode;
    bool cpu_is_optional;
    bool host_never_unwinds;          // Its tools on a PC ignore stack dumps.
    bool dumps_imply_unwound_callers; // With room for dumps, user callers are taken to point into the call.
    bool refuses_r8_in_i386;          // The kernel dumps r8 to r15 for a 32-bit process too, which has none.
    bool holds_tracepoint_formats;

    bool ignores_suffix_names; // A thread cannot be renamed to the end of its name.

    /* The first three may be NULL. */
    /** Writes what comes before the first of the stream's records. */
    void (*begin)(struct pc_perfdata_writer *writer);
    /** Keeps a call chain elsewhere, and returns what stands for it; or 0. */
    uint64_t (*store_chain)(struct pc_perfdata_writer *writer, int32_t pid, struct pc_bytes chain);
    void (*fit_kernel)(const struct pc_perfdata_writer *writer, struct pc_kernel_mapping *mapping);
    /** After the last record: adds the features and symbols, and may still change the events. */
    void (*finish)(struct pc_perfdata_writer *writer);
};

struct pc_perfdata_writer {
    struct pc_arena arena;
    struct pc_recording_writer base;
    const struct pc_written_dialect *dialect;
    void *dialect_state;
    struct pc_job *job;
    struct pc_sink *sink;
    struct pc_synthesizer synthesizer;
    struct pc_perfile file;
    bool started; // The header is written, and it is settled which fields samples have.

    PC_VEC(struct pc_written_event) events; // By event type.
    pc_u32_vec attrs;                       // The event types that are listed, in the file's order.
    size_t group_size;                      // How many of them are read along.
    uint64_t sample_type;                   // Without RAW.
    uint64_t regs_mask;
    uint64_t spare_regs; // Cut from the end of a 32-bit process's registers.
    uint32_t stack_bytes;

    struct pc_buffer *out;  // Where records go: to the sink, or to be compressed.
    uint64_t kernel_offset; // Of the kernel's mapping, which is patched at the end.

    uint64_t first_ns, last_ns;
    uint32_t cpu_count;
    size_t max_depth;
    uint32_t unflushed; // Records with a time since the last FINISHED_ROUND.
    bool queued;        // A tool that sorts may still hold some back.
    bool has_switches, has_forks_or_exits;
    uint64_t lost_early; // Samples that were lost before the first record.
    struct {
        uint64_t frames, dumps, fields, counters, switches, cpus;
    } left_out;
};

/** The one id of an event type's attr. */
static inline uint64_t pc_written_id(uint32_t event) {
    return (uint64_t)event + 1;
}

/** A merge has the metadata of its first input. */
static inline const struct pc_metadata *pc_written_metadata(const struct pc_perfdata_writer *writer) {
    return &writer->job->profile->inputs.at[0].metadata;
}

static inline struct pc_placed_files *pc_written_files(struct pc_perfdata_writer *writer) {
    return &writer->synthesizer.layout.files;
}

static inline struct pc_written_event *pc_written_attr(const struct pc_perfdata_writer *writer,
                                                       size_t index) {
    return &writer->events.at[writer->attrs.at[index]];
}

/** Tells the report, unless `count` is 0, that the dialect has no place for these. */
void pc_write_note(const struct pc_perfdata_writer *writer, enum pc_note_kind kind, const char *code,
                   uint64_t count, const char *what);
