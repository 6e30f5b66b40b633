// Decides where a record ends, and whether to believe it.
//
// Records have no checksum, and only their sizes link them together. So a wrong size has to be noticed at
// once, and noise must never pass for a record. The evidence is that most records tell their size twice, in
// their header and by their fields, and that a sound record is followed by another.
//
// These functions only look at bytes. Where they need more than they were given, they say how many.
#pragma once

#include "formats/perfdata/read/record.h"

extern const char pc_fault_cut_short[];

enum pc_framing { PC_FRAMING_SOUND, PC_FRAMING_BROKEN, PC_FRAMING_NEEDS_MORE };

struct pc_framing_result {
    enum pc_framing status;
    // A sound record's size, or how many bytes are needed, or where in a broken record a sample was seen.
    size_t size;
    const char *fault; // Of a broken record, or of a sound one whose size had to be corrected; else NULL.
};

/** The size that the header at `at` gives. */
size_t pc_framing_claimed_size(const struct pc_container *container, const uint8_t *at);

/** Judges the record that `bytes` begins with. `is_all` says that no bytes follow these. A sound sample is
 *  also parsed into `sample`. */
struct pc_framing_result pc_frame_record(const struct pc_container *container, struct pc_bytes bytes,
                                         bool is_all, struct pc_wire_sample *sample);

/** A short cut past the functions above and below, for the case of nearly every record: if `bytes` begin with
 * a sample in which both would find no fault, it is parsed, and its size is returned. Else 0. */
size_t pc_frame_usual_sample(const struct pc_container *container, struct pc_bytes bytes,
                             struct pc_wire_sample *sample);

/** For a record of `size` bytes that seems sound. It is broken after all if damage has destroyed the start of
 *  what follows it, and may have begun in its own last bytes. */
struct pc_framing_result pc_frame_end(const struct pc_container *container, struct pc_bytes bytes,
                                      size_t size, bool is_all);

/** After damage: whether a record begins here beyond doubt. */
struct pc_framing_result pc_frame_resume(const struct pc_container *container, struct pc_bytes bytes,
                                         bool is_all);
