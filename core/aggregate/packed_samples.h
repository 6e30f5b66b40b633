// Samples that are put by in a few bytes each, until it is known whether their event will be written.
//
// A pprof may have thousands of sample types, with a value for each in every sample. A table shows one type,
// but which is settled only after the last input. A row of totals for each value would take some fifty times
// the input's size. Here a value takes two varints, and the stack is stored only when it changes.
#pragma once

#include "core/base/buffer.h"
#include "core/base/cursor.h"
#include "core/model/profile.h"

struct pc_packed_samples {
    struct pc_buffer bytes;
    struct pc_total last; // The next is stored as its difference from this one.
};

void pc_packed_samples_init(struct pc_packed_samples *packed, struct pc_arena *arena);
void pc_pack_sample(struct pc_packed_samples *packed, const struct pc_sample *sample);
/** Reads the next sample from a cursor over `bytes`. `sample` is all zero at first, and then the last read.
 */
void pc_unpack_sample(struct pc_cursor *cursor, struct pc_sample *sample);
