#include "core/base/pool.h"

#include "core/os/thread.h"

#include <stdlib.h>

enum { MOST_WORKERS = 1024 };

struct pc_pool {
    struct pc_os_mutex lock; // Guards the rest, and the tasks' `next` and `state`.
    struct pc_os_condition has_work, has_finished;
    struct pc_task *queue;  // The oldest first. Any thread may run these.
    struct pc_task *beside; // Only a worker may run these, and each has one set aside.
    unsigned most, started;
    unsigned unfinished; // Tasks that are queued or running.
    bool closing;
    struct pc_os_thread workers[];
};

struct pc_pool *pc_pool_create(unsigned workers) {
    workers = workers < MOST_WORKERS ? workers : MOST_WORKERS;
    struct pc_pool *pool = workers ? calloc(1, sizeof *pool + workers * sizeof *pool->workers) : NULL;
    if (!pool)
        return NULL;
    pc_os_mutex_init(&pool->lock);
    pc_os_condition_init(&pool->has_work);
    pc_os_condition_init(&pool->has_finished);
    pool->most = workers;
    return pool;
}

void pc_pool_destroy(struct pc_pool *pool) {
    if (!pool)
        return;
    pc_os_lock(&pool->lock);
    pool->closing = true;
    pc_os_wake_all(&pool->has_work);
    pc_os_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        pc_os_thread_join(&pool->workers[i]);
    pc_os_condition_deinit(&pool->has_work);
    pc_os_condition_deinit(&pool->has_finished);
    pc_os_mutex_deinit(&pool->lock);
    free(pool);
}

unsigned pc_pool_workers(const struct pc_pool *pool) {
    return pool ? pool->most : 0;
}

/** Runs the first task of a list. The lock is held before and after, but not meanwhile. */
static void run_first(struct pc_pool *pool, struct pc_task **list) {
    struct pc_task *task = *list;
    *list = task->next;
    task->state = PC_TASK_RUNNING;
    pc_os_unlock(&pool->lock);
    task->run(task->argument);
    pc_os_lock(&pool->lock);
    task->state = PC_TASK_DONE;
    pool->unfinished--;
    pc_os_wake_all(&pool->has_finished);
}

static void *work(void *argument) {
    struct pc_pool *pool = argument;
    pc_os_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->beside || pool->queue)
            run_first(pool, pool->beside ? &pool->beside : &pool->queue);
        else
            pc_os_wait(&pool->has_work, &pool->lock);
    }
    pc_os_unlock(&pool->lock);
    return NULL;
}

/** Whether there is a worker for one more task, after starting one if need be. */
static bool find_worker(struct pc_pool *pool) {
    if (pool->unfinished >= pool->started && pool->started < pool->most &&
        pc_os_thread_start(&pool->workers[pool->started], work, pool))
        pool->started++;
    return pool->unfinished < pool->started;
}

static void append(struct pc_pool *pool, struct pc_task **list, struct pc_task *task, void (*run)(void *),
                   void *argument) {
    *task = (struct pc_task){.pool = pool, .run = run, .argument = argument, .state = PC_TASK_QUEUED};
    while (*list)
        list = &(*list)->next;
    *list = task;
    pool->unfinished++;
    pc_os_wake_one(&pool->has_work);
}

void pc_task_start(struct pc_pool *pool, struct pc_task *task, void (*run)(void *), void *argument) {
    if (!pool) {
        *task = (struct pc_task){0};
        run(argument);
        return;
    }
    pc_os_lock(&pool->lock);
    find_worker(pool);
    append(pool, &pool->queue, task, run, argument);
    pc_os_unlock(&pool->lock);
}

bool pc_task_start_beside(struct pc_pool *pool, struct pc_task *task, void (*run)(void *), void *argument) {
    if (!pool)
        return false;
    pc_os_lock(&pool->lock);
    bool has_worker = find_worker(pool);
    if (has_worker)
        append(pool, &pool->beside, task, run, argument);
    pc_os_unlock(&pool->lock);
    return has_worker;
}

void pc_task_wait(struct pc_task *task) {
    struct pc_pool *pool = task->pool;
    if (!pool)
        return;
    pc_os_lock(&pool->lock);
    while (task->state != PC_TASK_DONE) {
        if (pool->queue)
            run_first(pool, &pool->queue);
        else
            pc_os_wait(&pool->has_finished, &pool->lock);
    }
    pc_os_unlock(&pool->lock);
    task->pool = NULL;
}
