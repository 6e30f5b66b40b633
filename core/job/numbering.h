// Numbers the stacks, frames and threads that a reading's samples use, from 0 and without gaps.
//
// A profile's own ids will not do for a caller: its tables hold rows that no sample uses, and one of its
// frames stands for all the calls that were inlined there. Here each of those is a frame of its own, as in
// pprof's views. The frames that samples ran in are numbered first, so the table of samples needs no walk
// through the callers.
#pragma once

#include "core/job/reading.h"

/** Numbers for some of a table's rows, in the order in which they were asked for. */
struct pc_numbers {
    uint32_t *by_id; // The number plus 1; 0 for a row that has none.
    pc_u32_vec ids;  // By number.
};

struct pc_numbering {
    struct pc_arena *arena;
    const struct pc_profile *profile;
    struct pc_numbers stacks, threads;
    /** A frame has its id in `ids` once for each of its calls. `by_id` is of the innermost. */
    struct pc_numbers frames;
};

/** Without `with_callers`, frames that are only callers have no numbers. Returns pc_ok(). */
bool pc_numbering_init(struct pc_numbering *numbering, struct pc_arena *arena,
                       const struct pc_reading *reading, bool with_callers);

/** Replaces the content of `out` by the numbers of the frames of a profile's stack, from the leaf. */
bool pc_numbering_stack(const struct pc_numbering *numbering, uint32_t stack, pc_u32_vec *out);
/** All frames by their numbers, in the arena; NULL on failure. */
struct pc_frame_info *pc_numbering_frames(const struct pc_numbering *numbering);
