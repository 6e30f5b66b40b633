#include "formats/perf_script/sample_queue.h"

void pc_sample_queue_init(struct pc_sample_queue *queue, struct pc_feed *feed, struct pc_arena *arena) {
    *queue = (struct pc_sample_queue){.feed = feed, .scratch.arena = arena};
}

void pc_sample_queue_add(struct pc_sample_queue *queue, struct pc_queued_sample sample, uint32_t *frames,
                         size_t depth) {
    const struct pc_edited_stack edited =
        depth ? pc_feed_edit(queue->feed, frames, depth, &queue->scratch)
              : (struct pc_edited_stack){.stack = pc_feed_stack(queue->feed, frames, 0)};
    if (!PC_VEC_RESERVE(queue->scratch.arena, &queue->frames, queue->frames.count + edited.depth))
        return;
    for (size_t i = 0; i < edited.depth; i++)
        queue->frames.at[queue->frames.count++] = frames[i];
    sample.sample.stack = edited.stack;
    sample.depth = edited.depth;
    queue->samples[queue->count++] = sample;
    if (queue->count == PC_GROUP_ROWS)
        pc_sample_queue_flush(queue);
}

void pc_sample_queue_flush(struct pc_sample_queue *queue) {
    struct pc_profile *profile = queue->feed->job->profile;
    struct pc_chain chains[PC_GROUP_ROWS];
    struct pc_stack stacks[PC_GROUP_ROWS];
    uint32_t ids[PC_GROUP_ROWS];
    size_t count = 0;
    for (size_t i = 0, first = 0; i < queue->count; first += queue->samples[i++].depth) {
        if (queue->samples[i].depth) {
            stacks[count].leaf = queue->frames.at[first];
            chains[count++] = (struct pc_chain){.frames = queue->frames.at + first + 1,
                                                .depth = queue->samples[i].depth - 1};
        }
    }
    if (count) {
        pc_profile_chains(profile, chains, count, ids);
        for (size_t i = 0; i < count; i++)
            stacks[i].callers = ids[i];
        pc_profile_stacks(profile, stacks, count, ids);
    }
    for (size_t i = 0, next = 0; i < queue->count; i++) {
        struct pc_queued_sample *queued = &queue->samples[i];
        if (queued->depth && next < count)
            queued->sample.stack = ids[next++];
        const struct pc_sample_payload payload = {.has_next_tid = true, .next_tid = queued->next_tid};
        pc_feed_sample(queue->feed, &queued->sample, queued->has_next_tid ? &payload : NULL);
    }
    queue->count = queue->frames.count = 0;
}
