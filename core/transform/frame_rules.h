// From a stack as recorded to the stack to show: the cut at address 0, the hiding of interpreters, the
// merging of JIT frames, and the user's edits.
//
// This runs for every distinct stack, so it has to be cheap. All that can be known of a frame alone, its role
// (frame_roles.h) and the frame to show in its place (frame_edits.h), is worked out once and kept in 32 bits.
// A stack then costs one look-up for each frame, and the rules only compare the roles of neighbours.
#pragma once

#include "core/model/stream.h"

/** Without `defaults`, only the user's edits act. A fault in the options fails the context. */
struct pc_frame_rules *pc_frame_rules_create(struct pc_job *job, bool defaults);
void pc_frame_rules_destroy(struct pc_frame_rules *handle);
/** Warns of options that found nothing to act on. */
void pc_frame_rules_report(struct pc_frame_rules *handle);
