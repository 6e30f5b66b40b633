#include "core/resolve/hand_on.h"

#include "core/resolve/worker.h"

struct handing {
    const struct pc_segment *segment;
    const struct pc_distinct_stacks *stacks;
    struct pc_profile *profile;
    size_t stacks_before;
    size_t next_change;
};

static void feed_changes(struct handing *h, size_t samples_before) {
    const struct pc_segment *segment = h->segment;
    for (; h->next_change < segment->changes.count &&
           segment->changes.at[h->next_change].samples_before <= samples_before;
         h->next_change++)
        pc_feed_change(segment->feed, &segment->changes.at[h->next_change].change);
}

static uint32_t id_of(const struct handing *h, struct pc_distinct_stack *stack) {
    if (!stack->shown.leaf)
        return stack->shown.callers;
    if (!stack->id)
        stack->id = pc_profile_distinct_stack(h->profile, h->stacks_before, stack->shown);
    return stack->id;
}

static void feed_sample(const struct handing *h, const struct pc_log_part *part, size_t index,
                        uint32_t stack) {
    const struct pc_logged_sample *logged = &part->samples[index];
    const struct pc_series series = h->segment->series.at[logged->series];
    const uint32_t payload = part->payloads ? part->payloads[index] : 0;
    const struct pc_sample sample = {.time_ns = part->times_ns ? part->times_ns[index] : 0,
                                     .count = logged->merged.count,
                                     .period = logged->period,
                                     .event = series.event,
                                     .thread = series.thread,
                                     .stack = stack,
                                     .cpu = series.cpu,
                                     .flags = logged->flags};
    pc_feed_sample(h->segment->feed, &sample,
                   payload ? &part->worker->counts.payloads.at[payload - 1] : NULL);
}

/** A group at a time, so that the waits for memory overlap. */
static void feed_part(struct handing *h, const struct pc_log_part *part, size_t samples_before) {
    struct pc_stage *last = h->segment->feed->last;
    for (size_t next = 0; next < part->count;) {
        uint32_t indexes[PC_GROUP_ROWS], stacks[PC_GROUP_ROWS];
        size_t count = 0;
        for (; next < part->count && count < PC_GROUP_ROWS; next++) {
            indexes[count] = (uint32_t)next;
            count += part->samples[next].merged.count != 0;
        }
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(pc_distinct_stack_of(h->stacks, &part->samples[indexes[i]]));
        for (size_t i = 0; i < count; i++)
            stacks[i] = id_of(h, pc_distinct_stack_of(h->stacks, &part->samples[indexes[i]]));
        if (last && last->expect_stacks)
            last->expect_stacks(last, stacks, count);
        for (size_t i = 0; i < count; i++) {
            feed_changes(h, samples_before + indexes[i]);
            feed_sample(h, part, indexes[i], stacks[i]);
        }
    }
}

void pc_hand_on(const struct pc_segment *segment, const struct pc_distinct_stacks *stacks) {
    struct pc_job *job = segment->feed->job;
    struct handing h = {.segment = segment,
                        .stacks = stacks,
                        .profile = job->profile,
                        .stacks_before = pc_profile_begin_distinct_stacks(job->profile)};
    if (segment->sums && segment->first_ns)
        pc_feed_times(segment->feed, segment->first_ns, segment->last_ns);
    for (size_t i = 0, samples = 0; i < segment->parts.count && pc_poll(job->ctx); i++) {
        const struct pc_log_part *part = segment->parts.at[i];
        feed_part(&h, part, samples);
        pc_arena_give_back(&part->worker->counts.log, part->log_mark);
        samples += part->count;
    }
    feed_changes(&h, SIZE_MAX);
}
