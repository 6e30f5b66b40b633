// Completes the call chain of a sample that holds user registers, and perhaps a stack dump.
//
// With a dump, the kernel recorded only its own part of the chain, and the unwinder supplies the user part.
// With registers alone, the chain is whole but for the caller of a leaf function, which may be in the link
// register.
#pragma once

#include "core/resolve/batch.h"
#include "core/unwind/unwinder.h"

/** How a thread gets the symbolizer to itself; see pc_unwind_space. */
struct pc_symbolizer_lock {
    void (*lock)(void *user), (*unlock)(void *user);
    void *user;
};

struct pc_dumps {
    struct pc_spaces *spaces;
    struct pc_unwinder *unwinder;
    struct pc_symbolizer_lock symbolizer_lock;
    struct pc_address_space *process; // Of the sample at hand.
    struct pc_buffer callers;
};

void pc_dumps_init(struct pc_dumps *dumps, struct pc_spaces *spaces, struct pc_unwinder *unwinder,
                   struct pc_symbolizer_lock symbolizer_lock);

/** Rewrites the stack's addresses, which are then valid until the next call. Returns whether the dump is
 *  worth keeping: it could not be unwound at all, but might be elsewhere. */
bool pc_dumps_apply(struct pc_dumps *dumps, struct pc_address_space *process,
                    const struct pc_stack_dump *dump, struct pc_raw_stack *raw);
