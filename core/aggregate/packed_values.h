// The values of a pprof with very many sample types, in a few bytes each.
//
// A row of totals for each value would take some fifty times the input's size. But a sample's values arrive
// one after another, with one stack, thread and labels. So only the first becomes a total, and the others
// form a run behind it, of two varints each: the step to the next event, and the value.
//
// A writer of one event gets its values back as totals. The pprof writer reads the runs themselves:
//
//     for (struct pc_packed_reader r = pc_packed_values_of(profile, row); pc_read_packed_value(&r);)
//         add(r.value.event, r.value.count, r.value.period);
#pragma once

#include "core/base/buffer.h"
#include "core/base/cursor.h"
#include "core/model/profile.h"

struct pc_packed_run {
    uint32_t event, thread, stack, labels; // Of the total that it belongs to.
    size_t end;                            // In `bytes`. It begins where the run before it ends.
    uint32_t next;                         // Another run of the same total, or 0.
};

struct pc_packed_values {
    struct pc_buffer bytes;
    PC_VEC(struct pc_packed_run) runs; // Row 0 is "none".
    pc_u32_vec by_total;               // Its first run, once the collector has linked them; may be shorter.

    struct pc_packed_run head; // Of the last value that was not packed.
    uint32_t last_event;
    bool has_run; // For `head`.
};

struct pc_packed_reader {
    const struct pc_packed_values *packed;
    struct pc_cursor cursor;
    uint32_t next_run;
    struct pc_total value; // The last that was read.
};

void pc_packed_values_init(struct pc_packed_values *packed, struct pc_arena *arena);
/** Returns false for the first value of a sample, which the caller has to sum into the totals. */
bool pc_pack_value(struct pc_packed_values *packed, const struct pc_sample *sample);

/** Reads a run, and then those that are linked to it. */
static inline struct pc_packed_reader pc_packed_run_reader(const struct pc_packed_values *packed,
                                                           uint32_t run) {
    return (struct pc_packed_reader){.packed = packed, .next_run = run};
}

/** Reads the values that belong to a row of the profile's totals, apart from its own. Mostly there are none.
 */
static inline struct pc_packed_reader pc_packed_values_of(const struct pc_profile *profile, size_t row) {
    const struct pc_packed_values *packed = profile->packed_values;
    return pc_packed_run_reader(packed,
                                packed && row < packed->by_total.count ? packed->by_total.at[row] : 0);
}

void pc_unpack_value(struct pc_packed_reader *reader);

/** False at the end. */
static inline bool pc_read_packed_value(struct pc_packed_reader *reader) {
    if (reader->cursor.left == 0 && !reader->next_run)
        return false;
    pc_unpack_value(reader);
    return true;
}
