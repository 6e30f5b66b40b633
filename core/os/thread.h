// Threads and locks. Work goes to the pool in core/base/pool.h, which is what starts threads.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* These hold the system's own objects, whose headers stay out of the rest of the library. None may be moved.
 */
struct pc_os_thread {
    uint64_t opaque[3];
};
struct pc_os_mutex {
    uint64_t opaque[8];
};
struct pc_os_condition {
    uint64_t opaque[8];
};

/** The thread has a large stack, and leaves signals to the program's own threads. */
bool pc_os_thread_start(struct pc_os_thread *thread, void *(*run)(void *), void *argument);
void pc_os_thread_join(struct pc_os_thread *thread);

void pc_os_mutex_init(struct pc_os_mutex *mutex);
void pc_os_mutex_deinit(struct pc_os_mutex *mutex);
void pc_os_lock(struct pc_os_mutex *mutex);
void pc_os_unlock(struct pc_os_mutex *mutex);

void pc_os_condition_init(struct pc_os_condition *condition);
void pc_os_condition_deinit(struct pc_os_condition *condition);
/** Unlocks the mutex while it waits. It may return for no reason, so call it in a loop. */
void pc_os_wait(struct pc_os_condition *condition, struct pc_os_mutex *mutex);
void pc_os_wake_one(struct pc_os_condition *condition);
void pc_os_wake_all(struct pc_os_condition *condition);
