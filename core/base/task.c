#include "core/base/task.h"

#include <signal.h>

bool pc_task_spawn(struct pc_context *ctx, struct pc_task *task, void *(*run)(void *), void *argument) {
    if (ctx->options.threads <= 1)
        return false;
    // The program's signals should interrupt its own threads, not ours.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    task->running = pthread_create(&task->thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return task->running;
}

void pc_task_start(struct pc_context *ctx, struct pc_task *task, void *(*run)(void *), void *argument) {
    if (!pc_task_spawn(ctx, task, run, argument))
        run(argument);
}

void pc_task_wait(struct pc_task *task) {
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}
