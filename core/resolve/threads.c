#include "core/resolve/threads.h"

#include <inttypes.h>
#include <stdio.h>

void pc_threads_init(struct pc_threads *threads, struct pc_arena *arena, struct pc_feed *feed,
                     const struct pc_quirks *quirks) {
    *threads = (struct pc_threads){.feed = feed, .quirks = quirks, .arena = arena};
}

static struct pc_process *process_of(struct pc_threads *threads, int32_t pid) {
    uint32_t row = pc_map_get(&threads->by_pid, (uint32_t)pid, 0);
    if (row)
        return threads->processes.at[row - 1];
    struct pc_process *process = PC_NEW(threads->arena, struct pc_process);
    if (!process || !PC_VEC_PUSH(threads->arena, &threads->processes, process) ||
        !pc_map_put(threads->arena, &threads->by_pid, (uint32_t)pid, 0, (uint32_t)threads->processes.count))
        return NULL;
    process->pid = pid;
    return process;
}

struct pc_live_thread *pc_threads_add(struct pc_threads *threads, int32_t pid, int32_t tid,
                                      struct pc_live_thread *thread) {
    struct pc_process *process = process_of(threads, pid);
    if (!process)
        return NULL;
    // A dying thread's records can lack its pid. Otherwise the tid now belongs to another thread.
    bool is_same = thread && (pid == PC_NO_ID || thread->process->pid == PC_NO_ID);
    uint32_t name = is_same ? thread->name : threads->quirks->threads_inherit_name ? process->name : 0;
    if (!thread) {
        thread = PC_NEW(threads->arena, struct pc_live_thread);
        if (!thread || !PC_VEC_PUSH(threads->arena, &threads->threads, thread) ||
            !pc_map_put(threads->arena, &threads->by_tid, (uint32_t)tid, 0, (uint32_t)threads->threads.count))
            return NULL;
    }
    *thread = (struct pc_live_thread){.tid = tid, .name = name, .process = process};
    return thread;
}

void pc_threads_rename(struct pc_live_thread *thread, uint32_t name) {
    thread->name = name;
    thread->row = 0;
    if (thread->tid == thread->process->pid)
        thread->process->name = name;
}

/** What perf calls a thread that nothing has named (thread__new in its thread.c). */
static uint32_t stand_in_name(struct pc_profile *profile, int32_t tid) {
    char name[16];
    (void)snprintf(name, sizeof name, ":%" PRId32, tid);
    return pc_profile_string(profile, pc_bytes_str(tid == 0 ? "swapper" : name));
}

uint32_t pc_threads_make_row(struct pc_threads *threads, struct pc_live_thread *thread) {
    const struct pc_process *process = thread->process;
    struct pc_profile *profile = threads->feed->job->profile;
    struct pc_thread row = {
        .pid = process->pid, .tid = thread->tid, .name = thread->name, .process_name = process->name};
    if (!row.name)
        row.name = stand_in_name(profile, thread->tid);
    if (!row.process_name && row.pid == row.tid)
        row.process_name = row.name;
    thread->process_name_in_row = process->name;
    thread->row = pc_feed_thread(threads->feed, row);
    return thread->row;
}
