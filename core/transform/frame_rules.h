// From a stack as recorded to the stack to show: the cut at address 0, the hiding of interpreters, the
// merging of JIT frames, and the user's edits.
#pragma once

#include "core/model/stream.h"

/** Without `defaults`, only the user's edits act. A fault in the options fails the context. */
struct pc_frame_rules *pc_frame_rules_create(struct pc_job *job, bool defaults);
void pc_frame_rules_destroy(struct pc_frame_rules *handle);
/** Warns of options that found nothing to act on. */
void pc_frame_rules_report(struct pc_frame_rules *handle);
