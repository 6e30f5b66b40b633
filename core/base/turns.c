#include "core/base/turns.h"

#include "core/os/system.h"

enum { AWAKE_NS = 60000 };

void pc_turns_init(struct pc_turns *turns) {
    atomic_init(&turns->current, 0);
    pc_os_mutex_init(&turns->lock);
    for (size_t i = 0; i < PC_MOST_THREADS; i++)
        pc_os_condition_init(&turns->has_come[i]);
}

void pc_turns_deinit(struct pc_turns *turns) {
    pc_os_mutex_deinit(&turns->lock);
    for (size_t i = 0; i < PC_MOST_THREADS; i++)
        pc_os_condition_deinit(&turns->has_come[i]);
}

void pc_turn_begin(struct pc_turns *turns, uint64_t ticket) {
    if (atomic_load(&turns->current) + 1 == ticket) {
        const uint64_t start_ns = pc_os_monotonic_ns();
        while (atomic_load(&turns->current) != ticket && pc_os_monotonic_ns() - start_ns < AWAKE_NS) {
        }
    }
    if (atomic_load(&turns->current) == ticket)
        return;
    pc_os_lock(&turns->lock);
    while (atomic_load(&turns->current) != ticket)
        pc_os_wait(&turns->has_come[ticket % PC_MOST_THREADS], &turns->lock);
    pc_os_unlock(&turns->lock);
}

void pc_turn_end(struct pc_turns *turns) {
    pc_os_lock(&turns->lock);
    const uint64_t next = atomic_fetch_add(&turns->current, 1) + 1;
    pc_os_wake_all(&turns->has_come[next % PC_MOST_THREADS]);
    pc_os_unlock(&turns->lock);
}
