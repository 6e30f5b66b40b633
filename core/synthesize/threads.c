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

/** Gives `tid` to the process, whoever had it. */
static uint32_t take_tid(struct pc_thread_views *views, uint32_t process, int32_t tid) {
    uint32_t id = view_of_tid(views, tid);
    bool moves = id != 0;
    if (moves) {
        tell(views, &views->threads.at[id], (struct pc_setup){.kind = PC_SETUP_END_THREAD});
        struct pc_process_view *former = &views->processes.at[views->threads.at[id].process];
        former->gone |= former->pid == tid;
    } else {
        id = (uint32_t)PC_MAX(views->threads.count, 1);
        if (!PC_VEC_COVER(views->arena, &views->threads, id))
            return 0;
        pc_map_put(views->arena, &views->by_tid, (uint32_t)tid, 0, id);
    }
    views->threads.at[id] = (struct pc_thread_view){.tid = tid, .process = process};
    if (moves)
        tell(views, &views->threads.at[id], (struct pc_setup){.kind = PC_SETUP_START_THREAD});
    return id;
}

static bool can_take_tid(const struct pc_thread_views *views, int32_t tid) {
    return views->rules->moves_threads || !view_of_tid(views, tid);
}

static uint32_t process_view(struct pc_thread_views *views, int32_t pid) {
    uint32_t id = pc_map_get(&views->by_pid, (uint32_t)pid, 0);
    if (id && !views->processes.at[id].gone)
        return id;
    bool keeps_pid = can_take_tid(views, pid);
    views->renumbered += !keeps_pid;
    id = (uint32_t)PC_MAX(views->processes.count, 1);
    if (!PC_VEC_COVER(views->arena, &views->processes, id))
        return 0;
    int32_t shown = keeps_pid ? pid : make_up_id(views);
    views->processes.at[id] = (struct pc_process_view){.pid = shown, .generation = ++views->generations};
    pc_map_put(views->arena, &views->by_pid, (uint32_t)pid, 0, id);
    return take_tid(views, id, shown) ? id : 0;
}

static uint32_t thread_in(struct pc_thread_views *views, uint32_t process, int32_t tid) {
    uint32_t id = view_of_tid(views, tid);
    if (id && views->threads.at[id].process == process)
        return id;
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
    if (name == thread->name)
        return;
    tell(views, thread,
         (struct pc_setup){.kind = PC_SETUP_NAME_THREAD, .name = name, .previous_name = thread->name});
    thread->name = name;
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

uint32_t pc_thread_view(struct pc_thread_views *views, uint32_t thread) {
    struct pc_thread row = views->job->profile->threads.at[thread];
    int32_t tid = tid_of(views, &row);
    int32_t pid = row.pid == PC_NO_ID ? tid : row.pid;
    uint32_t process = process_view(views, pid);
    uint32_t id = process ? thread_in(views, process, views->processes.at[process].pid) : 0;
    if (id && tid != pid) {
        if (row.process_name)
            set_name(views, id, row.process_name);
        id = thread_in(views, process, tid);
    }
    if (id)
        set_name(views, id, row.name);
    return id;
}
