#include "formats/json_profile/samples.h"

#include "core/base/sort.h"

#define TOP_BIT (UINT64_C(1) << 63)

enum { HALF = PC_BILLION / 2, POLL_EVERY = 4096 };

void pc_json_samples_init(struct pc_json_samples *samples, struct pc_json_document *document) {
    *samples = (struct pc_json_samples){.document = document};
}

uint32_t pc_json_event(struct pc_profile *profile, const char *name, const char *unit) {
    struct pc_event_type event = {.name = pc_profile_string(profile, pc_bytes_str(name)), .counted = true};
    event.unit = pc_profile_string(profile, pc_bytes_str(unit));
    return pc_profile_event(profile, &event);
}

/* ---- Fractions ---- */

static struct pc_decimal made_whole(struct pc_json_samples *samples, const struct pc_sample *sample,
                                    struct pc_decimal period) {
    struct pc_json_document *document = samples->document;
    const bool matters = !pc_event_in_nanoseconds(document->profile, sample->event);
    if (document->feed->job->plan.exact_names) {
        samples->rounded += matters;
        return pc_decimal_rounded(period);
    }
    // Beginning with a half makes the sum round to the nearest.
    const uint32_t known = pc_map_get(&samples->carried, sample->stack, sample->event);
    const uint32_t before = known ? known - 1 : HALF, sum = before + period.billionths;
    pc_map_put(&document->arena, &samples->carried, sample->stack, sample->event, sum % PC_BILLION + 1);
    if (matters)
        samples->rounded = samples->rounded + (sum % PC_BILLION != HALF) - (before != HALF);
    period.billionths = sum >= PC_BILLION ? HALF : 0;
    return pc_decimal_rounded(period);
}

void pc_json_samples_add(struct pc_json_samples *samples, struct pc_sample sample, struct pc_decimal period,
                         int64_t time_ns) {
    struct pc_json_document *document = samples->document;
    if (period.billionths)
        period = made_whole(samples, &sample, period);
    if (!period.is_valid)
        pc_fail_at(document->ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET, "a weight does not fit in 63 bits");
    sample.period = period.whole;
    sample.time_ns = time_ns > PC_JSON_BAD ? (uint64_t)time_ns ^ TOP_BIT : 0;
    sample.cpu = PC_NO_ID;
    PC_VEC_PUSH(&document->arena, &samples->held, sample);
}

/* ---- Copies ---- */

/** The samples that one of wall-clock may repeat, in a queue for each time, thread and stack. */
struct originals {
    struct pc_map places; // By thread and stack: a number for the two.
    struct pc_map first;  // By time and that number: the row plus 1. It stays on the last of a used-up queue.
    uint32_t *next;       // By row, likewise.
    bool *is_fed;         // By row.
};

static bool is_wall_clock(const struct pc_profile *profile, const struct pc_sample *sample) {
    return pc_bytes_is(pc_profile_text(profile, profile->events.at[sample->event].name), PC_WALL_CLOCK);
}

static void find_originals(struct pc_json_samples *samples, struct originals *out) {
    struct pc_arena *arena = &samples->document->arena;
    const size_t count = PC_MIN(samples->held.count, UINT32_MAX - 1);
    out->next = pc_arena_array(arena, count, sizeof *out->next);
    out->is_fed = pc_arena_array(arena, samples->held.count, sizeof *out->is_fed);
    for (size_t row = count; row-- > 0 && pc_ok(arena->ctx);) {
        const struct pc_sample *sample = &samples->held.at[row];
        if (sample->count <= 0 || is_wall_clock(samples->document->profile, sample))
            continue;
        if (!pc_map_get(&out->places, sample->thread, sample->stack))
            pc_map_put(arena, &out->places, sample->thread, sample->stack, out->places.count + 1);
        const uint32_t place = pc_map_get(&out->places, sample->thread, sample->stack);
        out->next[row] = pc_map_get(&out->first, sample->time_ns, place);
        pc_map_put(arena, &out->first, sample->time_ns, place, (uint32_t)row + 1);
    }
}

/** Takes `count` of the samples that `whole` sums up out of it, with their share of its period. */
static struct pc_sample take_part(struct pc_sample *whole, int64_t count) {
    struct pc_sample part = *whole;
    part.count = count;
    part.period = count == whole->count ? whole->period : whole->period / whole->count * count;
    whole->count -= count;
    whole->period -= part.period;
    return part;
}

static void feed(struct pc_json_samples *samples, struct pc_sample sample, uint64_t origin) {
    sample.time_ns -= sample.time_ns ? origin : 0;
    pc_feed_sample(samples->document->feed, &sample, NULL);
}

/** speedscope's rows are runs of equal samples, which waits break under wall-clock alone. So a row may repeat
 *  only a part of another, or parts of several. */
static void feed_pairs(struct pc_json_samples *samples, struct originals *originals, size_t row,
                       uint64_t origin) {
    struct pc_sample *wall = &samples->held.at[row];
    const uint32_t place = pc_map_get(&originals->places, wall->thread, wall->stack);
    while (wall->count > 0 && pc_ok(samples->document->ctx)) {
        const uint32_t first = pc_map_get(&originals->first, wall->time_ns, place);
        if (!first || originals->is_fed[first - 1])
            return;
        struct pc_sample *original = &samples->held.at[first - 1];
        const int64_t count = PC_MIN(original->count, wall->count);
        feed(samples, take_part(original, count), origin);
        struct pc_sample copy = take_part(wall, count);
        copy.flags |= PC_SAMPLE_COPY;
        feed(samples, copy, origin);
        originals->is_fed[row] = wall->count == 0;
        originals->is_fed[first - 1] = original->count == 0;
        if (original->count == 0)
            pc_map_put(&samples->document->arena, &originals->first, wall->time_ns, place,
                       originals->next[first - 1]);
    }
}

/* ---- Handing on ---- */

/** Puts the rows of wall-clock first, so that each still finds what it repeats. Returns their number. */
static size_t list_rows(const struct pc_json_samples *samples, struct pc_keyed *out) {
    size_t count = 0, of_wall_clock = 0;
    for (int pass = samples->may_have_copies ? 0 : 1; pass < 2; pass++) {
        of_wall_clock = count;
        for (size_t row = 0; row < samples->held.count; row++) {
            const struct pc_sample *sample = &samples->held.at[row];
            if (!samples->may_have_copies || is_wall_clock(samples->document->profile, sample) == (pass == 0))
                out[count++] = (struct pc_keyed){.key = sample->time_ns, .value = row};
        }
    }
    return of_wall_clock;
}

int64_t pc_json_samples_feed(struct pc_json_samples *samples) {
    struct pc_json_document *document = samples->document;
    const size_t count = samples->held.count;
    struct pc_keyed *order = pc_arena_array(&document->arena, count, sizeof *order);
    if (!order || !pc_ok(document->ctx))
        return PC_JSON_NONE;
    const size_t of_wall_clock = list_rows(samples, order);
    struct originals originals = {0};
    if (of_wall_clock > 0 && of_wall_clock < count)
        find_originals(samples, &originals);
    pc_sort_keyed(&document->arena, order, count);

    // Times stay as they are, unless the first is not above 0. It then becomes 1, as 0 means "unknown".
    uint64_t first = 0;
    for (size_t i = 0; i < count && !first; i++)
        first = order[i].key;
    const uint64_t origin = PC_MIN(first - 1, TOP_BIT);
    for (size_t i = 0; i < count && (i % POLL_EVERY ? pc_ok(document->ctx) : pc_poll(document->ctx)); i++) {
        const size_t row = (size_t)order[i].value;
        if (originals.is_fed && is_wall_clock(document->profile, &samples->held.at[row]))
            feed_pairs(samples, &originals, row, origin);
        if (!originals.is_fed || !originals.is_fed[row])
            feed(samples, samples->held.at[row], origin);
    }
    if (samples->rounded)
        pc_report_note(document->feed->job->report, PC_NOTE_DEGRADED, "weights-rounded", samples->rounded,
                       "fractions of weights, which were rounded to whole numbers");
    return first ? (int64_t)(first ^ TOP_BIT) : PC_JSON_NONE;
}
