#include "core/base/parallel.h"

#include "core/base/context.h"
#include "core/os/thread.h"

static size_t threads_for(const struct pc_pool *pool, size_t pieces) {
    return PC_MIN(PC_MIN(pc_pool_workers(pool) + 1, PC_MOST_THREADS), pieces);
}

/** One of the threads is the caller's. */
static void run_on_threads(struct pc_pool *pool, size_t threads, void (*run)(void *), void *argument) {
    struct pc_task tasks[PC_MOST_THREADS];
    for (size_t i = 1; i < threads; i++)
        pc_task_start(pool, &tasks[i], run, argument);
    run(argument);
    for (size_t i = 1; i < threads; i++)
        pc_task_wait(&tasks[i]);
}

/* ---- In any order ---- */

struct loop {
    size_t count;
    void (*run)(void *user, size_t index);
    void *user;
    atomic_size_t next;
};

static void run_loop(void *argument) {
    struct loop *loop = argument;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->run(loop->user, index);
}

void pc_for_each(struct pc_pool *pool, size_t count, void (*run)(void *user, size_t index), void *user) {
    struct loop loop = {.count = count, .run = run, .user = user};
    run_on_threads(pool, threads_for(pool, count), run_loop, &loop);
}

/* ---- In order ----
 *
 * No thread waits for its turn. It leaves a prepared piece in its slot and goes on to another, and whichever
 * thread finds the oldest piece ready finishes that. */

struct ring {
    struct pc_ordered_work work;
    size_t slots;
    struct pc_os_mutex lock; // Guards what follows.
    struct pc_os_condition has_free_slot;
    size_t started, finished;
    bool is_ready[PC_MOST_SLOTS];
};

/** These two hold the lock before and after, but not meanwhile. */
static void prepare_next(struct ring *ring) {
    const size_t index = ring->started++, slot = index % ring->slots;
    if (ring->started == ring->work.count)
        pc_os_wake_all(&ring->has_free_slot); // None is needed any more.
    pc_os_unlock(&ring->lock);
    ring->work.prepare(ring->work.user, index, slot);
    pc_os_lock(&ring->lock);
    ring->is_ready[slot] = true;
}

static void finish_oldest(struct ring *ring) {
    const size_t index = ring->finished, slot = index % ring->slots;
    ring->is_ready[slot] = false;
    pc_os_unlock(&ring->lock);
    ring->work.finish(ring->work.user, index, slot);
    pc_os_lock(&ring->lock);
    ring->finished++;
    pc_os_wake_one(&ring->has_free_slot);
}

static void run_ring(void *argument) {
    struct ring *ring = argument;
    pc_os_lock(&ring->lock);
    while (ring->is_ready[ring->finished % ring->slots] || ring->started < ring->work.count) {
        if (ring->is_ready[ring->finished % ring->slots])
            finish_oldest(ring);
        else if (ring->started - ring->finished < ring->slots)
            prepare_next(ring);
        else
            pc_os_wait(&ring->has_free_slot, &ring->lock);
    }
    pc_os_unlock(&ring->lock);
}

void pc_for_each_in_order(struct pc_pool *pool, struct pc_ordered_work work) {
    const size_t threads = threads_for(pool, work.count);
    struct ring ring = {.work = work, .slots = threads > 1 ? 2 * threads : 1};
    pc_os_mutex_init(&ring.lock);
    pc_os_condition_init(&ring.has_free_slot);
    run_on_threads(pool, threads, run_ring, &ring);
    pc_os_condition_deinit(&ring.has_free_slot);
    pc_os_mutex_deinit(&ring.lock);
}
