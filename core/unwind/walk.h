// One sample's walk from its leaf to its root.
#pragma once

#include "core/unwind/rule_cache.h"

/** Set the first three, and leave the rest zero. */
struct pc_walk {
    struct pc_rule_cache *rule_cache;
    uint64_t pointer_auth_mask; // As in pc_recording.
    pc_u64_vec *addresses;      // Receives the frames, in the rule_cache' arena.

    struct pc_cpu cpu;
    struct pc_cached_rule site; // The frame that `cpu` is in; at the end, the one that could not be left.
    bool signal_frame;          // That frame is a signal's trampoline.
    bool wary;                  // A step was taken on less than exact tables, so every caller is checked.
    unsigned stalls;            // Steps that did not move up the stack.
    enum pc_unwind_end end;
};

/** Sets `end`. */
void pc_walk_run(struct pc_walk *walk, const struct pc_stack_dump *dump);

/** See pc_unwind_leaf_caller(). */
uint64_t pc_walk_leaf_caller(struct pc_walk *walk, const struct pc_stack_dump *dump, uint64_t leaf);
