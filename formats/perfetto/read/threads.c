#include "formats/perfetto/read/threads.h"

enum source { FROM_FTRACE, FROM_PROCESS_TREE, FROM_DESCRIPTOR }; // A later one wins.
enum subject { THREAD, PROCESS };

struct pc_perfetto_name {
    uint64_t time_ns; // Only ftrace's have one. Its packets are by CPU, and so not in order.
    uint32_t text;
    enum source source;
};

struct pc_perfetto_thread {
    int32_t pid, tid;
    uint32_t own_name; // A string plus one, if the sample's own sequence names the thread.
    uint32_t in_profile;
};

static void set_name(struct pc_perfetto_threads *t, enum subject subject, uint64_t id, struct pc_bytes text,
                     enum source source, uint64_t time_ns) {
    text = pc_bytes_until_nul(text);
    if (text.size == 0)
        return;
    uint32_t row = pc_map_get(&t->name_by_id, (uint32_t)id, subject);
    if (!row) {
        row = (uint32_t)t->names.count + 1;
        if (!PC_VEC_RESIZE(t->arena, &t->names, row) ||
            !pc_map_put(t->arena, &t->name_by_id, (uint32_t)id, subject, row))
            return;
    }
    struct pc_perfetto_name *name = &t->names.at[row - 1];
    if (source < name->source || (source == name->source && time_ns < name->time_ns))
        return;
    if (!pc_bytes_equal(pc_strings_get(&t->strings, name->text), text))
        name->text = pc_strings_intern(t->arena, &t->strings, text);
    name->source = source;
    name->time_ns = time_ns;
}

/* ---- Process trees and descriptors ---- */

static bool add_process(struct pc_perfetto_threads *t, struct pc_bytes bytes) {
    enum { PID = 1, COMMAND_LINE = 3, UID = 5, COMMAND_IS_COMM = 9 };
    struct pc_perfetto_message process;
    if (!pc_perfetto_parse(&process, bytes))
        return false;
    const uint64_t pid = pc_perfetto_number(&process, PID);
    struct pc_perfetto_list words = pc_perfetto_list_of(bytes, COMMAND_LINE);
    struct pc_bytes program;
    if (pc_perfetto_next_bytes(&words, &program)) {
        set_name(t, PROCESS, pid, program, FROM_PROCESS_TREE, 0);
        if (pc_perfetto_number(&process, COMMAND_IS_COMM))
            set_name(t, THREAD, pid, program, FROM_PROCESS_TREE, 0);
    }
    pc_map_put(t->arena, &t->uid_by_pid, (uint32_t)pid, 0, (uint32_t)pc_perfetto_number(&process, UID));
    return true;
}

static bool add_thread(struct pc_perfetto_threads *t, struct pc_bytes bytes, uint32_t sampling_sequence) {
    enum { TID = 1, NAME = 2 };
    struct pc_perfetto_message thread;
    if (!pc_perfetto_parse(&thread, bytes))
        return false;
    const uint32_t tid = (uint32_t)pc_perfetto_number(&thread, TID);
    const struct pc_bytes name = pc_perfetto_bytes(&thread, NAME);
    if (sampling_sequence)
        pc_map_put(t->arena, &t->name_by_sequence, tid, sampling_sequence,
                   pc_strings_intern(t->arena, &t->strings, pc_bytes_until_nul(name)) + 1);
    else
        set_name(t, THREAD, tid, name, FROM_PROCESS_TREE, 0);
    return true;
}

bool pc_perfetto_add_process_tree(struct pc_perfetto_threads *threads, struct pc_bytes message,
                                  uint32_t sampling_sequence) {
    enum { PROCESSES = 1, THREADS = 2 };
    struct pc_cursor fields = pc_cursor_over(message, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);)
        if ((field.number == PROCESSES && !add_process(threads, field.bytes)) ||
            (field.number == THREADS && !add_thread(threads, field.bytes, sampling_sequence)))
            return false;
    return !fields.failed;
}

bool pc_perfetto_add_process_descriptor(struct pc_perfetto_threads *threads, struct pc_bytes message) {
    enum { PID = 1, NAME = 6 };
    struct pc_perfetto_message process;
    const bool is_sound = pc_perfetto_parse(&process, message);
    set_name(threads, PROCESS, pc_perfetto_number(&process, PID), pc_perfetto_bytes(&process, NAME),
             FROM_DESCRIPTOR, 0);
    return is_sound;
}

bool pc_perfetto_add_thread_descriptor(struct pc_perfetto_threads *threads, struct pc_bytes message,
                                       struct pc_perfetto_descriptor *out) {
    enum { PID = 1, TID = 2, NAME = 5, REFERENCE_US = 6 };
    struct pc_perfetto_message thread;
    if (!pc_perfetto_parse(&thread, message))
        return false;
    set_name(threads, THREAD, pc_perfetto_number(&thread, TID), pc_perfetto_bytes(&thread, NAME),
             FROM_DESCRIPTOR, 0);
    *out = (struct pc_perfetto_descriptor){
        .pid = pc_perfetto_has(&thread, PID) ? (int32_t)pc_perfetto_number(&thread, PID) : PC_NO_ID,
        .tid = pc_perfetto_has(&thread, TID) ? (int32_t)pc_perfetto_number(&thread, TID) : PC_NO_ID,
        .reference_ns = pc_saturating_multiply(pc_perfetto_number(&thread, REFERENCE_US), 1000)};
    return true;
}

/* ---- ftrace ---- */

static bool add_ftrace_event(struct pc_perfetto_threads *t, struct pc_bytes event) {
    enum { TIME = 1, SCHED_SWITCH = 4, TASK_NEWTASK = 235, TASK_RENAME = 236 };
    enum {
        PREV_COMM = 1,
        PREV_TID = 2,
        NEXT_COMM = 5,
        NEXT_TID = 6,
        TASK_TID = 1,
        TASK_COMM = 2,
        NEW_COMM = 3
    };
    struct pc_wire_field body = {0};
    uint64_t time_ns = 0;
    struct pc_cursor fields = pc_cursor_over(event, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);) {
        if (field.number == TIME)
            time_ns = field.value;
        else if (field.number == SCHED_SWITCH || field.number == TASK_NEWTASK || field.number == TASK_RENAME)
            body = field;
    }
    struct pc_perfetto_message m;
    if (fields.failed || !body.number || !pc_perfetto_parse(&m, body.bytes))
        return !fields.failed && !body.number;
    if (body.number == SCHED_SWITCH) {
        set_name(t, THREAD, pc_perfetto_number(&m, PREV_TID), pc_perfetto_bytes(&m, PREV_COMM), FROM_FTRACE,
                 time_ns);
        set_name(t, THREAD, pc_perfetto_number(&m, NEXT_TID), pc_perfetto_bytes(&m, NEXT_COMM), FROM_FTRACE,
                 time_ns);
    } else if (pc_perfetto_has(&m, TASK_TID)) {
        set_name(t, THREAD, pc_perfetto_number(&m, TASK_TID),
                 pc_perfetto_bytes(&m, body.number == TASK_RENAME ? NEW_COMM : TASK_COMM), FROM_FTRACE,
                 time_ns);
    }
    return true;
}

/** The compact form has a column for each field of sched_switch, with times as differences. */
static bool add_compact_switches(struct pc_perfetto_threads *t, struct pc_bytes message) {
    enum { TIMES = 1, NEXT_TIDS = 3, COMMS = 5, NEXT_COMM_INDEXES = 6 };
    struct pc_perfetto_list comms = pc_perfetto_list_of(message, COMMS);
    t->comms.count = 0;
    for (struct pc_bytes comm; pc_perfetto_next_bytes(&comms, &comm);)
        PC_VEC_PUSH(t->arena, &t->comms, comm);
    struct pc_perfetto_list times = pc_perfetto_list_of(message, TIMES);
    struct pc_perfetto_list tids = pc_perfetto_list_of(message, NEXT_TIDS);
    struct pc_perfetto_list indexes = pc_perfetto_list_of(message, NEXT_COMM_INDEXES);
    uint64_t time_ns = 0, step_ns = 0;
    for (uint64_t tid, index;
         pc_perfetto_next_number(&tids, &tid) && pc_perfetto_next_number(&indexes, &index);) {
        if (index >= t->comms.count || !pc_expand_if_large(t->arena->ctx, t->comms.at[index].size))
            return false;
        time_ns += pc_perfetto_next_number(&times, &step_ns) ? step_ns : 0;
        set_name(t, THREAD, tid, t->comms.at[index], FROM_FTRACE, time_ns);
    }
    return !comms.fields.failed && !tids.fields.failed && !indexes.fields.failed;
}

bool pc_perfetto_add_ftrace(struct pc_perfetto_threads *threads, struct pc_bytes message) {
    enum { EVENTS = 2, COMPACT_SCHED = 4 };
    struct pc_cursor fields = pc_cursor_over(message, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);)
        if ((field.number == EVENTS && !add_ftrace_event(threads, field.bytes)) ||
            (field.number == COMPACT_SCHED && !add_compact_switches(threads, field.bytes)))
            return false;
    return !fields.failed;
}

/* ---- The threads of samples ---- */

uint32_t pc_perfetto_thread(struct pc_perfetto_threads *threads, int32_t pid, int32_t tid,
                            uint32_t sequence) {
    const struct pc_perfetto_thread thread = {
        .pid = pid, .tid = tid, .own_name = pc_map_get(&threads->name_by_sequence, (uint32_t)tid, sequence)};
    const uint64_t key = (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid;
    uint32_t id = pc_map_get(&threads->row_by_ids, key, thread.own_name);
    if (!id && PC_VEC_PUSH(threads->arena, &threads->rows, thread)) {
        id = (uint32_t)threads->rows.count;
        pc_map_put(threads->arena, &threads->row_by_ids, key, thread.own_name, id);
    }
    return id;
}

static uint32_t name_of(const struct pc_perfetto_threads *t, enum subject subject, int32_t id) {
    const uint32_t row = id == PC_NO_ID ? 0 : pc_map_get(&t->name_by_id, (uint32_t)id, subject);
    return row ? t->names.at[row - 1].text : 0;
}

static uint32_t profile_string(const struct pc_perfetto_threads *t, struct pc_profile *profile,
                               uint32_t name) {
    const struct pc_bytes text = pc_strings_get(&t->strings, name);
    return pc_expand_if_large(t->arena->ctx, text.size) ? pc_profile_string(profile, text) : 0;
}

uint32_t pc_perfetto_feed_thread(struct pc_perfetto_threads *threads, struct pc_feed *feed, uint32_t id) {
    if (!id)
        return 0;
    struct pc_perfetto_thread *row = &threads->rows.at[id - 1];
    if (!row->in_profile) {
        struct pc_profile *profile = feed->job->profile;
        const uint32_t command = name_of(threads, PROCESS, row->pid);
        struct pc_thread thread = {.pid = row->pid, .tid = row->tid};
        thread.name = profile_string(threads, profile,
                                     row->own_name ? row->own_name - 1 : name_of(threads, THREAD, row->tid));
        thread.process_name =
            profile_string(threads, profile, command ? command : name_of(threads, THREAD, row->pid));
        row->in_profile = pc_feed_thread(feed, thread);
    }
    return row->in_profile;
}

uint32_t pc_perfetto_uid(const struct pc_perfetto_threads *threads, int32_t pid) {
    return pc_map_get(&threads->uid_by_pid, (uint32_t)pid, 0);
}
