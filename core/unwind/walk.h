// Walks one sample's stack from its leaf to its root.
//
// Each step turns the registers of a frame into those of its caller: by the rule from the unwind tables,
// through a signal frame, or by the frame pointer. A wrong frame is worse than a short stack, so a caller
// must lie in executable code and further up the stack. After any inexact step it must also follow a call
// instruction.
#pragma once

#include "core/unwind/rule_cache.h"

struct pc_walk {
    struct pc_rule_cache *rule_cache;
    uint64_t pointer_auth_mask; // As in pc_recording.
    pc_u64_vec *addresses;      // Receives the frames, in the cache's arena.

    struct pc_cpu cpu;
    struct pc_cached_rule frame; // The frame that `cpu` is in; at the end, the one that could not be left.
    bool signal_frame;           // That frame is a signal's trampoline.
    bool wary;                   // A step was taken on less than exact tables, so every caller is checked.
    unsigned stalls;             // Steps that did not move up the stack.
    enum pc_unwind_end end;
};

/** Empties `addresses`. Until the walk is run, its `end` is PC_UNWIND_UNKNOWN_ARCH. */
void pc_walk_init(struct pc_walk *walk, struct pc_rule_cache *rule_cache, uint64_t pointer_auth_mask,
                  pc_u64_vec *addresses);

/** Stores the frames in `addresses`, and sets `end`. */
void pc_walk_run(struct pc_walk *walk, const struct pc_stack_dump *dump);

/** See pc_unwind_leaf_caller(). */
uint64_t pc_walk_leaf_caller(struct pc_walk *walk, const struct pc_stack_dump *dump, uint64_t leaf);
