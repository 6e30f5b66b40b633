// The records of a data section in file order, unpacked and joined. Damage is reported and stepped over.
#pragma once

#include "core/io/file.h"
#include "core/io/zstd.h"
#include "formats/perfdata/read/record.h"

/** A stretch of bytes that is being passed over in search of the next sound record. */
struct pc_resync {
    const char *fault; // NULL while all is well.
    uint64_t offset, skipped_bytes;
    size_t searched_bytes; // From here to a sample that a broken record ran over. It outlasts the fault.
};

struct pc_records {
    struct pc_arena arena;
    struct pc_container *container;
    struct pc_source *source;
    uint64_t end;
    bool keeps_trace_data;        // Else the payload of an AUXTRACE is skipped.
    bool was_compressed;          // So far.
    uint64_t skipped_trace_bytes; // So far.
    struct pc_wire_sample sample; // Of the latest record, if that is a sample.

    pc_name_vec more_files; // Of a directory, from `next_file` on; `source` is then our own.
    size_t next_file;

    struct pc_resync in_file, in_stream;

    bool file_ended;
    struct pc_zstd_reader *zstd;
    struct pc_bytes packed; // What is left of the latest compressed record.
    uint64_t packed_offset, unpacked_total;
    bool more_to_unpack, stream_broken;
    struct pc_buffer unpacked;
    size_t unpacked_at, unpacked_wanted; // The second counts from the first.
    struct pc_buffer joined;             // SPLIT bodies.
    uint64_t joined_offset;
};

/** Reads from the source's position up to `end`, and then any further files of a directory. The struct must
 * not move. */
void pc_records_init(struct pc_records *records, struct pc_container *container, struct pc_source *source,
                     uint64_t end);
void pc_records_deinit(struct pc_records *records);
/** The record is valid until the next call. ATTR and EVENT_ID records are also added to the container. */
bool pc_records_next(struct pc_records *records, struct pc_record *out);
