// The target's view of processes and threads: which ids they have there, and which names it was told.
#pragma once

#include "core/model/stream.h"
#include "core/synthesize/target.h"

struct pc_process_view {
    int32_t pid;
    bool gone;          // Its pid passed to a thread of another process, so the target forgot it.
    uint32_t mapped;    // The set of spans that the target knows; their values are regions.
    uint32_t state;     // No other process has it, and it changes whenever a span is replaced.
    uint32_t told_from; // The last of the source's mappings that was passed on in full.
};

struct pc_thread_view {
    int32_t tid;
    uint32_t process;
    uint32_t name;
};

/** Ready for use once the first four are set and the rest is zero. Rows count from 1. */
struct pc_thread_views {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_target_rules *rules;
    pc_setup_vec *setup;
    PC_VEC(struct pc_process_view) processes;
    PC_VEC(struct pc_thread_view) threads;
    uint32_t states;
    uint64_t renumbered;

    struct pc_map by_pid, by_tid, stand_ins, by_names;
    int32_t made_up_ids;
};

/** The view of one of the profile's threads, after adding to `setup` whatever makes it true. 0 on failure. */
uint32_t pc_thread_view(struct pc_thread_views *views, uint32_t thread);
