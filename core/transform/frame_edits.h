// What the user's options do to one frame, whatever its neighbours.
//
// A frame is a function and the calls that are inlined into it. Each of those gets its original name back
// (java_restorer.h, arkts_restorer.h), and may then be taken out by --remove-method. Last, --granularity
// makes frames equal that differ only in their address or line.
#pragma once

#include "core/transform/arkts_restorer.h"
#include "core/transform/java_restorer.h"
#include "core/transform/patterns.h"

struct pc_frame_edits {
    struct pc_job *job;
    struct pc_arena *arena;
    bool restores_java, restores_arkts;
    struct pc_java_restorer java;
    struct pc_arkts_restorer arkts;
    struct pc_patterns removed;
    PC_VEC(struct pc_inlined) calls; // Of the frame at hand: its function, then what is inlined into it.
    struct pc_map first_frames;      // From (coarse frame, mapping) to the frame that stands for them.
    bool any_removed;
};

bool pc_frame_edits_requested(const struct pc_options *options);

/** A bad pattern or an unreadable file fails the context. */
void pc_frame_edits_init(struct pc_frame_edits *edits, struct pc_job *job, struct pc_arena *arena);
void pc_frame_edits_deinit(struct pc_frame_edits *edits);
void pc_frame_edits_begin_input(struct pc_frame_edits *edits);

/** Returns the frame to show, or 0 if nothing is left of it. */
uint32_t pc_frame_edits_apply(struct pc_frame_edits *edits, struct pc_frame frame);
/** Warns of options that found nothing to act on. */
void pc_frame_edits_report(const struct pc_frame_edits *edits);
