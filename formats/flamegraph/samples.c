#include "formats/flamegraph/samples.h"

#include "formats/flamegraph/column.h"
#include "formats/flamegraph/waits.h"

enum { FINEST_TICK_NS = 1000, MOST_SAMPLES = 4 * 1000 * 1000 };

/** Ticks stay below 2^53, where a browser counts exactly. */
#define MOST_TICKS (UINT64_C(1) << 52)

/* ---- Gathering ---- */

static uint64_t magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/** The profile has either totals or a timeline. */
static struct pc_sample sample_at(const struct pc_profile *profile, size_t index) {
    if (profile->timeline.count)
        return profile->timeline.at[index];
    const struct pc_total *total = &profile->totals.at[index];
    return (struct pc_sample){.event = total->event,
                              .thread = total->thread,
                              .stack = total->stack,
                              .count = total->count,
                              .period = total->period};
}

static bool is_of_base(const struct pc_job *job, size_t index) {
    return job->runs && index < job->runs->base_totals;
}

int64_t pc_page_samples_input(const struct pc_page_samples *samples, uint32_t thread) {
    const struct pc_profile *profile = samples->job->profile;
    if (profile->inputs.count == 1)
        return 0;
    return (int64_t)pc_map_get(&samples->input_of_recording, profile->threads.at[thread].recording, 0) - 1;
}

static uint32_t series_of(struct pc_page_samples *s, struct pc_page_series series) {
    const uint64_t key = (uint64_t)series.event << 32 | series.thread;
    const uint32_t subkey = (uint32_t)(series.is_base << 2 | series.is_wait << 1 | series.is_timed);
    uint32_t id = pc_map_get(&s->series_ids, key, subkey);
    if (!id && PC_VEC_PUSH(s->arena, &s->series, series))
        pc_map_put(s->arena, &s->series_ids, key, subkey, id = (uint32_t)s->series.count);
    return id - 1;
}

/** A negative value, as in a difference that pprof made, counts for the other side. */
static void add_sample(struct pc_page_samples *s, const struct pc_sample *sample, uint32_t node, bool is_base,
                       bool is_wait) {
    const int64_t input = sample->time_ns ? pc_page_samples_input(s, sample->thread) : -1;
    const uint64_t first_ns = input < 0 ? UINT64_MAX : s->job->profile->inputs.at[input].first_ns;
    const uint32_t series =
        series_of(s, (struct pc_page_series){.event = pc_used_number(s->arena, &s->events, sample->event),
                                             .thread = pc_used_number(s->arena, &s->threads, sample->thread),
                                             .is_base = is_base != (sample->period < 0),
                                             .is_wait = is_wait,
                                             .is_timed = input >= 0});
    const struct pc_page_sample row = {.since_ns = sample->time_ns - PC_MIN(first_ns, sample->time_ns),
                                       .value = magnitude(sample->period),
                                       .count = magnitude(sample->count)};
    if (PC_VEC_PUSH(s->arena, &s->rows, row))
        PC_VEC_PUSH(s->arena, &s->order,
                    (struct pc_keyed){.key = (uint64_t)node << 32 | series, .value = s->rows.count - 1});
}

void pc_page_samples_init(struct pc_page_samples *samples, struct pc_page_tree *tree) {
    struct pc_job *job = tree->job;
    struct pc_profile *profile = job->profile;
    *samples = (struct pc_page_samples){.job = job, .arena = tree->arena};
    for (uint32_t i = 0; i < profile->inputs.count; i++)
        if (profile->inputs.at[i].digest)
            pc_map_put(samples->arena, &samples->input_of_recording,
                       pc_profile_own_string(profile, pc_bytes_str(profile->inputs.at[i].digest)), 0, i + 1);

    const size_t count = profile->totals.count + profile->timeline.count;
    struct pc_arena scratch = {.ctx = job->ctx};
    struct pc_page_waits waits;
    const bool has_waits = pc_page_waits_init(&waits, profile, &scratch) && waits.wall_clock;
    for (size_t i = 0; has_waits && i < count; i++) {
        const struct pc_sample sample = sample_at(profile, i);
        pc_page_waits_note(&waits, &sample, is_of_base(job, i));
    }
    const bool has_room = PC_VEC_RESERVE(samples->arena, &samples->rows, count) &&
                          PC_VEC_RESERVE(samples->arena, &samples->order, count);
    for (size_t i = 0; has_room && i < count && (i % 4096 ? pc_ok(job->ctx) : pc_poll(job->ctx)); i++) {
        struct pc_sample running = sample_at(profile, i), waiting = running;
        const uint32_t node = pc_page_tree_node(tree, running.stack);
        const struct pc_total wait = pc_page_waits_take(&waits, &running, is_of_base(job, i));
        running.count -= waiting.count = wait.count;
        running.period -= waiting.period = wait.period;
        if (waiting.count || waiting.period)
            add_sample(samples, &waiting, node, is_of_base(job, i), true);
        if (running.count || running.period)
            add_sample(samples, &running, node, is_of_base(job, i), false);
    }
    pc_arena_release(&scratch);
}

/* ---- Writing ---- */

/** The rows of a comparison stay apart, since its noise is worked out from each. */
static bool joins_the_last(const struct pc_page_samples *s, size_t i, uint64_t tick_ns) {
    const struct pc_keyed *order = s->order.at;
    return i > 0 && order[i].key == order[i - 1].key && !s->job->runs &&
           s->rows.at[order[i].value].since_ns / tick_ns == s->rows.at[order[i - 1].value].since_ns / tick_ns;
}

static uint64_t choose_tick_ns(const struct pc_page_samples *s) {
    uint64_t last_ns = 0, tick_ns = FINEST_TICK_NS;
    for (size_t i = 0; i < s->rows.count; i++)
        last_ns = PC_MAX(last_ns, s->rows.at[i].since_ns);
    while (last_ns / tick_ns > MOST_TICKS)
        tick_ns *= 10;
    // A hundred ticks are the fewest that are worth a strip.
    for (; s->order.count > MOST_SAMPLES && last_ns / tick_ns >= 1000 && pc_poll(s->job->ctx);
         tick_ns *= 10) {
        size_t kept = 0;
        for (size_t i = 0; i < s->order.count; i++)
            kept += !joins_the_last(s, i, tick_ns);
        if (kept <= MOST_SAMPLES)
            break;
    }
    return tick_ns;
}

static void write_series(const struct pc_page_samples *s, struct pc_json *json, struct pc_sink *sink) {
    pc_json_open(json, "series", '[');
    for (size_t i = 0; i < s->series.count && pc_sink_step(sink); i++) {
        pc_json_open(json, NULL, '{');
        pc_json_uint(json, "event", s->series.at[i].event);
        pc_json_uint(json, "thread", s->series.at[i].thread);
        pc_json_bool(json, "isBase", s->series.at[i].is_base);
        pc_json_bool(json, "isWait", s->series.at[i].is_wait);
        pc_json_bool(json, "isTimed", s->series.at[i].is_timed);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

struct columns {
    struct pc_column node_step, series, size, first_tick; // Of groups. A size is written less 1.
    struct pc_column tick_step, value, count;
    struct pc_page_sample *last; // By event.
    uint32_t last_node;
};

/** Adds the group that begins at `first` in the order, and returns where the next one does. */
static size_t add_group(const struct pc_page_samples *s, size_t first, uint64_t tick_ns,
                        struct columns *out) {
    const uint64_t key = s->order.at[first].key;
    const struct pc_page_series *series = &s->series.at[(uint32_t)key];
    struct pc_page_sample *last = &out->last[series->event];
    size_t i = first, size = 0;
    for (; i < s->order.count && s->order.at[i].key == key; size++) {
        struct pc_page_sample sum = s->rows.at[s->order.at[i].value];
        while (++i < s->order.count && joins_the_last(s, i, tick_ns)) {
            sum.value += s->rows.at[s->order.at[i].value].value;
            sum.count += s->rows.at[s->order.at[i].value].count;
        }
        if (series->is_timed)
            pc_column_add(size ? &out->tick_step : &out->first_tick,
                          sum.since_ns / tick_ns - (size ? last->since_ns / tick_ns : 0));
        pc_column_add(&out->value, sum.value == last->value ? 0 : sum.value + 1);
        pc_column_add(&out->count, sum.count == last->count ? 0 : sum.count + 1);
        *last = sum;
    }
    pc_column_add(&out->node_step, (key >> 32) - out->last_node);
    pc_column_add(&out->series, (uint32_t)key);
    pc_column_add(&out->size, size - 1);
    out->last_node = (uint32_t)(key >> 32);
    return i;
}

void pc_page_samples_write(struct pc_page_samples *samples, const uint32_t *places, struct pc_json *json,
                           struct pc_sink *sink) {
    for (size_t i = 0; i < samples->order.count; i++) {
        uint64_t *key = &samples->order.at[i].key;
        *key = (uint64_t)places[*key >> 32] << 32 | (uint32_t)*key;
    }
    const struct pc_column empty = {.text.arena = samples->arena};
    struct columns columns = {
        .node_step = empty,
        .series = empty,
        .size = empty,
        .first_tick = empty,
        .tick_step = empty,
        .value = empty,
        .count = empty,
        .last = pc_arena_array(samples->arena, samples->events.ids.count, sizeof *columns.last)};
    // The sort is stable, so each group stays in order of time.
    if (!pc_ok(samples->job->ctx) || !pc_sort_keyed(samples->arena, samples->order.at, samples->order.count))
        return;
    const uint64_t tick_ns = choose_tick_ns(samples);
    for (size_t i = 0; i < samples->order.count;)
        i = add_group(samples, i, tick_ns, &columns);

    pc_json_uint(json, "tickNs", tick_ns);
    write_series(samples, json, sink);
    pc_json_open(json, "groups", '{');
    pc_column_write(&columns.node_step, json, "nodeStep");
    pc_column_write(&columns.series, json, "series");
    pc_column_write(&columns.size, json, "size");
    pc_column_write(&columns.first_tick, json, "firstTick");
    pc_json_close(json, '}');
    pc_json_open(json, "samples", '{');
    pc_column_write(&columns.tick_step, json, "tickStep");
    pc_column_write(&columns.value, json, "value");
    pc_column_write(&columns.count, json, "count");
    pc_json_close(json, '}');
}
