// Lets threads take turns at something, in the order of their tickets: 0, 1, 2 and so on.
//
// It is meant for turns of some microseconds, which is less than it takes to wake a thread. So the thread
// that is next stays awake for a moment, and only those behind it go to sleep at once.
#pragma once

#include "core/base/parallel.h"
#include "core/os/thread.h"

#include <stdatomic.h>

struct pc_turns {
    _Atomic uint64_t current;
    struct pc_os_mutex lock;
    struct pc_os_condition has_come[PC_MOST_THREADS]; // By ticket, so that only one thread is woken.
};

void pc_turns_init(struct pc_turns *turns);
void pc_turns_deinit(struct pc_turns *turns);
/** Returns once every earlier ticket has had its turn. */
void pc_turn_begin(struct pc_turns *turns, uint64_t ticket);
void pc_turn_end(struct pc_turns *turns);
