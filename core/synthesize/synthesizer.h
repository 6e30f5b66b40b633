// Turns resolved samples back into what a recording holds: ids, times, call chains of addresses, and the
// thread names and mappings that make another tool read them as they were meant.
//
// The recorders' tools disagree on what a fork, an exit or an overlapping mapping does. So the synthesizer
// follows what the target believes, and asks for a record wherever a sample would be misread. Whatever the
// source lacks is made up: mappings, addresses, ids and times.
//
//     threads.h          the target's view of threads      layout.h    an address for each frame
//     mappings.h         its view of their mappings        files.h     the mapped files and their symbols
#pragma once

#include "core/synthesize/mappings.h"

/** A chain of callers that all have their usual places, in mappings that a process has. */
struct pc_settled_chain {
    uint32_t generation;   // Of that process's mappings; 0 if the chain is not settled.
    uint32_t kernel_depth; // So many are in the kernel, and they come first.
};

struct pc_synthesizer {
    /** A writer reads `layout.setup` and empties it after each call, and the files at the end. */
    struct pc_layout layout;
    struct pc_thread_views views;
    struct pc_mapping_views mappings;

    PC_VEC(struct pc_placed_frame) frames;
    PC_VEC(struct pc_settled_chain) settled; // By the profile's chain.
    struct pc_buffer chain;
    uint64_t clock_ns;
    uint64_t unsound_forks_and_exits, labelled;
    bool expands_inlined_calls;
};

struct pc_placed_thread {
    int32_t pid, tid;
};

/** Valid until the next sample is placed. */
struct pc_placed_sample {
    struct pc_placed_thread thread;
    uint64_t count;        // Of records; more than 1 where the input holds sums.
    struct pc_bytes chain; // Little-endian u64s from the leaf on, each part after its context.
    uint64_t leaf;
    bool in_kernel;
};

/** It must not move afterwards. */
bool pc_synthesizer_init(struct pc_synthesizer *synthesizer, struct pc_job *job, struct pc_arena *arena,
                         const struct pc_target_rules *rules);

/** Starts to load what samples with these stacks will need into the CPU's cache. */
void pc_synthesizer_expect(const struct pc_synthesizer *synthesizer, const uint32_t *stacks, size_t count);
/** With `all_mappings`, the target learns all that the process has, as unwinding needs them. False if
 *  the context failed, as it does for a negative value. */
bool pc_synthesize_sample(struct pc_synthesizer *synthesizer, const struct pc_sample *sample,
                          bool all_mappings, struct pc_placed_sample *out);
/** Record `index` of a sample's `count`: the sample with its share of the period, and with a time. */
struct pc_sample pc_synthesize_part(struct pc_synthesizer *synthesizer, const struct pc_sample *sample,
                                    uint64_t index, uint64_t count);
struct pc_placed_thread pc_synthesize_thread(struct pc_synthesizer *synthesizer, uint32_t thread);

/** Passes on a mapping, fork or exit. */
void pc_synthesizer_follow(struct pc_synthesizer *synthesizer, const struct pc_change *change);
void pc_synthesizer_end_input(struct pc_synthesizer *synthesizer);
/** After the last input: asks for the mappings that are still missing. */
void pc_synthesizer_finish(struct pc_synthesizer *synthesizer);
/** Tells the report what was changed or left out. */
void pc_synthesizer_report(const struct pc_synthesizer *synthesizer);
