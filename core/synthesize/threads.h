// Follows what the target's tools believe about processes and threads, having read the records so far: which
// ids there are, what each thread is called, and what each process has mapped. A "view" is that belief.
//
// Before a sample is written, its thread's view is compared with the truth, and a set-up record is asked for
// wherever they differ.
#pragma once

#include "core/model/range_tree.h"
#include "core/model/stream.h"
#include "core/synthesize/target.h"

struct pc_process_view {
    int32_t pid;
    bool gone;                   // Its pid passed to a thread of another process, so the target forgot it.
    bool exited;                 // Its main thread has, so the target may have forgotten all its mappings.
    bool remaps;                 // It is used again after that, and they are yet to be asked for.
    uint32_t exits;              // How often that has happened.
    struct pc_range_tree mapped; // The values are regions of the layout.
    uint32_t generation; // Of `mapped`. No other process has it, and it changes when a range is replaced.
    uint32_t told_from;  // The last of the source's mappings that was passed on in full.
};

struct pc_thread_view {
    int32_t tid;
    uint32_t process;
    uint32_t name;
    bool exited;            // The target may have forgotten the thread.
    bool renames;           // It is used again after that, and its name is yet to be asked for.
    uint32_t process_exits; // Those of its process when it joined.
};

/** Rows count from 1. */
struct pc_thread_views {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_target_rules *rules;
    pc_setup_vec *setup;
    PC_VEC(struct pc_process_view) processes;
    PC_VEC(struct pc_thread_view) threads;
    uint32_t generations;
    uint64_t renumbered; // Ids that the target could not take.

    struct pc_map by_pid, by_tid, stand_ins, by_names;
    int32_t made_up_ids;
};

/** Set-up records are added to `setup`. */
void pc_thread_views_init(struct pc_thread_views *views, struct pc_job *job, struct pc_arena *arena,
                          const struct pc_target_rules *rules, pc_setup_vec *setup);

/** The view of one of the profile's threads, after adding to `setup` whatever makes it true. 0 on failure. */
uint32_t pc_thread_view(struct pc_thread_views *views, uint32_t thread);
/** The same for a thread that has no sample here, and so is not given a name unless it has one. */
uint32_t pc_thread_view_unsampled(struct pc_thread_views *views, uint32_t thread);
/** The view of a process, which is not 0 unless the context failed. */
uint32_t pc_process_view(struct pc_thread_views *views, int32_t pid);

/** Whether all targets read this PC_CHANGE_FORK alike: as a new process, or a new thread of the parent's. */
bool pc_fork_is_sound(const struct pc_profile *profile, const struct pc_change *fork);
/** Asks for the record of a sound fork, and returns the child's view. `parent` is the parent's. In a target
 *  that ignores forks, both are 0. */
uint32_t pc_thread_views_fork(struct pc_thread_views *views, const struct pc_change *fork, uint32_t parent);
/** Asks for the record of a PC_CHANGE_EXIT. */
void pc_thread_views_exit(struct pc_thread_views *views, const struct pc_change *change);
