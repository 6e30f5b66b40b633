#include "core/base/task.h"

#include <signal.h>

bool pc_task_spawn(struct pc_context *ctx, struct pc_task *task, void *(*run)(void *), void *argument) {
    enum { STACK_BYTES = 8 << 20 }; // macOS and musl would give too little for demangling.
    pthread_attr_t attributes;
    if (ctx->options.threads <= 1 || pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // The program's signals should interrupt its own threads, not ours.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    task->running = pthread_create(&task->thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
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
