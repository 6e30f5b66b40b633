// From a sample's addresses to its stack. Whole chains of callers are cached as they were recorded, so
// addresses are looked up only for a chain that is new, and the frame rules run only for a new stack.

#pragma once

#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"

/** Ready once `threads`, `symbolizer` and `cache.ctx` are set, and `kernel` is reset. */
struct pc_stacks {
    struct pc_threads *threads;
    struct pc_symbolizer *symbolizer;
    struct pc_space kernel;

    uint32_t times_forgotten;
    struct pc_arena cache; // Owns all that follows, which can be forgotten at any time.
    struct pc_stack_tables {
        pc_u64_vec addresses;  // A site is an address in one generation of an address space, or a marker.
        pc_u32_vec frames;     // By site; 0 for what is no frame.
        struct pc_map sites;   // By address and generation.
        pc_u32_vec chains;     // Records, end to end. A chain's id is its position.
        struct pc_index index; // Of the chains.
        struct pc_map stacks;  // By leaf address and chain, to the stack plus 1; but for a chain's first.
        pc_u32_vec scratch;
        size_t stale_words; // Of chains that are unlikely to be asked for again.
    } tables;
};

struct pc_stack_query {
    struct pc_process *process;
    uint64_t leaf, leaf_marker;
    int32_t leaf_server;
    struct pc_bytes callers;
    uint64_t callers_hash; // From pc_callers_hash().
    bool unwound;          // The user callers are within their calls, whatever the recorder's habit.
    unsigned sample_flags;

    uint32_t stack; // The answer.
};

static inline uint64_t pc_callers_hash(const struct pc_context *ctx, struct pc_bytes callers) {
    return pc_hash_bytes(ctx->seed, callers.data, callers.size);
}

enum { PC_QUERIES_AT_ONCE = 32 };

/** Cache misses are the cost, and those of several queries overlap. */
void pc_stacks_resolve(struct pc_stacks *stacks, struct pc_stack_query *queries, size_t count);

/** The process has ended, so what is cached for it is stale. */
void pc_stacks_retire(struct pc_stacks *stacks, struct pc_process *process);
/** Forgets everything if the cache has grown large, or mostly stale. */
void pc_stacks_bound(struct pc_stacks *stacks);
void pc_stacks_forget(struct pc_stacks *stacks);
