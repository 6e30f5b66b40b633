#include "formats/folded/weights.h"

#include "core/base/text.h"

#include <inttypes.h>

enum { MOST_HELD = 1 << 16, HALF = PC_COUNT_ONE / 2, FACTOR_IN_MERGE = 1000 };

#define TOLERATED_ERROR 0.01
#define LARGEST_SCALED_TOTAL 1e15 // Leaves room for the lines that were not held, and for a viewer's doubles.

void pc_folded_weights_init(struct pc_folded_weights *weights, struct pc_feed *feed, struct pc_arena *arena,
                            bool rounds_each_line) {
    *weights = (struct pc_folded_weights){.feed = feed,
                                          .arena = arena,
                                          .rounds_each_line = rounds_each_line,
                                          .sample = {.count = 1, .cpu = PC_NO_ID}};
    weights->sample.thread = pc_feed_thread(feed, (struct pc_thread){.pid = PC_NO_ID, .tid = PC_NO_ID});
}

/** Adds a fraction to a stack's sum, and returns by how much that raises the rounded sum: 0 or 1. */
static uint32_t carry(struct pc_folded_weights *weights, uint32_t stack, uint32_t fraction) {
    if (!PC_VEC_COVER(weights->arena, &weights->carried, stack))
        return 0;
    uint32_t before = weights->carried.at[stack];
    weights->carried.at[stack] = (before + fraction) % PC_COUNT_ONE;
    return (uint32_t)(((uint64_t)before + fraction + HALF) / PC_COUNT_ONE) - (before >= HALF);
}

/** The factor of an earlier input in a merge, or 0. Weights can only be added up if they share it. */
static uint32_t earlier_factor(const struct pc_profile *profile) {
    for (uint32_t id = 1; id < profile->events.count; id++) {
        const struct pc_event_type *event = &profile->events.at[id];
        struct pc_bytes unit = pc_profile_text(profile, event->unit);
        uint64_t factor;
        if (event->counted || !pc_bytes_is(pc_profile_text(profile, event->name), "samples"))
            continue;
        if (pc_bytes_is(unit, "count"))
            return 1;
        if (pc_bytes_starts(unit, "1/") && pc_text_number(pc_bytes_after(unit, 2), 10, &factor) &&
            factor <= PC_COUNT_ONE)
            return (uint32_t)factor;
    }
    return 0;
}

/** 1 if rounding the held lines' sums does little harm. Else the power of ten that makes them whole. */
static uint32_t needed_factor(struct pc_folded_weights *weights) {
    double total = 0;
    uint32_t factor = 1;
    for (size_t i = 0; i < weights->held.count; i++) {
        struct pc_folded_line line = weights->held.at[i];
        total += (double)line.count.whole + (double)line.count.fraction / PC_COUNT_ONE;
        if (line.count.fraction)
            carry(weights, line.stack, line.count.fraction);
        while (line.count.fraction % (PC_COUNT_ONE / factor) != 0)
            factor *= 10;
    }
    double error = 0;
    for (size_t i = 0; i < weights->carried.count; i++)
        error += (double)PC_MIN(weights->carried.at[i], PC_COUNT_ONE - weights->carried.at[i]) / PC_COUNT_ONE;
    weights->carried.count = 0;
    if (error <= total * TOLERATED_ERROR)
        return 1;
    if (weights->feed->job->merging) // A later input may have more decimals.
        factor = PC_MAX(factor, (uint32_t)FACTOR_IN_MERGE);
    while (factor > 1 && total * factor > LARGEST_SCALED_TOTAL)
        factor /= 10;
    return factor;
}

static void hand_on(struct pc_folded_weights *weights, struct pc_folded_line line) {
    uint64_t parts = (uint64_t)line.count.fraction * weights->factor;
    uint32_t fraction = (uint32_t)(parts % PC_COUNT_ONE);
    uint64_t from_fraction = parts / PC_COUNT_ONE;
    if (fraction && weights->rounds_each_line) {
        from_fraction += fraction >= HALF;
        weights->rounded_lines++;
    } else if (fraction) {
        from_fraction += carry(weights, line.stack, fraction);
    }
    struct pc_sample *sample = &weights->sample;
    if (__builtin_mul_overflow(line.count.whole, weights->factor, &sample->period) ||
        __builtin_add_overflow(sample->period, from_fraction, &sample->period))
        pc_fail_at(weights->arena->ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET, "a count does not fit in 63 bits");
    sample->stack = line.stack;
    if (sample->period != 0)
        pc_feed_sample(weights->feed, sample, NULL);
}

static void release_held(struct pc_folded_weights *weights) {
    struct pc_job *job = weights->feed->job;
    weights->factor = weights->rounds_each_line ? 1 : earlier_factor(job->profile);
    if (!weights->factor)
        weights->factor = needed_factor(weights);
    const char *unit = "count";
    if (weights->factor > 1) {
        unit = pc_arena_printf(weights->arena, "1/%" PRIu32, weights->factor);
        pc_report_note(job->report, PC_NOTE_WARNING, "weights-scaled", 0,
                       "the counts have fractions, so all were multiplied by %" PRIu32, weights->factor);
    }
    struct pc_event_type event = {.name = pc_profile_string(job->profile, pc_bytes_str("samples"))};
    event.unit = pc_profile_string(job->profile, pc_bytes_str(unit));
    weights->sample.event = pc_profile_event(job->profile, &event);
    for (size_t i = 0; i < weights->held.count; i++)
        hand_on(weights, weights->held.at[i]);
}

void pc_folded_weights_add(struct pc_folded_weights *weights, struct pc_folded_line line) {
    if (weights->factor)
        hand_on(weights, line);
    else if (PC_VEC_PUSH(weights->arena, &weights->held, line) && weights->held.count == MOST_HELD)
        release_held(weights);
}

void pc_folded_weights_finish(struct pc_folded_weights *weights) {
    if (!weights->factor)
        release_held(weights);
    uint64_t rounded = weights->rounded_lines;
    for (size_t i = 0; i < weights->carried.count; i++)
        rounded += weights->carried.at[i] != 0;
    if (rounded)
        pc_report_note(weights->feed->job->report, PC_NOTE_DEGRADED, "weights-rounded", rounded,
                       "fractions of counts, which were rounded to whole numbers");
}
