// Joins what a sample's registers and stack bytes tell to the chain that the kernel recorded.
#pragma once

#include "core/resolve/stacks.h"
#include "core/unwind/unwinder.h"

/** Ready once `spaces`, `unwinder` and `callers.arena` are set. */
struct pc_dumps {
    struct pc_spaces *spaces;
    struct pc_unwinder *unwinder;
    struct pc_buffer callers;
};

/** Rewrites the stack's addresses, which are then valid until the next call. Returns whether the dump is
 *  worth keeping: it could not be unwound at all, but might be elsewhere. */
bool pc_dumps_apply(struct pc_dumps *dumps, struct pc_space *process, const struct pc_stack_dump *dump,
                    struct pc_raw_stack *raw);
