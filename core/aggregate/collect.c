#include "core/aggregate/collect.h"

#include "core/base/sort.h"
#include "core/model/tracepoint.h"

enum { LARGEST_FIELDS_ID = (1 << 28) - 1, QUEUE_LENGTH = 32 };

struct event_state {
    uint64_t tally;
    bool has_samples, is_parsed;
    struct pc_tracepoint tracepoint;
};

struct pc_collector {
    struct pc_arena arena;
    struct pc_stage stage;
    struct pc_job *job;
    PC_VEC(struct event_state) events;
    // Most stacks are seen in one thread only, so a stack's first row is found without hashing.
    pc_u32_vec first_row; // By stack; the row plus 1.
    struct pc_index other_rows;
    struct pc_buffer text;
    // Samples wait here while their rows are fetched from memory.
    struct pc_sample queue[QUEUE_LENGTH];
    size_t queued;
};

static bool is_row_of(const struct pc_total *total, const struct pc_sample *sample) {
    return total->event == sample->event && total->thread == sample->thread &&
           total->stack == sample->stack && total->labels == sample->labels;
}

/** The row plus 1, or 0 on failure. */
static uint32_t add_row(struct pc_profile *profile, const struct pc_sample *sample) {
    struct pc_total total = {.event = sample->event, .thread = sample->thread, .stack = sample->stack, .labels = sample->labels};
    return PC_VEC_PUSH(&profile->arena, &profile->totals, total) ? (uint32_t)profile->totals.count : 0;
}

static uint32_t row_of(struct pc_collector *c, const struct pc_sample *sample) {
    struct pc_profile *profile = c->job->profile;

    uint32_t *first = &c->first_row.at[sample->stack];
    if (!*first)
        *first = add_row(profile, sample);
    if (!*first || is_row_of(&profile->totals.at[*first - 1], sample))
        return *first;

    uint64_t hash = pc_hash_word(c->job->ctx->seed, (uint64_t)sample->stack << 32 | sample->thread);
    hash = pc_hash_word(hash, (uint64_t)sample->event << 32 | sample->labels);
    struct pc_probe probe = pc_index_probe(&c->other_rows, hash);
    for (uint32_t row; (row = pc_probe_next(&probe));)
        if (is_row_of(&profile->totals.at[row - 1], sample))
            return row;
    uint32_t row = add_row(profile, sample);
    return row && pc_index_add(&c->arena, &c->other_rows, hash, row) ? row : 0;
}

static void sum_queue(struct pc_collector *c) {
    struct pc_profile *profile = c->job->profile;
    for (size_t i = 0; i < c->queued; i++) {
        uint32_t first = c->first_row.at[c->queue[i].stack];
        if (first)
            __builtin_prefetch(&profile->totals.at[first - 1]);
    }
    for (size_t i = 0; i < c->queued; i++) {
        uint32_t row = row_of(c, &c->queue[i]);
        if (row) {
            struct pc_total *total = &profile->totals.at[row - 1];
            total->count = pc_wrapping_add(total->count, c->queue[i].count);
            total->period = pc_wrapping_add(total->period, c->queue[i].period);
        }
    }
    c->queued = 0;
}

static uint32_t fields_of(struct pc_collector *c, uint32_t event, const struct pc_sample_payload *payload) {
    struct event_state *state = &c->events.at[event];
    if (!state->is_parsed)
        pc_tracepoint_parse(&c->arena,
                            pc_bytes_str(c->job->profile->events.at[event].counter.tracepoint_format),
                            &state->tracepoint);
    state->is_parsed = true;
    c->text.size = 0;
    pc_tracepoint_text(&state->tracepoint, payload->raw, payload->raw_big_endian, &c->text);
    uint32_t fields = pc_profile_string(c->job->profile, pc_buffer_view(&c->text));
    return fields <= LARGEST_FIELDS_ID ? fields : 0;
}

static void collect_sample(struct pc_stage *stage, const struct pc_sample *sample,
                           const struct pc_sample_payload *payload) {
    struct pc_collector *c = PC_OUTER(stage, struct pc_collector, stage);
    struct pc_profile *profile = c->job->profile;
    if (!PC_VEC_COVER(&c->arena, &c->events, sample->event))
        return;
    c->events.at[sample->event].tally += pc_sample_tally(profile, sample);
    c->events.at[sample->event].has_samples = true;
    if (c->job->plan.keeps_timeline) {
        struct pc_sample kept = *sample;
        if (payload && payload->raw.size)
            kept.fields = fields_of(c, sample->event, payload) & LARGEST_FIELDS_ID;
        PC_VEC_PUSH(&profile->arena, &profile->timeline, kept);
        return;
    }
    if (!PC_VEC_COVER(&c->arena, &c->first_row, sample->stack))
        return;
    __builtin_prefetch(&c->first_row.at[sample->stack]);
    c->queue[c->queued++] = *sample;
    if (c->queued == QUEUE_LENGTH)
        sum_queue(c);
}

static void end_input(struct pc_stage *stage) {
    sum_queue(PC_OUTER(stage, struct pc_collector, stage));
}

static void collect_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_job *job = PC_OUTER(stage, struct pc_collector, stage)->job;
    if (change->kind == PC_CHANGE_SWITCH && job->plan.keeps_timeline)
        PC_VEC_PUSH(
            &job->profile->arena, &job->profile->switches,
            (struct pc_switch){.time_ns = change->time_ns, .thread = change->thread, .cpu = change->cpu, .out = change->out, .preempted = change->preempted});
}

struct pc_collector *pc_collector_create(struct pc_job *job) {
    struct pc_collector *c = pc_arena_create(job->ctx, sizeof *c);
    if (c) {
        c->stage = (struct pc_stage){.sample = collect_sample, .change = collect_change, .end_input = end_input};
        c->job = job;
        c->text.arena = &c->arena;
    }
    return c;
}

void pc_collector_destroy(struct pc_collector *collector) {
    pc_arena_destroy(collector);
}

struct pc_stage *pc_collector_stage(struct pc_collector *collector) {
    return &collector->stage;
}

size_t pc_collector_divide(struct pc_collector *collector) {
    collector->first_row.count = 0;
    pc_arena_free(&collector->arena, collector->other_rows.slots);
    collector->other_rows = (struct pc_index){0};
    return collector->job->profile->totals.count;
}

/** Stably, in place, by the u64 that each item begins with. */
static void sort_by_time(struct pc_arena *arena, void *items, size_t count, size_t item_bytes) {
    uint8_t *base = items, held[PC_MAX(sizeof(struct pc_sample), sizeof(struct pc_switch))];
    struct pc_keyed *order = pc_arena_resize(arena, NULL, count, sizeof *order);
    for (size_t i = 0; order && i < count; i++) {
        memcpy(&order[i].key, base + i * item_bytes, sizeof order[i].key);
        order[i].value = i;
    }
    bool sorted = order && pc_sort_keyed(arena, order, count);
    for (size_t first = 0; sorted && first < count; first++) { // Each cycle of the permutation in turn.
        memcpy(held, base + first * item_bytes, item_bytes);
        for (size_t to = first, from; order[to].value != to; to = from) {
            from = (size_t)order[to].value;
            memcpy(base + to * item_bytes, from == first ? held : base + from * item_bytes, item_bytes);
            order[to].value = to;
        }
    }
    pc_arena_free(arena, order);
}

/** The first event with samples that measures running, rather than counts occurrences. */
static uint32_t choose_main_event(const struct pc_collector *c) {
    const struct pc_profile *profile = c->job->profile;
    uint32_t best = 0;
    int best_rank = -1;
    for (uint32_t id = 1; id < profile->events.count; id++) {
        const struct pc_event_type *event = &profile->events.at[id];
        const struct pc_counter *counter = &event->counter;
        bool is_occurrence = pc_event_is_switch_out(profile, id) ||
                             (counter->known && !pc_event_in_nanoseconds(profile, id) &&
                              (counter->type == PC_ATTR_TRACEPOINT || counter->type == PC_ATTR_SOFTWARE));
        bool is_cycles =
            counter->known && counter->type == PC_ATTR_HARDWARE && (uint32_t)counter->config == 0;
        int rank = c->events.at[id].has_samples << 4 | !event->auxiliary << 3 |
                   (id == profile->main_event) << 2 | !is_occurrence << 1 |
                   (is_cycles || pc_event_in_nanoseconds(profile, id));
        if (rank > best_rank) {
            best = id;
            best_rank = rank;
        }
    }
    return best;
}

static void keep_only_main_event(struct pc_collector *c, size_t *boundary) {
    struct pc_profile *profile = c->job->profile;
    size_t kept = 0, kept_before_boundary = 0;
    for (size_t i = 0; i < profile->totals.count; i++) {
        if (profile->totals.at[i].event == profile->main_event) {
            profile->totals.at[kept++] = profile->totals.at[i];
            kept_before_boundary += i < *boundary;
        }
    }
    profile->totals.count = kept;
    *boundary = kept_before_boundary;
    kept = 0;
    for (size_t i = 0; i < profile->timeline.count; i++)
        if (profile->timeline.at[i].event == profile->main_event)
            profile->timeline.at[kept++] = profile->timeline.at[i];
    profile->timeline.count = kept;
}

/** An event may have values and yet count no sample. */
static void report_event_left_out(struct pc_job *job, uint32_t event, uint64_t tally) {
    const struct pc_profile *profile = job->profile;
    pc_report_note(job->report, tally ? PC_NOTE_DROPPED : PC_NOTE_DEGRADED, tally ? tally : 1,
                   "%s of %s, as this format holds one event (%s); --event picks another",
                   tally ? "samples" : "sum", pc_profile_cstr(profile, profile->events.at[event].name),
                   pc_profile_cstr(profile, profile->events.at[profile->main_event].name));
}

void pc_collector_finish(struct pc_collector *collector, bool one_event, size_t *boundary) {
    struct pc_job *job = collector->job;
    struct pc_profile *profile = job->profile;
    if (!PC_VEC_RESIZE(&collector->arena, &collector->events, profile->events.count))
        return;
    profile->main_event = choose_main_event(collector);
    for (uint32_t id = 0; id < profile->events.count; id++) {
        if (!one_event || id == profile->main_event)
            job->report->samples.written += collector->events.at[id].tally;
        else if (collector->events.at[id].has_samples)
            report_event_left_out(job, id, collector->events.at[id].tally);
    }
    if (one_event)
        keep_only_main_event(collector, boundary);
    sort_by_time(&collector->arena, profile->timeline.at, profile->timeline.count,
                 sizeof *profile->timeline.at);
    sort_by_time(&collector->arena, profile->switches.at, profile->switches.count,
                 sizeof *profile->switches.at);
}
