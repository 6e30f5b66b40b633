// Work that may run beside the caller: on a thread of its own if the options allow threads, else at
// once. Its result must not depend on which.
#pragma once

#include "core/base/context.h"

#include <pthread.h>

/** All zero is an idle task. It must not move while it runs. */
struct pc_task {
    pthread_t thread;
    bool running;
};

void pc_task_start(struct pc_context *ctx, struct pc_task *task, void *(*run)(void *), void *argument);
/** As pc_task_start, but returns false, without running anything, if there can be no thread. */
bool pc_task_spawn(struct pc_context *ctx, struct pc_task *task, void *(*run)(void *), void *argument);
/** Does nothing for an idle task. */
void pc_task_wait(struct pc_task *task);
