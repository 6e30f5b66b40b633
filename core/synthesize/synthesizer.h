// Turns resolved samples back into what a recording holds: ids, times, call chains of addresses, and the
// thread names and mappings that make another tool read them as they were meant.
//
// It keeps the target's view of each process, and asks for a record only when a sample needs one. So it
// does not matter what the source's or the target's tools do on fork, exec or exit. Whatever the source
// lacks is made up: mappings, addresses, ids and times.
#pragma once

#include "core/synthesize/layout.h"
#include "core/synthesize/threads.h"

struct pc_synthesizer {
    /** A writer reads `layout.setup` and empties it after each call, and the files at the end. */
    struct pc_layout layout;
    struct pc_thread_views views;

    PC_VEC(struct pc_placed_frame) frames;
    struct pc_buffer chain;
    PC_VEC(struct pc_mapping_history)
    history; // The source's mappings; each links to its process's previous one.
    struct pc_map last_mapped;
    pc_u32_vec pending;
    uint64_t clock_ns;
    uint64_t forks_and_exits, labelled;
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

/** With `all_mappings`, the target learns all that the process has, as unwinding needs them. False if
 *  the context failed, as it does for a negative value. */
bool pc_synthesize_sample(struct pc_synthesizer *synthesizer, const struct pc_sample *sample,
                          bool all_mappings, struct pc_placed_sample *out);
/** Record `index` of a sample's `count`: the sample with its share of the period, and with a time. */
struct pc_sample pc_synthesize_part(struct pc_synthesizer *synthesizer, const struct pc_sample *sample,
                                    uint64_t index, uint64_t count);
struct pc_placed_thread pc_synthesize_thread(struct pc_synthesizer *synthesizer, uint32_t thread);

/** Takes note of a mapping, fork or exit. */
void pc_synthesizer_follow(struct pc_synthesizer *synthesizer, const struct pc_change *change);
void pc_synthesizer_end_input(struct pc_synthesizer *synthesizer);
/** Tells the report what was changed or left out. */
void pc_synthesizer_report(const struct pc_synthesizer *synthesizer);
