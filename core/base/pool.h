// The worker pool: the one place where threads start.
//
// A converter owns a pool of `threads` - 1 workers, as the caller's thread works too. A worker is started
// when a task first finds no idle one, so a small job starts none. A task's result must not depend on where
// it runs: without a pool, or when no worker gets to it, it runs on the thread that starts it or waits for
// it.
//
//     struct pc_task task;
//     pc_task_start(ctx->pool, &task, compress, &piece);
//     ...
//     pc_task_wait(&task);
#pragma once

#include <stdbool.h>

struct pc_pool;

/** All zero is an idle task. It must not move between its start and pc_task_wait(). */
struct pc_task {
    struct pc_pool *pool; // NULL while the task is idle.
    void (*run)(void *argument);
    void *argument;
    struct pc_task *next;
    enum { PC_TASK_QUEUED, PC_TASK_RUNNING, PC_TASK_DONE } state;
};

/** NULL for no workers, or if memory is short. Every function takes NULL as a pool without workers. */
struct pc_pool *pc_pool_create(unsigned workers);
/** Every task must have been waited for. */
void pc_pool_destroy(struct pc_pool *pool);
unsigned pc_pool_workers(const struct pc_pool *pool);

void pc_task_start(struct pc_pool *pool, struct pc_task *task, void (*run)(void *), void *argument);
/** For a task that has to run beside the caller, as one that takes work from it does. Returns false, and runs
 *  nothing, unless a worker is free for it. */
bool pc_task_start_beside(struct pc_pool *pool, struct pc_task *task, void (*run)(void *), void *argument);
/** Makes the task idle again. While it waits, the caller works on tasks that no worker has taken. */
void pc_task_wait(struct pc_task *task);
