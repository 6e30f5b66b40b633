// From a sample's registers and stack bytes to its callers.
#pragma once

#include "core/symbols/symbolizer.h"

struct pc_unwinder;

/** Opens nothing yet. `recording` may be edited between calls. */
struct pc_unwinder *pc_unwinder_create(struct pc_job *job, struct pc_symbolizer *symbolizer,
                                       const struct pc_recording *recording);
void pc_unwinder_destroy(struct pc_unwinder *unwinder);

/** The sampled process's mappings, as they are now. */
struct pc_unwind_space {
    uint32_t (*find_mapping)(void *user, uint64_t address); // 0 if there is none.
    void *user;
    /** While this is the same, so is every answer of find_mapping: a key for caches. Never 0. */
    uint32_t generation;
};

enum pc_unwind_end {
    PC_UNWIND_COMPLETE,
    PC_UNWIND_DUMP_TOO_SHORT,
    PC_UNWIND_BINARY_MISSING,
    PC_UNWIND_NO_TABLES,
    PC_UNWIND_BAD_FRAME, // Garbage in the registers, the stack or the tables.
    PC_UNWIND_UNKNOWN_ARCH,
    PC_UNWIND_ENDS
};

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

/** Tells the report how many unwinds stopped early, by cause, with the remedy. */
void pc_unwinder_report(struct pc_unwinder *unwinder);
