#include "formats/art_trace/replay.h"

#include "core/model/by_name.h"

#include <inttypes.h>

struct clock {
    uint64_t now_ns, wrapped_ns;
    bool has_started;
};

struct pc_art_thread_state {
    uint32_t tid;
    uint32_t thread;     // The profile's; 0 until its first sample.
    pc_u64_vec methods;  // The stack, from the root.
    pc_u64_vec earlier;  // The methods that were entered before the trace began, in the order of their exits.
    size_t earlier_left; // How many of those are still at the bottom of the stack.
    struct clock cpu, wall;
    uint64_t last_ns[2]; // The wall times of its last two records, from the first pass.
};

void pc_art_replay_init(struct pc_art_replay *replay, struct pc_feed *feed, struct pc_art_tables *tables,
                        struct pc_arena *arena) {
    *replay = (struct pc_art_replay){.feed = feed,
                                     .tables = tables,
                                     .arena = arena,
                                     .first_wall_ns = UINT64_MAX,
                                     .damage_offset = PC_NO_OFFSET};
}

/** Never 0, which means unknown. */
static uint64_t time_of(const struct pc_art_replay *replay, uint64_t wall_ns) {
    return PC_MAX(pc_saturating_add(replay->clocks.start_ns, wall_ns), 1);
}

void pc_art_replay_begin_samples(struct pc_art_replay *replay, struct pc_art_clocks clocks) {
    struct pc_job *job = replay->feed->job;
    replay->makes_samples = true;
    replay->clocks = clocks;
    replay->bad_records = 0;
    replay->damage_offset = PC_NO_OFFSET;
    replay->cpu_event = clocks.has_cpu ? pc_counted_event(job->profile, pc_bytes_str("cpu-clock"), true) : 0;
    replay->wall_event =
        clocks.has_wall ? pc_counted_event(job->profile, pc_bytes_str(PC_WALL_CLOCK), true) : 0;
    for (size_t i = 0; i < replay->threads.count; i++) {
        struct pc_art_thread_state *thread = &replay->threads.at[i];
        // One late time is damage. A thread that goes on from there shows that the stated length is wrong.
        if (PC_MIN(thread->last_ns[0], thread->last_ns[1]) > clocks.latest_ns)
            replay->clocks.latest_ns = UINT64_MAX;
        thread->methods.count = 0;
        thread->earlier_left = thread->earlier.count;
        for (size_t k = thread->earlier.count; k-- > 0;)
            PC_VEC_PUSH(replay->arena, &thread->methods, thread->earlier.at[k]);
    }
    // Threads flush their records in any order, and a filter by time has to know the beginning from the
    // start.
    if (clocks.has_wall && replay->threads.count) {
        struct pc_input_info *input = pc_job_input(job);
        input->first_ns = input->last_ns = time_of(replay, replay->first_wall_ns);
        input->has_times = true;
    }
}

/* ---- Samples ---- */

/** A clock that goes back, or beyond the end of the trace, is damaged. It then stays where it was, so that no
 * time counts twice. */
static uint64_t advance(struct pc_art_replay *replay, struct clock *clock, uint64_t stated_ns) {
    const struct pc_art_clocks *clocks = &replay->clocks;
    uint64_t now_ns = clock->wrapped_ns + stated_ns;
    if (now_ns == clock->now_ns && clock->has_started)
        return 0;
    if (now_ns < clock->now_ns && clock->now_ns - now_ns > clocks->wrap_ns / 2)
        now_ns += clocks->wrap_ns;
    if (now_ns < clock->now_ns || now_ns > PC_MIN(clocks->latest_ns, INT64_MAX)) {
        replay->bad_times++;
        return 0;
    }
    const uint64_t passed_ns = clock->has_started ? now_ns - clock->now_ns : 0;
    *clock = (struct clock){.now_ns = now_ns, .wrapped_ns = now_ns - stated_ns, .has_started = true};
    return passed_ns;
}

static uint32_t stack_of(struct pc_art_replay *replay, const pc_u64_vec *methods) {
    const struct pc_bytes key = pc_bytes_of(methods->at, methods->count * sizeof *methods->at);
    if (!pc_expand_if_large(replay->arena->ctx, methods->count * sizeof(uint32_t)))
        return 0;
    const uint32_t id = pc_strings_intern(replay->arena, &replay->known_stacks, key);
    if (id < replay->stacks.count)
        return replay->stacks.at[id];
    if (!PC_VEC_COVER(replay->arena, &replay->stacks, id) ||
        !PC_VEC_RESERVE(replay->arena, &replay->frames, methods->count))
        return 0;
    for (size_t i = 0; i < methods->count; i++)
        replay->frames.at[i] = pc_art_frame(replay->tables, methods->at[methods->count - 1 - i]);
    return replay->stacks.at[id] = pc_feed_stack(replay->feed, replay->frames.at, methods->count);
}

static void add_sample(struct pc_art_replay *replay, struct pc_sample sample, uint32_t event,
                       uint64_t period_ns) {
    sample.event = event;
    sample.period = (int64_t)period_ns;
    if (period_ns && replay->feed->job->plan.translates)
        PC_VEC_PUSH(replay->arena, &replay->held, sample);
    else if (period_ns)
        pc_feed_sample(replay->feed, &sample, NULL);
}

/** Weighs the stack as it was before the record. The samples have the time at which it began. */
static void weigh(struct pc_art_replay *replay, struct pc_art_thread_state *thread,
                  const struct pc_art_record *record) {
    const uint64_t since_ns = thread->wall.now_ns;
    const uint64_t cpu_ns = replay->clocks.has_cpu ? advance(replay, &thread->cpu, record->cpu_ns) : 0;
    const uint64_t wall_ns = replay->clocks.has_wall ? advance(replay, &thread->wall, record->wall_ns) : 0;
    if ((cpu_ns | wall_ns) == 0 || thread->methods.count == 0)
        return;
    if (!thread->thread)
        thread->thread = pc_feed_thread(replay->feed, pc_art_thread(replay->tables, thread->tid));
    const struct pc_sample sample = {.time_ns = replay->clocks.has_wall ? time_of(replay, since_ns) : 0,
                                     .count = 1,
                                     .thread = thread->thread,
                                     .stack = stack_of(replay, &thread->methods),
                                     .cpu = PC_NO_ID};
    add_sample(replay, sample, replay->cpu_event, cpu_ns);
    add_sample(replay, sample, replay->wall_event, wall_ns);
}

/* ---- Stacks ---- */

/** NULL if the context failed. */
static struct pc_art_thread_state *thread_of(struct pc_art_replay *replay,
                                             const struct pc_art_record *record) {
    uint32_t row = pc_map_get(&replay->thread_by_tid, record->tid, 0);
    if (!row &&
        PC_VEC_PUSH(replay->arena, &replay->threads, (struct pc_art_thread_state){.tid = record->tid})) {
        row = (uint32_t)replay->threads.count;
        pc_map_put(replay->arena, &replay->thread_by_tid, record->tid, 0, row);
        replay->first_wall_ns = PC_MIN(replay->first_wall_ns, record->wall_ns);
    }
    return row ? &replay->threads.at[row - 1] : NULL;
}

/** For an exit of another method than the innermost: how many methods it leaves; 0 if it is not on the stack.
 */
static size_t search_stack(struct pc_art_replay *replay, const struct pc_art_thread_state *thread,
                           uint64_t method) {
    const pc_u64_vec *methods = &thread->methods;
    replay->bad_records++;
    if (!pc_expand_if_large(replay->arena->ctx, methods->count * sizeof(uint32_t)))
        return 0;
    for (size_t i = methods->count; i > thread->earlier_left; i--)
        if (methods->at[i - 1] == method)
            return methods->count - i + 1;
    return 0;
}

static void leave(struct pc_art_replay *replay, struct pc_art_thread_state *thread,
                  const struct pc_art_record *record) {
    pc_u64_vec *methods = &thread->methods;
    const bool is_earlier = methods->count == thread->earlier_left;
    const bool is_innermost =
        is_earlier || record->method == methods->at[methods->count - 1] || record->method == PC_ART_INNERMOST;
    const size_t left = is_innermost ? 1 : search_stack(replay, thread, record->method);
    if (left && replay->makes_samples)
        weigh(replay, thread, record);
    if (is_earlier && !replay->makes_samples) {
        PC_VEC_PUSH(replay->arena, &thread->earlier, record->method);
    } else if (left <= methods->count) { // Else the file has changed since the first pass.
        methods->count -= left;
        thread->earlier_left -= is_earlier;
    }
}

void pc_art_replay(struct pc_art_replay *replay, const struct pc_art_record *records, size_t count,
                   uint64_t offset) {
    struct pc_art_thread_state *thread = NULL;
    for (const struct pc_art_record *record = records; record < records + count; record++) {
        if (!thread || thread->tid != record->tid)
            thread = thread_of(replay, record);
        if (!thread)
            return;
        thread->last_ns[0] = thread->last_ns[1];
        thread->last_ns[1] = record->wall_ns;
        if (record->action == PC_ART_ENTER) {
            if (replay->makes_samples)
                weigh(replay, thread, record);
            PC_VEC_PUSH(replay->arena, &thread->methods, record->method);
        } else if (record->action == PC_ART_EXIT || record->action == PC_ART_EXIT_BY_EXCEPTION) {
            leave(replay, thread, record);
        } else {
            replay->bad_records++;
        }
    }
    if ((replay->bad_records || replay->bad_times) && replay->damage_offset == PC_NO_OFFSET)
        replay->damage_offset = offset;
}

static void feed_held(struct pc_art_replay *replay) {
    const size_t count = replay->held.count;
    struct pc_keyed *order = pc_arena_array(replay->arena, count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct pc_keyed){.key = replay->held.at[i].time_ns, .value = i};
    if (!order || !pc_sort_keyed(replay->arena, order, count))
        return;
    for (size_t i = 0; i < count && (i % 4096 || pc_poll(replay->arena->ctx)); i++)
        pc_feed_sample(replay->feed, &replay->held.at[order[i].value], NULL);
}

void pc_art_replay_finish(struct pc_art_replay *replay) {
    const struct pc_job *job = replay->feed->job;
    feed_held(replay);
    if (replay->bad_records)
        pc_report_damage(job->report, job->ctx, replay->damage_offset,
                         "records that fit no stack of their thread: %" PRIu64, replay->bad_records);
    if (replay->bad_times)
        pc_report_damage(job->report, job->ctx, replay->damage_offset,
                         "times that go back, or beyond the end of the trace: %" PRIu64, replay->bad_times);
}
