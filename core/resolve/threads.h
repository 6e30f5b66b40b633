// The threads and processes of a recording, as they are at the event that is being resolved.
//
// A thread is found by its tid, and belongs to the process of its pid. The profile has a row for
// each name that a thread had when it was sampled, so renaming a thread makes a new row.
#pragma once

#include "core/model/stream.h"

struct pc_process {
    int32_t pid;
    uint32_t name;       // String: its main thread's.
    bool has_code_loads; // From a jitdump.
    bool is_prepared;    // It has had a sample since its mappings last changed.
    bool shares_sites;   // See PC_SPACE_SHARES_SITES.
};

struct pc_live_thread {
    int32_t tid;
    uint32_t name; // String; 0 until something names it.
    struct pc_process *process;
    uint32_t row, process_name_in_row; // In the profile; 0 if it has to be made anew.
    uint32_t series;                   // A guess at its next sample's: that of its last.
};

/** Threads and processes never move. */
struct pc_threads {
    struct pc_feed *feed;
    const struct pc_quirks *quirks;
    struct pc_arena *arena;
    PC_VEC(struct pc_process *) processes;
    PC_VEC(struct pc_live_thread *) threads;
    struct pc_map by_pid, by_tid;
};

void pc_threads_init(struct pc_threads *threads, struct pc_arena *arena, struct pc_feed *feed,
                     const struct pc_quirks *quirks);

/** `thread` is the one that has had the tid in another process, or NULL. */
struct pc_live_thread *pc_threads_add(struct pc_threads *threads, int32_t pid, int32_t tid,
                                      struct pc_live_thread *thread);

/** Finds or adds; NULL on failure. */
static inline struct pc_live_thread *pc_threads_get(struct pc_threads *threads, int32_t pid, int32_t tid) {
    const uint32_t row = pc_map_get(&threads->by_tid, (uint32_t)tid, 0);
    struct pc_live_thread *thread = row ? threads->threads.at[row - 1] : NULL;
    return thread && thread->process->pid == pid ? thread : pc_threads_add(threads, pid, tid, thread);
}

void pc_threads_rename(struct pc_live_thread *thread, uint32_t name);
uint32_t pc_threads_make_row(struct pc_threads *threads, struct pc_live_thread *thread);

/** The thread under its present name, in the profile. */
static inline uint32_t pc_threads_row(struct pc_threads *threads, struct pc_live_thread *thread) {
    return thread->row && thread->process_name_in_row == thread->process->name
               ? thread->row
               : pc_threads_make_row(threads, thread);
}
