// Applies a profile's `drop_frames` and `keep_frames`, as pprof does when it opens one (Prune in its
// profile/prune.go). Heap profiles use them to hide the allocator.
//
// A function is dropped if its name matches the first pattern and not the second, and all that it calls goes
// with it. With "malloc" dropped, main > load > malloc > mmap becomes main > load. Matches at the root are
// kept, up to the first frame that does not match, or some stacks would vanish altogether.
#pragma once

#include "core/base/buffer.h"
#include "core/model/job.h"
#include "core/transform/matcher.h"

enum pc_pprof_cut {
    PC_PPROF_CUT_NOTHING,
    PC_PPROF_CUT_CALLEES, // The match was inlined into the frame, which stays.
    PC_PPROF_CUT_FRAME,
};

struct pc_pprof_pruner {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_matcher *drop, *keep; // NULL if there is none.
    struct pc_map verdicts;         // By name, and by whether it is final: 1 to keep, 2 to drop.
    struct pc_map final_names;      // Of functions.
    struct pc_buffer text;
    PC_VEC(struct pc_inlined) calls;
};

/** The patterns are strings of the profile, and may be 0. */
void pc_pprof_pruner_init(struct pc_pprof_pruner *pruner, struct pc_job *job, struct pc_arena *arena,
                          uint32_t drop_frames, uint32_t keep_frames);
/** Notes that pprof shows this function's name as it is. It shortens all others, and those that it finds in
 *  binaries, before it tries the patterns: "void load<int>(char)" is "load" by then. */
void pc_pprof_note_final_name(struct pc_pprof_pruner *pruner, uint32_t function);
/** Takes any dropped calls that were inlined out of the frame, and says what that means for its stacks. */
enum pc_pprof_cut pc_pprof_prune_frame(struct pc_pprof_pruner *pruner, struct pc_frame *frame);
/** How many frames go from the leaf's end of a stack, given the cut of each, from the leaf. */
size_t pc_pprof_pruned_depth(const uint8_t *cuts, size_t depth);
