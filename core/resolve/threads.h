// The threads and processes of a recording, as they are at the event that is being resolved.
//
// A thread is found by its tid, and the threads of a pid share one address space. The profile has a row for
// each name that a thread had when it was sampled, so renaming a thread makes a new row.
#pragma once

#include "core/model/stream.h"
#include "core/resolve/address_space.h"

struct pc_process {
    int32_t pid;
    uint32_t name; // String: its main thread's.
    struct pc_address_space space;
    bool is_server;      // Other processes' stacks run through it.
    bool has_code_loads; // From a jitdump.
};

struct pc_live_thread {
    int32_t tid;
    uint32_t name; // String; 0 until something names it.
    struct pc_process *process;
    uint32_t row, process_name_in_row; // In the profile; 0 if it has to be made anew.
};

/** Threads and processes never move. */
struct pc_threads {
    struct pc_feed *feed;
    const struct pc_quirks *quirks;
    struct pc_arena *arena;
    struct pc_address_spaces spaces;
    PC_VEC(struct pc_process *) processes;
    PC_VEC(struct pc_live_thread *) threads;
    struct pc_map by_pid, by_tid;
};

void pc_threads_init(struct pc_threads *threads, struct pc_arena *arena, struct pc_feed *feed,
                     const struct pc_quirks *quirks);

/** These two find or add; NULL on failure. */
struct pc_process *pc_threads_process(struct pc_threads *threads, int32_t pid);
struct pc_live_thread *pc_threads_get(struct pc_threads *threads, int32_t pid, int32_t tid);

void pc_threads_rename(struct pc_live_thread *thread, uint32_t name);
/** Returns the child, or NULL on failure. */
struct pc_live_thread *pc_threads_fork(struct pc_threads *threads, struct pc_live_thread *parent,
                                       const struct pc_event *fork);
/** The thread under its present name, in the profile. */
uint32_t pc_threads_row(struct pc_threads *threads, struct pc_live_thread *thread);
