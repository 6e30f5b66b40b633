// Contexts for work that a job can do without.
//
// Reading binaries, archives and lists of symbols runs in contexts of its own, with a part of the job's
// memory. When such work passes its part or another limit, the job goes on with fewer names and a warning.
// When the machine fails it, as with no descriptor left, the job fails too, since its result would differ
// from that of the next try.
#pragma once

#include "core/base/context.h"

/** The memory that the symbols, lines and unwind tables of one input may take. */
uint64_t pc_symbols_budget(const struct pc_limits *job_limits);

/** Has the seed, limits and temporary folder of `parent`, which pays for its memory. It is cancelled along
 * with it. */
void pc_side_context_init(struct pc_context *side, struct pc_context *parent, uint64_t memory_bytes);
/** Hands a context that outlives jobs to the next, without its failure. Its memory and its seed stay. */
void pc_side_context_adopt(struct pc_context *side, struct pc_context *parent, uint64_t memory_bytes);
/** Around a job's turn with such a context. The job pays for all that it holds, whichever job made it grow.
 * `paid_bytes` is how much the job has paid so far, and has to get back in the end. */
void pc_side_context_begin_turn(struct pc_context *side, struct pc_context *job, size_t *paid_bytes);
void pc_side_context_end_turn(struct pc_context *side, struct pc_context *job, size_t *paid_bytes);
/** Tells `parent` what was left out, and hands it any failure but that of a limit. Returns pc_ok(side). */
bool pc_side_context_report(struct pc_context *side, struct pc_context *parent);
/** For tests: moves the faults that are still to be injected to the context that does the work. */
void pc_side_context_move_faults(struct pc_context *from, struct pc_context *to);
