// A worker holds all that one thread needs to count batches of samples, without a word with the other
// threads.
//
// Counting a sample turns its leaf into a site (sites.h), and its callers into the number of a raw chain.
// A million samples hold far fewer distinct chains, and only one that the worker has not met before has its
// addresses looked up. The leaf is no part of the chain, since most stacks differ from some other in the leaf
// alone.
//
// Each worker has tables of its own, and so may count a chain that another has too. That costs little: common
// chains are few, and rare ones are seldom seen twice. Naming and interning then merge what is equal.
#pragma once

#include "core/base/fingerprint_map.h"
#include "core/resolve/dumps.h"
#include "core/resolve/raw_chain.h"
#include "core/resolve/sites.h"

/** What a worker has counted in one segment. Each arena is freed as soon as the steps are done with it. */
struct pc_worker_counts {
    struct pc_arena site_arena, chain_arena, log_arena;
    struct pc_sites sites;
    struct pc_fingerprint_map chain_numbers;
    PC_VEC(struct pc_raw_chain) chains; // Row 0 is "none".
    PC_VEC(struct pc_sample_payload) payloads;
    struct pc_arena chain_sites, log; // Freed part by part.

    /* By site, once they are named. These are in `chain_arena`. */
    uint32_t *frames;
    struct pc_leaf *leaves;

    PC_VEC(struct pc_variant) variants; // See chains.h.
};

struct pc_worker {
    struct pc_arena arena;
    const struct pc_job *job;
    const struct pc_quirks *quirks;
    struct pc_fingerprint_secret secret;
    struct pc_batch batch;
    struct pc_spaces spaces;
    size_t changes_seen; // Of the follower's list.
    struct pc_dumps dumps;
    pc_u32_vec new_sites; // Of a group's new chains, one after another.
    struct pc_worker_counts counts;
};

/** It takes over the unwinder, which may be NULL after a failure. NULL on failure. */
struct pc_worker *pc_worker_create(const struct pc_job *job, const struct pc_quirks *quirks,
                                   struct pc_block_store *blocks, struct pc_unwinder *unwinder,
                                   struct pc_symbolizer_lock symbolizer_lock);
void pc_worker_destroy(struct pc_worker *worker);

/** Gives the batch its place in the segment's log, and a copy of those of all `changes` that are new to the
 * worker. */
void pc_worker_close_batch(struct pc_worker *worker, struct pc_segment *segment,
                           const struct pc_space_change *changes, size_t change_count);
/** Counts the batch that was closed, and empties it. Only unwinding shares anything with other workers. */
void pc_worker_count(struct pc_worker *worker);
/** Frees what only counting needs, when the segment has ended. */
void pc_worker_stop(struct pc_worker *worker);
/** Plays those of `changes` that are new to it. The list then starts afresh. */
void pc_worker_catch_up(struct pc_worker *worker, const struct pc_space_change *changes, size_t change_count);
/** Forgets the segment, and is ready for another. */
void pc_worker_restart(struct pc_worker *worker);
