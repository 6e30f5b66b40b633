// What the user's options do to one frame, whatever its neighbours: --proguard-mapping-file,
// --remove-method and --granularity, in that order.
#pragma once

#include "core/transform/patterns.h"
#include "core/transform/proguard.h"

struct pc_frame_edits {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_proguard *proguard; // NULL without a mapping file.
    struct pc_buffer restored_name;
    struct pc_patterns removed;
    PC_VEC(struct pc_inlined) calls; // Of the frame at hand: its function, then what is inlined into it.
    struct pc_map first_frames;      // From (coarse frame, mapping) to the frame that stands for them.
    bool any_restored, any_removed;
};

bool pc_frame_edits_requested(const struct pc_options *options);

/** `edits` is all zero. A bad pattern or an unreadable file fails the context. */
void pc_frame_edits_init(struct pc_frame_edits *edits, struct pc_job *job, struct pc_arena *arena);
void pc_frame_edits_deinit(struct pc_frame_edits *edits);

/** Returns the frame to show, or 0 if nothing is left of it. */
uint32_t pc_frame_edits_apply(struct pc_frame_edits *edits, struct pc_frame frame);
/** Warns of options that found nothing to act on. */
void pc_frame_edits_report(const struct pc_frame_edits *edits);
