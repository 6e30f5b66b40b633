// Where a record ends, and whether to believe it. Sizes are all that joins records, so one that is wrong
// must be noticed at once, and noise must never pass for a record.
#pragma once

#include "formats/perfdata/read/record.h"

#define PC_FAULT_CUT_SHORT "a record is cut short"

enum pc_framing { PC_FRAMING_SOUND, PC_FRAMING_BROKEN, PC_FRAMING_NEEDS_MORE };

struct pc_framing_result {
    enum pc_framing status;
    size_t
        size; // Of a sound record; or how many bytes are needed; or where in a broken one a sample was seen.
    const char *fault; // Of a broken record, or of a sound one whose size had to be corrected; else NULL.
};

/** Judges the record that `bytes` begins with. `is_all` says that no bytes follow these. A sound sample is
 *  also parsed into `sample`. */
struct pc_framing_result pc_frame_record(const struct pc_container *container, struct pc_bytes bytes,
                                         bool is_all, struct pc_wire_sample *sample);

/** After damage: whether a record begins here beyond doubt. */
struct pc_framing_result pc_frame_resume(const struct pc_container *container, struct pc_bytes bytes,
                                         bool is_all);
