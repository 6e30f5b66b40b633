// Finds a sample's callers from its registers and the top of its stack, for code without frame pointers.
//
// The unwind tables of a binary say, for each address, where the caller's registers are. Starting from the
// sampled registers, a walk (walk.h) applies one such rule (rule.h) for each frame until it reaches the root
// or the end of the dump. Rules are worked out once for each address of a binary (tables.h), and cached by
// run-time address (rule_cache.h). docs/unwinding.md says what is supported.
#pragma once

#include "core/symbols/symbolizer.h"
#include "core/unwind/types.h"

struct pc_unwinder;

/** Opens nothing yet. It is for one thread, but several may share a symbolizer; see pc_unwind_space. */
struct pc_unwinder *pc_unwinder_create(struct pc_job *job, struct pc_symbolizer *symbolizer,
                                       const struct pc_recording *recording);
void pc_unwinder_destroy(struct pc_unwinder *unwinder);

/** To be called when the recording is edited, or the symbolizer announces a change. */
void pc_unwinder_forget(struct pc_unwinder *unwinder);

struct pc_unwound {
    enum pc_unwind_end end;
    /** The program counter, then each caller's address within its call instruction. Valid until the
     *  next call. Empty only if the registers lack the program counter. */
    const uint64_t *addresses;
    size_t depth;
};

/** For a dump with registers and stack bytes. Counts how it ended. */
struct pc_unwound pc_unwind(struct pc_unwinder *unwinder, const struct pc_unwind_space *space,
                            const struct pc_stack_dump *dump);

/** For a frame-pointer sample with registers but no stack bytes. If the function at `leaf` has not saved
 *  its link register, returns the return address that the chain therefore lacks; else 0. */
uint64_t pc_unwind_leaf_caller(struct pc_unwinder *unwinder, const struct pc_unwind_space *space,
                               const struct pc_stack_dump *dump, uint64_t leaf);

/** So that one unwinder can report for several. */
void pc_unwinder_add_counts(struct pc_unwinder *unwinder, const struct pc_unwinder *other);
/** Tells the report how many unwinds stopped early, by cause, with the remedy. */
void pc_unwinder_report(struct pc_unwinder *unwinder);
