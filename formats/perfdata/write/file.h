// Writes what surrounds the records of a PERFILE2 file: the header, the attr table, the features and the
// compression. Translations and copies both go through it, and differ only in where their records come from.
//
//     a file:      header | ids | attrs | records | feature table | features
//     pipe mode:   short header | records, among which are the attrs and features
//
// The header holds the size of the data, so it is written as zeros first and patched at the end. The attr
// table is patched in with it, since a translation may meet a new event in its last sample.
#pragma once

#include "core/io/sink.h"
#include "core/model/job.h"
#include "formats/perfdata/header.h"

enum { PC_STAGED_BYTES = 256 << 10 }; // Records are compressed in batches of about this size.

struct pc_perfile_feature {
    unsigned bit;
    struct pc_buffer built;
    struct pc_bytes borrowed; // The content, unless its data is NULL and `built` has it.
};

/** How the file is to be written. */
struct pc_perfile_form {
    enum pc_dialect dialect;
    bool big_endian;
    bool piped;                // perf's pipe mode.
    uint64_t attr_entry_bytes; // An attr, and the section of its ids.
};

struct pc_perfile {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_sink *sink;
    struct pc_perfile_form form;
    bool is_gzipped;

    uint64_t samples_with_stack_memory; // Counted by whoever writes the records.

    struct pc_zstd_writer *zstd; // NULL until pc_perfile_compressed() is called.
    struct pc_buffer staged, packed;
    bool in_frame;

    struct pc_buffer attrs, ids;
    pc_u32_vec id_counts;        // For each attr.
    struct pc_bytes event_types; // The obsolete section of that name, which a copy keeps.
    uint64_t data_offset;
    PC_VEC(struct pc_perfile_feature *) features; // In the order in which their contents lie in the file.
    struct pc_perfile_feature spare_feature;      // Takes what is written after a failure.
};

void pc_perfile_init(struct pc_perfile *file, struct pc_job *job, struct pc_arena *arena,
                     struct pc_sink *sink, struct pc_perfile_form form);

/** Appends a number of 2, 4 or 8 bytes, or a record's header, in the file's byte order. */
void pc_perfile_number(const struct pc_perfile *file, struct pc_buffer *out, uint64_t value, size_t bytes);
void pc_perfile_record_header(const struct pc_perfile *file, struct pc_buffer *out, uint32_t type,
                              size_t size);
/** Appends a record that is too large for its header as simpleperf's SPLIT records, and a SPLIT_END. */
void pc_perfile_split_record(const struct pc_perfile *file, struct pc_buffer *out, struct pc_bytes record);

/** Adds an entry to the attr table, at any time before the end. `attr` is in the file's byte order. */
void pc_perfile_add_attr(struct pc_perfile *file, struct pc_bytes attr, const uint64_t *ids, size_t id_count);
/** Writes what comes before the records. It leaves room for the attrs so far, and for `later_attrs` with one
 *  id each. If more come than that, the table goes to the end of the file. */
void pc_perfile_begin(struct pc_perfile *file, size_t later_attrs);

/** Where to append records that are to be compressed with zstd. */
struct pc_buffer *pc_perfile_compressed(struct pc_perfile *file);
/** Compresses those records, and writes them as COMPRESSED records. */
void pc_perfile_pack(struct pc_perfile *file);
/** Where to append a record that is not compressed. It follows all that was appended before. */
struct pc_buffer *pc_perfile_uncompressed(struct pc_perfile *file);

/** Called between records. False once the job has failed. */
static inline bool pc_perfile_step(struct pc_perfile *file) {
    if (file->staged.size >= PC_STAGED_BYTES)
        pc_perfile_pack(file);
    return pc_sink_step(file->sink);
}

/** Adds a feature, whose content the caller appends to the result. */
struct pc_buffer *pc_perfile_feature(struct pc_perfile *file, unsigned bit);
/** Adds a feature whose content lasts until the file is ended. */
void pc_perfile_borrow_feature(struct pc_perfile *file, unsigned bit, struct pc_bytes content);
/** The content of perf's feature COMPRESSED. perf unpacks each record into a buffer of `buffer_bytes`. */
struct pc_bytes pc_perfile_compression_feature(const struct pc_perfile *file, uint32_t buffer_bytes);
/** In pipe mode: writes one feature as records, straight to the sink. */
void pc_perfile_feature_as_records(struct pc_perfile *file, unsigned bit, struct pc_bytes content);
/** In pipe mode: does so for the features that were added, and forgets them. */
void pc_perfile_features_as_records(struct pc_perfile *file);

/** Warns if the records hold copies of the programs' stacks, which whoever gets the file can read. */
void pc_perfile_note_stack_memory(const struct pc_perfile *file);
/** Writes what follows the records, and the header. */
void pc_perfile_end(struct pc_perfile *file);
