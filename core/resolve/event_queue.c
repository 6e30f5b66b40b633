#include "core/resolve/event_queue.h"

#include "core/base/pool.h"
#include "core/os/thread.h"

enum {
    BATCH_EVENTS = 2 * PC_GROUP_ROWS,
    BATCH_BYTES = 96 << 10,
    RING_BATCHES = 32,
    MOST_VIEWS = 1 + PC_PAYLOAD_PARTS,
    BATCHES_BEFORE_THREAD = 128, // A small recording is done before a thread would pay.
};

struct batch {
    struct pc_batched_event *events;
    size_t count;
    struct pc_buffer data;
};

struct event_queue {
    struct pc_arena arena; // The reading thread's.
    void (*consume)(void *user, const struct pc_batched_event *events, size_t count);
    void *user;
    struct batch ring[RING_BATCHES];
    struct batch *filling;
    size_t consumed_in_line;
    const struct pc_fingerprint_secret *secret;

    struct pc_task consumer;
    struct pc_os_mutex lock; // Guards what follows.
    struct pc_os_condition changed;
    size_t submitted, consumed;
    size_t wake_reader_at; // The value of `consumed` that the reader waits for.
    bool ended;
};

static void run_consumer(void *argument) {
    struct event_queue *queue = argument;
    pc_os_lock(&queue->lock);
    while (queue->consumed < queue->submitted || !queue->ended) {
        if (queue->consumed == queue->submitted) {
            pc_os_wait(&queue->changed, &queue->lock);
            continue;
        }
        const struct batch *batch = &queue->ring[queue->consumed % RING_BATCHES];
        pc_os_unlock(&queue->lock);
        queue->consume(queue->user, batch->events, batch->count);
        pc_os_lock(&queue->lock);
        if (++queue->consumed == queue->wake_reader_at)
            pc_os_wake_all(&queue->changed);
    }
    pc_os_unlock(&queue->lock);
}

/** With the lock held. */
static void wait_until_at_most(struct event_queue *queue, size_t waiting) {
    queue->wake_reader_at = queue->submitted - waiting;
    pc_os_wake_all(&queue->changed);
    while (queue->consumed < queue->wake_reader_at)
        pc_os_wait(&queue->changed, &queue->lock);
}

/** Hands on the batch that is being filled. With `drain`, returns only when all have been consumed. */
static void submit(struct event_queue *queue, bool drain) {
    if (queue->consumer.pool) {
        // Waking a thread is costly, so either side is woken only when it has several batches to do.
        pc_os_lock(&queue->lock);
        size_t waiting = ++queue->submitted - queue->consumed;
        if (drain || waiting == RING_BATCHES)
            wait_until_at_most(queue, drain ? 0 : RING_BATCHES / 2);
        else if (waiting == RING_BATCHES / 4)
            pc_os_wake_all(&queue->changed);
        queue->filling = &queue->ring[queue->submitted % RING_BATCHES];
        pc_os_unlock(&queue->lock);
    } else {
        queue->consume(queue->user, queue->filling->events, queue->filling->count);
        if (!drain && ++queue->consumed_in_line == BATCHES_BEFORE_THREAD)
            pc_task_start_beside(queue->arena.ctx->pool, &queue->consumer, run_consumer, queue);
    }
    queue->filling->count = queue->filling->data.size = 0;
}

static void catch_up(void *queue) {
    submit(queue, true);
}

/** Returns how many it stored. */
static size_t views_of(struct pc_event *event, struct pc_bytes *views[static MOST_VIEWS]) {
    size_t count = 0;
    if (event->kind == PC_EVENT_SAMPLE) {
        views[count++] = &event->sample.callers;
        pc_payload_parts(&event->sample.payload, views + count);
        count += PC_PAYLOAD_PARTS;
    } else if (event->kind == PC_EVENT_MAP) {
        views[count++] = &event->map.path;
        views[count++] = &event->map.build_id;
        views[count++] = &event->map.function;
        views[count++] = &event->map.anchor;
    } else if (event->kind == PC_EVENT_COMM) {
        views[count++] = &event->comm.name;
    }
    return count;
}

/** Where a batch ends shows in the order of ids, so it must not depend on which of the ring is filled. */
static bool make_room(struct event_queue *queue, size_t bytes) {
    struct batch *batch = queue->filling;
    if (batch->count == BATCH_EVENTS || (batch->count && batch->data.size + bytes >= BATCH_BYTES)) {
        submit(queue, false);
        batch = queue->filling;
    }
    if (batch->count)
        return true;
    if (!batch->events)
        batch->events = pc_arena_resize(&queue->arena, NULL, BATCH_EVENTS, sizeof *batch->events);
    batch->data.arena = &queue->arena;
    return batch->events && pc_buffer_reserve(&batch->data, PC_MAX(bytes, BATCH_BYTES));
}

static bool add(struct event_queue *queue, struct pc_event *event) {
    struct pc_bytes *views[MOST_VIEWS];
    size_t view_count = views_of(event, views), bytes = 0;
    for (size_t i = 0; i < view_count; i++)
        bytes += views[i]->size;
    if (!make_room(queue, bytes))
        return false;
    struct batch *batch = queue->filling;
    struct pc_batched_event *slot = &batch->events[batch->count++];

    if (event->kind == PC_EVENT_SAMPLE)
        slot->fingerprint =
            pc_fingerprint_of(queue->secret, event->sample.callers.data, event->sample.callers.size);
    slot->event = *event;
    views_of(&slot->event, views);
    for (size_t i = 0; i < view_count; i++) {
        uint8_t *copy = batch->data.data + batch->data.size;
        if (views[i]->size)
            memcpy(copy, views[i]->data, views[i]->size);
        views[i]->data = copy;
        batch->data.size += views[i]->size;
    }
    return true;
}

void pc_event_queue_run(struct pc_context *ctx, const struct pc_fingerprint_secret *secret,
                        struct pc_recording_reader *reader,
                        void (*consume)(void *user, const struct pc_batched_event *events, size_t count),
                        void *user) {
    struct event_queue queue = {.arena.ctx = ctx, .secret = secret, .consume = consume, .user = user};
    pc_os_mutex_init(&queue.lock);
    pc_os_condition_init(&queue.changed);
    queue.filling = &queue.ring[0];
    reader->recording->before_edit = catch_up;
    reader->recording->before_edit_user = &queue;
    for (struct pc_event event; reader->next(reader, &event) && add(&queue, &event);) {
    }
    catch_up(&queue);
    reader->recording->before_edit = NULL;
    reader->recording->before_edit_user = NULL;

    pc_os_lock(&queue.lock);
    queue.ended = true;
    pc_os_wake_all(&queue.changed);
    pc_os_unlock(&queue.lock);
    pc_task_wait(&queue.consumer);
    pc_os_condition_deinit(&queue.changed);
    pc_os_mutex_deinit(&queue.lock);
    pc_arena_release(&queue.arena);
}
