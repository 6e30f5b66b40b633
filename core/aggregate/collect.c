#include "core/aggregate/collect.h"

#include "core/aggregate/main_event.h"
#include "core/aggregate/packed_values.h"
#include "core/base/sort.h"
#include "core/model/tracepoint.h"

enum { LARGEST_FIELDS_ID = (1 << 28) - 1, QUEUE_LENGTH = 64 };
/** A pprof's sample types after this many events are packed, for the writers that allow it. */
enum { UNPACKED_EVENTS = 16 };

struct event_state {
    uint64_t tally;
    uint64_t copied;          // Of those, the samples that were repeated under PC_WALL_CLOCK.
    uint64_t counts, periods; // For check_sums(): without their signs, and saturating.
    uint32_t last_input;      // The last with samples of it, from 1.
    uint32_t inputs;          // How many had samples of it.
    bool has_copies, is_packed, is_parsed;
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
    struct pc_packed_values *packed; // NULL unless values are being packed.
    uint32_t input;                  // The current one, from 1. Those without samples do not count.
    bool input_has_samples, is_divided;
    uint32_t last_event; // With `last_tally`, of the last sample that counted.
    uint64_t last_tally;
    uint32_t base_event; // The main event of a comparison's base.
    // Samples are summed in batches, so that their rows can be prefetched from memory together.
    struct pc_sample queue[QUEUE_LENGTH];
    size_t queued;
};

static bool is_row_of(const struct pc_total *total, const struct pc_sample *sample) {
    return total->event == sample->event && total->thread == sample->thread &&
           total->stack == sample->stack && total->labels == sample->labels;
}

/** The row plus 1, or 0 on failure. */
static uint32_t add_row(struct pc_profile *profile, const struct pc_sample *sample) {
    struct pc_total total = {
        .event = sample->event, .thread = sample->thread, .stack = sample->stack, .labels = sample->labels};
    return PC_VEC_PUSH(&profile->arena, &profile->totals, total) ? (uint32_t)profile->totals.count : 0;
}

static uint64_t hash_of(const struct pc_collector *c, const struct pc_sample *sample) {
    const uint64_t hash = pc_hash_word(c->job->ctx->seed, (uint64_t)sample->stack << 32 | sample->thread);
    return pc_hash_word(hash, (uint64_t)sample->event << 32 | sample->labels);
}

static uint32_t row_of(struct pc_collector *c, const struct pc_sample *sample) {
    struct pc_profile *profile = c->job->profile;

    uint32_t *first = &c->first_row.at[sample->stack];
    if (!*first)
        *first = add_row(profile, sample);
    if (!*first || is_row_of(&profile->totals.at[*first - 1], sample))
        return *first;

    const uint64_t hash = hash_of(c, sample);
    struct pc_probe probe = pc_index_probe(&c->other_rows, hash);
    for (uint32_t row; (row = pc_probe_next(&probe));)
        if (is_row_of(&profile->totals.at[row - 1], sample))
            return row;
    uint32_t row = add_row(profile, sample);
    return row && pc_index_add(&c->arena, &c->other_rows, hash, row) ? row : 0;
}

/** Starts to load the rows of the queued samples, in as many steps as it takes to find them. */
static void prefetch_rows(const struct pc_collector *c) {
    const struct pc_total *totals = c->job->profile->totals.at;
    uint64_t hashes[QUEUE_LENGTH];
    size_t others = 0;
    for (size_t i = 0; i < c->queued; i++) {
        const uint32_t first = c->first_row.at[c->queue[i].stack];
        if (first)
            __builtin_prefetch(&totals[first - 1]);
    }
    for (size_t i = 0; i < c->queued; i++) {
        const uint32_t first = c->first_row.at[c->queue[i].stack];
        if (first && !is_row_of(&totals[first - 1], &c->queue[i])) {
            hashes[others] = hash_of(c, &c->queue[i]);
            pc_index_prefetch(&c->other_rows, hashes[others++]);
        }
    }
    for (size_t i = 0; i < others; i++) {
        struct pc_probe probe = pc_index_probe(&c->other_rows, hashes[i]);
        const uint32_t row = pc_probe_next(&probe);
        if (row)
            __builtin_prefetch(&totals[row - 1]);
    }
}

static void sum_queue(struct pc_collector *c) {
    struct pc_profile *profile = c->job->profile;
    prefetch_rows(c);
    for (size_t i = 0; i < c->queued; i++) {
        uint32_t row = row_of(c, &c->queue[i]);
        if (row) {
            struct pc_total *total = &profile->totals.at[row - 1];
            if (__builtin_add_overflow(total->count, c->queue[i].count, &total->count) ||
                __builtin_add_overflow(total->period, c->queue[i].period, &total->period))
                c->events.at[total->event].periods = UINT64_MAX;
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

static void note_first_sample_in_input(struct pc_collector *c, uint32_t event) {
    struct event_state *state = &c->events.at[event];
    const struct pc_plan *plan = &c->job->plan;
    struct pc_profile *profile = c->job->profile;
    state->inputs++;
    state->last_input = c->input;
    c->input_has_samples = true;
    state->is_packed = event > UNPACKED_EVENTS && profile->events.at[event].is_column &&
                       (plan->one_event || plan->keeps_pprof_fields) && !c->is_divided;
    if (state->is_packed && !c->packed && (c->packed = PC_NEW(&profile->arena, struct pc_packed_values)))
        pc_packed_values_init(c->packed, &profile->arena);
}

static inline void enqueue(struct pc_collector *c, const struct pc_sample *sample) {
    if (!PC_VEC_COVER(&c->arena, &c->first_row, sample->stack))
        return;
    __builtin_prefetch(&c->first_row.at[sample->stack]);
    c->queue[c->queued++] = *sample;
    if (c->queued == QUEUE_LENGTH)
        sum_queue(c);
}

static void collect_sample(struct pc_stage *stage, const struct pc_sample *sample,
                           const struct pc_sample_payload *payload) {
    struct pc_collector *c = PC_OUTER(stage, struct pc_collector, stage);
    struct pc_profile *profile = c->job->profile;
    if (!PC_VEC_COVER(&c->arena, &c->events, sample->event))
        return;
    struct event_state *state = &c->events.at[sample->event];
    if (state->last_input != c->input)
        note_first_sample_in_input(c, sample->event);
    if (sample->flags & PC_SAMPLE_COPY) {
        c->events.at[c->last_event].copied += c->last_tally;
        state->has_copies = true;
    }
    const uint64_t tally = pc_sample_tally(profile, sample);
    if (tally) { // Counters that were read along may come between a sample and its copy.
        c->last_event = sample->event;
        c->last_tally = tally;
        state->tally = pc_saturating_add(state->tally, tally);
    }
    if (c->job->plan.keeps_timeline) {
        struct pc_sample kept = *sample;
        if (payload && payload->raw.size && c->job->plan.shows_tracepoint_fields)
            kept.fields = fields_of(c, sample->event, payload) & LARGEST_FIELDS_ID;
        PC_VEC_PUSH(&profile->arena, &profile->timeline, kept);
    } else if (!state->is_packed || !c->packed || !pc_pack_value(c->packed, sample)) {
        enqueue(c, sample);
    }
}

static void end_input(struct pc_stage *stage) {
    struct pc_collector *c = PC_OUTER(stage, struct pc_collector, stage);
    sum_queue(c);
    c->input += c->input_has_samples;
    c->input_has_samples = false;
}

static void collect_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_job *job = PC_OUTER(stage, struct pc_collector, stage)->job;
    if (change->kind == PC_CHANGE_SWITCH && job->plan.keeps_timeline)
        PC_VEC_PUSH(&job->profile->arena, &job->profile->switches,
                    (struct pc_switch){.time_ns = change->time_ns,
                                       .thread = change->thread,
                                       .cpu = change->cpu,
                                       .out = change->out,
                                       .preempted = change->preempted});
}

struct pc_collector *pc_collector_create(struct pc_job *job) {
    struct pc_collector *c = pc_arena_create(job->ctx, sizeof *c);
    if (c) {
        c->stage = (struct pc_stage){.sample = collect_sample,
                                     .change = collect_change,
                                     .end_input = end_input,
                                     .takes_sums = !job->plan.keeps_timeline};
        c->job = job;
        c->text.arena = &c->arena;
        c->input = 1;
    }
    return c;
}

void pc_collector_destroy(struct pc_collector *collector) {
    pc_arena_destroy(collector);
}

struct pc_stage *pc_collector_stage(struct pc_collector *collector) {
    return &collector->stage;
}

static void settle_main_event(struct pc_collector *c) {
    struct pc_profile *profile = c->job->profile;
    struct pc_event_usage *usage = pc_arena_array(&c->arena, profile->events.count, sizeof *usage);
    if (!usage)
        return;
    for (size_t id = 0; id < c->events.count; id++)
        usage[id] = (struct pc_event_usage){.has_samples = c->events.at[id].inputs > 0,
                                            .is_in_all_inputs = c->events.at[id].inputs >= c->input - 1,
                                            .samples = c->events.at[id].tally};
    profile->main_event = pc_choose_main_event(profile, usage, &c->arena);
}

/** Sums the packed values of one event into the totals, or with 0 those of all, and ends the packing. */
static void unpack(struct pc_collector *c, uint32_t event) {
    for (uint32_t run = 1; c->packed && run < c->packed->runs.count && pc_ok(c->job->ctx); run++) {
        for (struct pc_packed_reader r = pc_packed_run_reader(c->packed, run); pc_read_packed_value(&r);) {
            const struct pc_sample sample = {.event = r.value.event,
                                             .thread = r.value.thread,
                                             .stack = r.value.stack,
                                             .labels = r.value.labels,
                                             .count = r.value.count,
                                             .period = r.value.period};
            if (!event || sample.event == event)
                enqueue(c, &sample);
        }
    }
    sum_queue(c);
    c->packed = NULL;
}

/** Hands the packed values to the writer, each run under the total that it belongs to. */
static void link_packed_values(struct pc_collector *c) {
    struct pc_profile *profile = c->job->profile;
    for (uint32_t id = 1; id < c->packed->runs.count && pc_ok(c->job->ctx); id++) {
        struct pc_packed_run *run = &c->packed->runs.at[id];
        uint32_t row = row_of(
            c, &(struct pc_sample){
                   .event = run->event, .thread = run->thread, .stack = run->stack, .labels = run->labels});
        if (row && PC_VEC_COVER(&profile->arena, &c->packed->by_total, row - 1)) {
            run->next = c->packed->by_total.at[row - 1];
            c->packed->by_total.at[row - 1] = id;
        }
    }
    profile->packed_values = c->packed;
}

size_t pc_collector_divide(struct pc_collector *collector) {
    settle_main_event(collector);
    collector->base_event = collector->input > 1 ? collector->job->profile->main_event : 0;
    unpack(collector, 0);
    collector->is_divided = true;
    collector->first_row.count = 0;
    pc_arena_free(&collector->arena, collector->other_rows.slots);
    collector->other_rows = (struct pc_index){0};
    return collector->job->profile->totals.count;
}

/** By the uint64_t that each item begins with. */
static bool is_in_time_order(const uint8_t *items, size_t count, size_t item_bytes) {
    uint64_t before = 0, time_ns = 0;
    for (size_t i = 0; i < count && before <= time_ns; i++) {
        before = time_ns;
        memcpy(&time_ns, items + i * item_bytes, sizeof time_ns);
    }
    return before <= time_ns;
}

/** Sorts in place. Items of equal time keep their order. */
static void sort_by_time(struct pc_arena *arena, void *items, size_t count, size_t item_bytes) {
    if (is_in_time_order(items, count, item_bytes))
        return;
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

/** A counter that was read along has values but no samples of its own, so its sum is what is lost. */
static void report_event_left_out(struct pc_job *job, uint32_t event, uint64_t tally) {
    const struct pc_profile *profile = job->profile;
    pc_report_note(job->report, tally ? PC_NOTE_DROPPED : PC_NOTE_DEGRADED, "other-event", tally ? tally : 1,
                   "%s of %s, as this output shows one event (%s); --event picks another",
                   tally ? "samples" : "sum", pc_profile_cstr(profile, profile->events.at[event].name),
                   pc_profile_cstr(profile, profile->events.at[profile->main_event].name));
}

/** A sample that was repeated under the main event is written, though its own event is not. */
static void leave_out(struct pc_collector *c, uint32_t event) {
    const struct event_state *state = &c->events.at[event];
    struct pc_job *job = c->job;
    uint64_t written =
        c->events.at[job->profile->main_event].has_copies ? PC_MIN(state->copied, state->tally) : 0;
    job->report->samples.written = pc_saturating_add(job->report->samples.written, written);
    if (state->tally > written || !(written || state->has_copies))
        report_event_left_out(job, event, state->tally - written);
}

static uint64_t magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static void add_magnitudes(struct event_state *state, int64_t count, int64_t period) {
    state->counts = pc_saturating_add(state->counts, magnitude(count));
    state->periods = pc_saturating_add(state->periods, magnitude(period));
}

static void check_sums(struct pc_collector *c, bool one_event) {
    const struct pc_profile *profile = c->job->profile;
    for (size_t i = 0; i < profile->totals.count; i++) {
        const struct pc_total *total = &profile->totals.at[i];
        add_magnitudes(&c->events.at[total->event], total->count, total->period);
        for (struct pc_packed_reader r = pc_packed_values_of(profile, i); pc_read_packed_value(&r);)
            add_magnitudes(&c->events.at[r.value.event], r.value.count, r.value.period);
    }
    for (size_t i = 0; i < profile->timeline.count; i++) {
        const struct pc_sample *sample = &profile->timeline.at[i];
        add_magnitudes(&c->events.at[sample->event], sample->count, sample->period);
    }
    for (uint32_t id = 0; id < profile->events.count; id++)
        if ((!one_event || id == profile->main_event) &&
            PC_MAX(c->events.at[id].counts, c->events.at[id].periods) > INT64_MAX)
            pc_fail(c->job->ctx, PC_E_UNSUPPORTED,
                    "the values of %s add up to more than 9223372036854775807, the largest sum that a "
                    "profile can hold",
                    pc_profile_cstr(profile, profile->events.at[id].name));
}

void pc_collector_finish(struct pc_collector *collector, bool one_event, size_t *boundary) {
    struct pc_job *job = collector->job;
    struct pc_profile *profile = job->profile;
    if (!PC_VEC_RESIZE(&collector->arena, &collector->events, profile->events.count))
        return;
    if (collector->base_event)
        profile->main_event = collector->base_event;
    else
        settle_main_event(collector);
    for (uint32_t id = 0; id < profile->events.count; id++) {
        if (!one_event || id == profile->main_event)
            job->report->samples.written =
                pc_saturating_add(job->report->samples.written, collector->events.at[id].tally);
        else if (collector->events.at[id].inputs)
            leave_out(collector, id);
    }
    if (one_event) {
        unpack(collector, profile->main_event);
        keep_only_main_event(collector, boundary);
    } else if (collector->packed) {
        link_packed_values(collector);
    }
    check_sums(collector, one_event);
    sort_by_time(&collector->arena, profile->timeline.at, profile->timeline.count,
                 sizeof *profile->timeline.at);
    sort_by_time(&collector->arena, profile->switches.at, profile->switches.count,
                 sizeof *profile->switches.at);
}
