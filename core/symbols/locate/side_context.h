// Contexts for work that a job can do without.
//
// Reading binaries, archives and lists of symbols has a memory budget of its own, and runs in contexts of its
// own. When such work passes a limit, the job goes on with fewer names and a warning. When the machine fails
// it, as with no descriptor left, the job fails too, since its result would differ from that of the next try.
#pragma once

#include "core/base/context.h"

/** The memory that the symbols, lines and unwind tables of one input may take. */
uint64_t pc_symbols_budget(const struct pc_limits *job_limits);

/** Has the seed, limits and temporary folder of `parent`, and is cancelled along with it. */
void pc_side_context_init(struct pc_context *side, struct pc_context *parent, uint64_t memory_bytes);
/** Hands a context that outlives jobs to the next, without its failure. Its memory and its seed stay. */
void pc_side_context_adopt(struct pc_context *side, struct pc_context *parent, uint64_t memory_bytes);
/** Tells `parent` what was left out, and hands it any failure but that of a limit. Returns pc_ok(side). */
bool pc_side_context_report(struct pc_context *side, struct pc_context *parent);
/** For tests: moves the faults that are still to be injected to the context that does the work. */
void pc_side_context_move_faults(struct pc_context *from, struct pc_context *to);
