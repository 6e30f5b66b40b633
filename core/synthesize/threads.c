#include "core/synthesize/threads.h"

#include <stdio.h>

enum { FIRST_MADE_UP_ID = 5000000 }; // Above any that Linux gives out.

void pc_thread_views_init(struct pc_thread_views *views, struct pc_job *job, struct pc_arena *arena,
                          const struct pc_target_rules *rules, pc_setup_vec *setup) {
    *views = (struct pc_thread_views){.job = job, .arena = arena, .rules = rules, .setup = setup};
}

static uint32_t view_of_tid(const struct pc_thread_views *views, int32_t tid) {
    return pc_map_get(&views->by_tid, (uint32_t)tid, 0);
}

static int32_t make_up_id(struct pc_thread_views *views) {
    while (view_of_tid(views, FIRST_MADE_UP_ID + views->made_up_ids))
        views->made_up_ids++;
    return FIRST_MADE_UP_ID + views->made_up_ids++;
}

static void tell(struct pc_thread_views *views, const struct pc_thread_view *thread, struct pc_setup setup) {
    setup.pid = views->processes.at[thread->process].pid;
    setup.tid = thread->tid;
    PC_VEC_PUSH(views->arena, views->setup, setup);
}

/** A tool that forgets a thread at its exit also lets go of the process's mappings with its main thread:
 *  simpleperf (ThreadTree::ExitThread), and newer perf (machine__process_exit_event). Older perf keeps both,
 *  and samples often follow an exit. So after one, the view counts on neither. */
static void end_thread(struct pc_thread_views *views, uint32_t id, uint64_t time_ns) {
    struct pc_thread_view *thread = &views->threads.at[id];
    struct pc_process_view *process = &views->processes.at[thread->process];
    tell(views, thread,
         (struct pc_setup){
             .kind = PC_SETUP_EXIT, .ppid = process->pid, .ptid = process->pid, .time_ns = time_ns});
    thread->exited = true;
    if (process->pid == thread->tid) {
        process->exited = true;
        process->exits++;
    }
}

/** Makes the view of `tid` that of a new thread of the process, and asks for no record. */
static uint32_t assign_tid(struct pc_thread_views *views, uint32_t process, int32_t tid) {
    uint32_t id = view_of_tid(views, tid);
    if (id) {
        struct pc_process_view *former = &views->processes.at[views->threads.at[id].process];
        former->gone |= former->pid == tid;
    } else {
        id = (uint32_t)PC_MAX(views->threads.count, 1);
        if (!PC_VEC_COVER(views->arena, &views->threads, id))
            return 0;
        pc_map_put(views->arena, &views->by_tid, (uint32_t)tid, 0, id);
    }
    views->threads.at[id] = (struct pc_thread_view){
        .tid = tid, .process = process, .process_exits = views->processes.at[process].exits};
    return id;
}

/** Gives `tid` to the process, whoever had it. simpleperf lets go of a thread at its exit, and perf at the
 *  fork of another with its tid. The parent of that fork is the thread's own process. */
static uint32_t take_tid(struct pc_thread_views *views, uint32_t process, int32_t tid) {
    uint32_t former = view_of_tid(views, tid);
    if (former && !views->threads.at[former].exited)
        end_thread(views, former, 0);
    uint32_t id = assign_tid(views, process, tid);
    int32_t pid = views->processes.at[process].pid;
    if (former)
        tell(views, &views->threads.at[id],
             (struct pc_setup){.kind = PC_SETUP_FORK, .ppid = pid, .ptid = pid});
    return id;
}

static bool can_take_tid(const struct pc_thread_views *views, int32_t tid) {
    return views->rules->moves_threads || !view_of_tid(views, tid);
}

/** `shown` is the pid that the target gets. */
static uint32_t add_process(struct pc_thread_views *views, int32_t pid, int32_t shown) {
    uint32_t id = (uint32_t)PC_MAX(views->processes.count, 1);
    if (!PC_VEC_COVER(views->arena, &views->processes, id))
        return 0;
    views->processes.at[id] = (struct pc_process_view){.pid = shown, .generation = ++views->generations};
    pc_map_put(views->arena, &views->by_pid, (uint32_t)pid, 0, id);
    return id;
}

uint32_t pc_process_view(struct pc_thread_views *views, int32_t pid) {
    uint32_t id = pc_map_get(&views->by_pid, (uint32_t)pid, 0);
    if (id && !views->processes.at[id].gone)
        return id;
    bool keeps_pid = can_take_tid(views, pid);
    views->renumbered += !keeps_pid;
    int32_t shown = keeps_pid ? pid : make_up_id(views);
    id = add_process(views, pid, shown);
    return id && take_tid(views, id, shown) ? id : 0;
}

/** Brings a thread of the process back into use, if it or the process has exited. */
static uint32_t revive(struct pc_thread_views *views, uint32_t id) {
    struct pc_thread_view *thread = &views->threads.at[id];
    struct pc_process_view *process = &views->processes.at[thread->process];
    if (!thread->exited) // It would go on with the mappings that the process had before.
        return take_tid(views, thread->process, thread->tid);
    thread->exited = false;
    thread->renames = true;
    thread->process_exits = process->exits;
    process->remaps |= process->exited;
    process->exited = false;
    return id;
}

static uint32_t thread_in(struct pc_thread_views *views, uint32_t process, int32_t tid) {
    uint32_t id = view_of_tid(views, tid);
    if (id && views->threads.at[id].process == process) {
        const struct pc_thread_view *thread = &views->threads.at[id];
        bool is_current = !thread->exited && thread->process_exits == views->processes.at[process].exits;
        return is_current ? id : revive(views, id);
    }
    if (can_take_tid(views, tid))
        return take_tid(views, process, tid);
    id = pc_map_get(&views->stand_ins, (uint32_t)tid, process);
    if (!id) {
        id = take_tid(views, process, make_up_id(views));
        pc_map_put(views->arena, &views->stand_ins, (uint32_t)tid, process, id);
        views->renumbered++;
    }
    return id;
}

/** What perf shows for a thread that has no name. */
static uint32_t name_of_nameless(struct pc_thread_views *views, int32_t tid) {
    char text[16];
    snprintf(text, sizeof text, ":%d", (int)tid);
    return pc_profile_string(views->job->profile, pc_bytes_str(text));
}

static void set_name(struct pc_thread_views *views, uint32_t id, uint32_t name) {
    struct pc_thread_view *thread = &views->threads.at[id];
    if (!name && (thread->name || views->rules->needs_thread_names))
        name = name_of_nameless(views, thread->tid);
    if (name == thread->name && !(name && thread->renames))
        return;
    tell(views, thread,
         (struct pc_setup){.kind = PC_SETUP_NAME_THREAD, .name = name, .previous_name = thread->name});
    thread->name = name;
    thread->renames = false;
}

/** A recorder's -1, for a thread that is dying, stays. Threads known only by name get an id for each. */
static int32_t tid_of(struct pc_thread_views *views, const struct pc_thread *thread) {
    if (thread->tid != PC_NO_ID)
        return thread->tid;
    if (thread->pid != PC_NO_ID)
        return thread->pid;
    struct pc_bytes name = pc_profile_text(views->job->profile, thread->name);
    if (pc_job_input(views->job)->has_threads && (name.size == 0 || pc_bytes_is(name, ":-1")))
        return PC_NO_ID;
    uint32_t tid = pc_map_get(&views->by_names, thread->name, thread->process_name);
    if (!tid) {
        tid = (uint32_t)make_up_id(views);
        pc_map_put(views->arena, &views->by_names, thread->name, thread->process_name, tid);
    }
    return (int32_t)tid;
}

static uint32_t view_of(struct pc_thread_views *views, uint32_t thread, bool is_sampled) {
    struct pc_thread row = views->job->profile->threads.at[thread];
    int32_t tid = tid_of(views, &row);
    int32_t pid = row.pid == PC_NO_ID ? tid : row.pid;
    uint32_t process = pc_process_view(views, pid);
    uint32_t id = process ? thread_in(views, process, views->processes.at[process].pid) : 0;
    if (id && tid != pid) {
        if (row.process_name)
            set_name(views, id, row.process_name);
        id = thread_in(views, process, tid);
    }
    if (id && (row.name || is_sampled))
        set_name(views, id, row.name);
    return id;
}

uint32_t pc_thread_view(struct pc_thread_views *views, uint32_t thread) {
    return view_of(views, thread, true);
}

uint32_t pc_thread_view_unsampled(struct pc_thread_views *views, uint32_t thread) {
    return view_of(views, thread, false);
}

/* ---- The source's forks and exits ---- */

/** simpleperf ignores any other (ThreadTree::ForkThread), and perf does not. */
bool pc_fork_is_sound(const struct pc_profile *profile, const struct pc_change *fork) {
    const struct pc_thread *child = &profile->threads.at[fork->thread];
    const struct pc_thread *parent = &profile->threads.at[fork->parent_thread];
    return child->pid >= 0 && child->tid > 0 && parent->pid >= 0 && parent->tid >= 0 &&
           child->tid != parent->tid && (child->pid == child->tid) != (child->pid == parent->pid);
}

/** Whether the target would keep something of the thread's past, if its tid were forked anew in `process`. */
static bool outlasts_a_fork(const struct pc_thread_views *views, uint32_t id, uint32_t process) {
    const struct pc_thread_view *thread = &views->threads.at[id];
    bool is_current =
        thread->process == process && thread->process_exits == views->processes.at[process].exits;
    return views->rules->fork_always_copies && !thread->exited && !is_current;
}

/** Whether a target that ignores forks has given the tid to a process other than `pid`. */
static bool is_taken(const struct pc_thread_views *views, int32_t pid, int32_t tid) {
    uint32_t id = view_of_tid(views, tid);
    return id && views->processes.at[views->threads.at[id].process].pid != pid;
}

/** The thread with the ids that it has in the target. One that is never sampled does not take its tid away
 *  from a later one that is. */
static struct pc_thread as_in_target(struct pc_thread_views *views, uint32_t thread) {
    struct pc_thread row = views->job->profile->threads.at[thread];
    if (views->rules->moves_threads ||
        !(is_taken(views, row.pid, row.pid) || is_taken(views, row.pid, row.tid)))
        return row;
    uint32_t id = pc_thread_view_unsampled(views, thread);
    if (id) {
        row.pid = views->processes.at[views->threads.at[id].process].pid;
        row.tid = views->threads.at[id].tid;
    }
    return row;
}

uint32_t pc_thread_views_fork(struct pc_thread_views *views, const struct pc_change *fork, uint32_t parent) {
    const struct pc_thread parent_row = as_in_target(views, fork->parent_thread);
    const struct pc_thread child = as_in_target(views, fork->thread);
    const struct pc_setup record = {.kind = PC_SETUP_FORK,
                                    .pid = child.pid,
                                    .tid = child.tid,
                                    .ppid = parent_row.pid,
                                    .ptid = parent_row.tid,
                                    .copies_mappings = fork->copies_mappings,
                                    .time_ns = fork->time_ns};
    uint32_t id = 0;
    if (parent) {
        uint32_t former = view_of_tid(views, child.tid);
        uint32_t process = child.pid == child.tid ? add_process(views, child.pid, child.pid)
                                                  : views->threads.at[parent].process;
        if (former && process && outlasts_a_fork(views, former, process))
            end_thread(views, former, 0);
        id = process ? assign_tid(views, process, child.tid) : 0;
    }
    if (id)
        views->threads.at[id].name = views->threads.at[parent].name;
    PC_VEC_PUSH(views->arena, views->setup, record);
    return id;
}

void pc_thread_views_exit(struct pc_thread_views *views, const struct pc_change *change) {
    const struct pc_thread row = as_in_target(views, change->thread);
    if (!views->rules->moves_threads) {
        PC_VEC_PUSH(views->arena, views->setup,
                    (struct pc_setup){.kind = PC_SETUP_EXIT,
                                      .pid = row.pid,
                                      .tid = row.tid,
                                      .ppid = row.pid,
                                      .ptid = row.pid,
                                      .time_ns = change->time_ns});
        return;
    }
    // The threads of a process exit in any order, and one that follows the main thread does not revive it.
    uint32_t id = view_of_tid(views, row.tid);
    if (!id || views->threads.at[id].exited ||
        views->processes.at[views->threads.at[id].process].pid != row.pid)
        id = pc_thread_view_unsampled(views, change->thread);
    if (id && row.name)
        set_name(views, id, row.name);
    if (id)
        end_thread(views, id, change->time_ns);
}
