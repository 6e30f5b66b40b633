// Unpacks the records that `perf record -z` and `simpleperf record -z` compress.
//
// The bodies of all compressed records form one zstd stream, and what comes out of it is ordinary records,
// which may straddle two compressed ones. Neither recorder asks zstd for a checksum, so a damaged block can
// unpack without an error, into bytes that look much like samples. Later blocks then copy from those bytes.
//
// So the unpacked records are checked before any is handed out. At the first fault, the block that holds it
// is left out, with all that follows in that zstd frame.
#pragma once

#include "core/io/zstd.h"
#include "formats/perfdata/read/record.h"

struct pc_unpacker {
    struct pc_container *container;
    struct pc_zstd_reader *zstd; // NULL until the first compressed record.
    struct pc_bytes packed;      // What is left of the latest compressed record.
    uint64_t packed_offset, unpacked_total;

    struct pc_buffer unpacked;
    size_t next;          // Where in `unpacked` the next record to hand out begins.
    size_t trusted;       // Records that end at or before this may be handed out.
    size_t checked;       // Where the first record begins that has not been checked.
    size_t wanted;        // How many bytes from `checked` on it takes to check that one.
    size_t held_bytes;    // How many from `next` on were checked before the latest compressed record came.
    uint64_t held_offset; // Of the compressed record before it.
    bool has_more_to_unpack, has_more_to_check;
    bool is_suspect; // What has been unpacked ends with a whole block, but inside a record.
    bool is_ending, is_broken;
};

void pc_unpacker_init(struct pc_unpacker *unpacker, struct pc_container *container, struct pc_arena *arena);

/* The next three are only for when pc_unpacker_next() has nothing more to give. */

/** Takes a compressed record, which has to stay valid until pc_unpacker_next() returns false. */
void pc_unpacker_add(struct pc_unpacker *unpacker, const struct pc_record *record);
/** A compressed record may be missing here, so nothing more is unpacked until a new zstd frame begins. */
void pc_unpacker_note_gap(struct pc_unpacker *unpacker);
/** The file has ended. A compressed record that is added later begins a new stream. */
void pc_unpacker_end_file(struct pc_unpacker *unpacker);

/** Whether records are being kept back until the next compressed record shows that they are sound. */
static inline bool pc_unpacker_is_holding(const struct pc_unpacker *unpacker) {
    return unpacker->is_suspect && !unpacker->is_broken;
}

/** The record is valid until the next call. A sample is also parsed into `sample`, unless that is NULL. */
bool pc_unpacker_next(struct pc_unpacker *unpacker, struct pc_record *out, struct pc_wire_sample *sample);
