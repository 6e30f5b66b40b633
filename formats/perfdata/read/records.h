// Gives the records of a data section one at a time, in file order, unpacked and joined.
//
// Only their sizes link records together, so damage leaves no way to the next one. It is reported, and the
// bytes after it are searched for a record that is sound beyond doubt (framing.h). Compressed records go
// through the unpacker, simpleperf's SPLIT records are joined, and the files of a directory follow one
// another.
#pragma once

#include "formats/perfdata/read/directory.h"
#include "formats/perfdata/read/unpacker.h"

/** The search for the next sound record, after damage. */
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
    bool leaves_samples_unparsed; // The caller has no use for `sample`.
    bool was_compressed;          // So far.
    uint64_t compressed_from;     // If so, the offset of the first such record.
    uint64_t skipped_trace_bytes; // So far.
    struct pc_wire_sample sample; // Of the latest record, if that is a sample.

    struct pc_resync resync;
    bool file_ended;
    bool owes_round; // A FINISHED_ROUND was left out, since not all its records had been handed out.
    struct pc_directory directory;
    struct pc_unpacker unpacker;
    struct pc_buffer joined; // The bodies of SPLIT records.
    uint64_t joined_offset;
};

/** Reads from the source's position up to `end`, and then any further files of a directory. The struct must
 *  not move. */
void pc_records_init(struct pc_records *records, struct pc_container *container, struct pc_source *source,
                     uint64_t end);
void pc_records_deinit(struct pc_records *records);
/** The record is valid until the next call. ATTR and EVENT_ID records are also added to the container.
 *  False at the end, and if the source `is_paused`. */
bool pc_records_next(struct pc_records *records, struct pc_record *out);
