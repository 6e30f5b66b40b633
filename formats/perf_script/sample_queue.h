// Holds samples back until the stacks of a group can be interned together, so that the waits for memory
// overlap.
#pragma once

#include "core/model/stream.h"

struct pc_queued_sample {
    struct pc_sample sample;
    int32_t next_tid;
    bool has_next_tid;
    uint32_t depth; // Of its part of the queue's `frames`; 0 if the sample has its stack.
};

struct pc_sample_queue {
    struct pc_feed *feed;
    struct pc_buffer scratch;
    pc_u32_vec frames;
    struct pc_queued_sample samples[PC_GROUP_ROWS];
    size_t count;
};

void pc_sample_queue_init(struct pc_sample_queue *queue, struct pc_feed *feed, struct pc_arena *arena);
/** `frames` are as for pc_feed_stack(). */
void pc_sample_queue_add(struct pc_sample_queue *queue, struct pc_queued_sample sample, uint32_t *frames,
                         size_t depth);
/** Feeds all that it holds. */
void pc_sample_queue_flush(struct pc_sample_queue *queue);
