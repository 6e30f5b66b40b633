// Measures how long a sample lasts: from its own time until its thread is seen running again.
//
// A sample of sched:sched_switch says where a thread left the CPU, but not for how long. So it is held here,
// at most one for each thread, until something ends the wait:
//
//     100 sched_switch of thread 7      the wait begins
//     150 switch-in record of thread 7  it ends, and the sample comes back with a length of 50
//
// The thread's next sample ends it too. That is the rule of simpleperf's scripts (ProcessSampleRecord and
// ProcessSwitchRecord in its report_lib_interface.cpp). An input without switch records may still tell the
// exact moment, as the sched_switch of another thread names the one that runs next.
#pragma once

#include "core/transform/stages.h"

/** Takes back a held sample. A length of 0 means that its end is unknown. */
typedef void pc_wait_ended(struct pc_transform *owner, struct pc_held held, int64_t length_ns);

struct pc_waits {
    struct pc_transform *owner;
    pc_wait_ended *ended;
    bool has_switch_records;
    PC_VEC(struct pc_wait) rows;
    struct pc_map row_of_thread; // 1 + index.
    pc_u32_vec begun;            // The rows that have had a wait since all were last ended.
};

void pc_waits_init(struct pc_waits *waits, struct pc_transform *owner, pc_wait_ended *ended);

/* A thread is given by its pc_thread_key(). */

/** The thread must not be waiting. */
void pc_waits_begin(struct pc_waits *waits, uint64_t thread, struct pc_held held);
/** Ends the thread's wait, if it has one. */
void pc_waits_end(struct pc_waits *waits, uint64_t thread, uint64_t time_ns);
/** Notes that a sched_switch has handed the CPU to the thread. */
void pc_waits_note_chosen(struct pc_waits *waits, uint64_t thread, uint64_t time_ns);
/** For when no end can be expected any more. It takes time only for threads that have waited since the last
 *  call. */
void pc_waits_end_all(struct pc_waits *waits);
