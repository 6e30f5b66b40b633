#include "core/job/reading_tables.h"

#include "core/base/text.h"
#include "core/job/numbering.h"

static void add_row_numbers(struct pc_data_table *table, size_t rows) {
    uint32_t *ids = pc_data_table_array(table, "id", PC_VALUE_UINT32, rows);
    for (uint32_t i = 0; ids && i < rows; i++)
        ids[i] = i;
}

static void append_known(struct pc_table_column *column, bool is_known, const void *number) {
    if (is_known)
        pc_column_append_number(column, number);
    else
        pc_column_append_null(column);
}

/** An empty text gives null. */
static void append_text(struct pc_table_column *column, struct pc_bytes text) {
    if (text.size)
        pc_column_append_text(column, text);
    else
        pc_column_append_null(column);
}

/* ---- Samples ---- */

/** By name, since a sum over several events means nothing, and a query should be able to say which it wants.
 */
static void add_event_names(struct pc_data_table *table, const struct pc_reading *reading,
                            struct pc_arena *scratch) {
    const struct pc_profile *profile = reading->profile;
    struct pc_table_column *column = pc_data_table_add(table, "event", PC_VALUE_TEXT);
    struct pc_buffer *names = pc_arena_array(scratch, profile->events.count, sizeof *names);
    for (size_t i = 0; names && i < profile->events.count; i++) {
        names[i].arena = scratch;
        pc_text_utf8(&names[i], pc_profile_text(profile, profile->events.at[i].name));
    }
    for (size_t i = 0; names && i < reading->samples.count && pc_ok(scratch->ctx); i++)
        pc_column_append_utf8(column, pc_buffer_view(&names[reading->samples.at[i].event]));
}

static void add_samples(struct pc_data_table *table, const struct pc_reading *reading,
                        const struct pc_numbering *n) {
    const struct pc_profile *profile = reading->profile;
    const size_t rows = reading->samples.count;
    struct pc_table_column *times = pc_data_table_add(table, "time_ns", PC_VALUE_UINT64);
    add_event_names(table, reading, n->arena);
    int64_t *counts = pc_data_table_array(table, "count", PC_VALUE_INT64, rows);
    int64_t *periods = pc_data_table_array(table, "period", PC_VALUE_INT64, rows);
    struct pc_table_column *cpus = pc_data_table_add(table, "cpu", PC_VALUE_INT32);
    uint32_t *threads = pc_data_table_array(table, "thread", PC_VALUE_UINT32, rows);
    uint32_t *stacks = pc_data_table_array(table, "stack", PC_VALUE_UINT32, rows);
    struct pc_table_column *frames = pc_data_table_add(table, "frame", PC_VALUE_UINT32);
    for (size_t i = 0; i < rows && pc_ok(n->arena->ctx); i++) {
        const struct pc_sample *sample = &reading->samples.at[i];
        const uint32_t leaf = profile->stacks.at[sample->stack].leaf;
        append_known(times, sample->time_ns != 0, &sample->time_ns);
        counts[i] = sample->count;
        periods[i] = sample->period;
        append_known(cpus, sample->cpu != PC_NO_ID, &sample->cpu);
        threads[i] = n->threads.by_id[sample->thread] - 1;
        stacks[i] = n->stacks.by_id[sample->stack] - 1;
        append_known(frames, leaf != 0, &(uint32_t){n->frames.by_id[leaf] - 1});
    }
}

/* ---- What they refer to ---- */

static void add_stacks(struct pc_data_table *table, const struct pc_reading *reading,
                       const struct pc_numbering *n) {
    (void)reading;
    add_row_numbers(table, n->stacks.ids.count);
    struct pc_table_column *column = pc_data_table_add(table, "frames", PC_VALUE_IDS);
    pc_u32_vec frames = {0};
    for (size_t i = 0; i < n->stacks.ids.count && pc_numbering_stack(n, n->stacks.ids.at[i], &frames); i++)
        pc_column_append_ids(column, frames.at, frames.count);
}

static void add_frames(struct pc_data_table *table, const struct pc_reading *reading,
                       const struct pc_numbering *n) {
    (void)reading;
    const struct pc_frame_info *infos = pc_numbering_frames(n);
    add_row_numbers(table, n->frames.ids.count);
    struct pc_table_column *functions = pc_data_table_add(table, "function", PC_VALUE_TEXT);
    struct pc_table_column *files = pc_data_table_add(table, "file", PC_VALUE_TEXT);
    struct pc_table_column *lines = pc_data_table_add(table, "line", PC_VALUE_UINT32);
    struct pc_table_column *modules = pc_data_table_add(table, "module", PC_VALUE_TEXT);
    struct pc_table_column *build_ids = pc_data_table_add(table, "build_id", PC_VALUE_TEXT);
    struct pc_table_column *addresses = pc_data_table_add(table, "address", PC_VALUE_UINT64);
    struct pc_table_column *offsets = pc_data_table_add(table, "file_offset", PC_VALUE_UINT64);
    struct pc_table_column *inlined = pc_data_table_add(table, "inlined", PC_VALUE_BOOL);
    struct pc_table_column *kernel = pc_data_table_add(table, "kernel", PC_VALUE_BOOL);
    for (size_t i = 0; i < n->frames.ids.count && pc_ok(n->arena->ctx); i++) {
        append_text(functions, pc_bytes_str(infos[i].function));
        append_text(files, pc_bytes_str(infos[i].file));
        append_known(lines, infos[i].line != 0, &infos[i].line);
        append_text(modules, pc_bytes_str(infos[i].module));
        append_text(build_ids, pc_bytes_str(infos[i].build_id));
        pc_column_append_number(addresses, &infos[i].address);
        pc_column_append_number(offsets, &infos[i].file_offset);
        pc_column_append_bool(inlined, infos[i].inlined);
        pc_column_append_bool(kernel, infos[i].kernel);
    }
}

static void add_threads(struct pc_data_table *table, const struct pc_reading *reading,
                        const struct pc_numbering *n) {
    const struct pc_profile *profile = reading->profile;
    add_row_numbers(table, n->threads.ids.count);
    struct pc_table_column *pids = pc_data_table_add(table, "pid", PC_VALUE_INT32);
    struct pc_table_column *tids = pc_data_table_add(table, "tid", PC_VALUE_INT32);
    struct pc_table_column *names = pc_data_table_add(table, "name", PC_VALUE_TEXT);
    struct pc_table_column *processes = pc_data_table_add(table, "process", PC_VALUE_TEXT);
    struct pc_table_column *recordings = pc_data_table_add(table, "recording", PC_VALUE_TEXT);
    for (size_t i = 0; i < n->threads.ids.count && pc_ok(n->arena->ctx); i++) {
        const struct pc_thread *thread = &profile->threads.at[n->threads.ids.at[i]];
        append_known(pids, thread->pid != PC_NO_ID, &thread->pid);
        append_known(tids, thread->tid != PC_NO_ID, &thread->tid);
        append_text(names, pc_profile_text(profile, thread->name));
        append_text(processes, pc_profile_text(profile, thread->process_name));
        append_text(recordings, pc_profile_text(profile, thread->recording));
    }
}

static void add_events(struct pc_data_table *table, const struct pc_reading *reading,
                       const struct pc_numbering *n) {
    const struct pc_profile *profile = reading->profile;
    bool *is_used = pc_arena_array(n->arena, profile->events.count, sizeof *is_used);
    struct pc_table_column *names = pc_data_table_add(table, "name", PC_VALUE_TEXT);
    struct pc_table_column *units = pc_data_table_add(table, "unit", PC_VALUE_TEXT);
    for (size_t i = 0; is_used && i < reading->samples.count; i++) {
        const uint32_t event = reading->samples.at[i].event;
        if (is_used[event])
            continue;
        is_used[event] = true;
        pc_column_append_text(names, pc_profile_text(profile, profile->events.at[event].name));
        append_text(units, pc_profile_text(profile, profile->events.at[event].unit));
    }
}

/* ---- By name ---- */

struct pc_reading_table {
    const char *name;
    void (*add)(struct pc_data_table *table, const struct pc_reading *reading, const struct pc_numbering *n);
    bool needs_callers;
};

const struct pc_reading_table *pc_reading_table_named(const char *name) {
    static const struct pc_reading_table kinds[] = {
        {.name = "samples", .add = add_samples},
        {.name = "stacks", .add = add_stacks, .needs_callers = true},
        {.name = "frames", .add = add_frames, .needs_callers = true},
        {.name = "threads", .add = add_threads},
        {.name = "events", .add = add_events}};
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

void pc_reading_fill_table(const struct pc_reading *reading, const struct pc_reading_table *kind,
                           struct pc_data_table *table) {
    struct pc_arena scratch = {.ctx = table->arena.ctx};
    struct pc_numbering numbering;
    if (pc_numbering_init(&numbering, &scratch, reading, kind->needs_callers))
        kind->add(table, reading, &numbering);
    pc_arena_release(&scratch);
}
