#include "core/resolve/pump.h"

#include "core/base/task.h"

enum {
    BATCH_EVENTS = 256,
    BATCH_BYTES = 128 << 10,
    RING_BATCHES = 16,
    BATCHES_BEFORE_THREAD = 32, // A small recording is done before a thread would pay.
};

struct batch {
    struct pc_batched_event *events;
    size_t count;
    struct pc_buffer data;
};

struct pump {
    struct pc_arena arena; // The reading thread's.
    void (*consume)(void *user, const struct pc_batched_event *events, size_t count);
    void *user;
    struct batch ring[RING_BATCHES];
    struct batch *filling;
    size_t consumed_in_line;
    struct pc_shapes *shapes;
    struct pc_raw_stack unshaped[PC_SHAPES_AT_ONCE]; // Of the batch that is being filled.
    struct pc_shape *shape_slots[PC_SHAPES_AT_ONCE];
    size_t unshaped_count;

    struct pc_task consumer;
    pthread_mutex_t lock; // Guards what follows.
    pthread_cond_t changed;
    size_t submitted, consumed;
    size_t wake_reader_at; // The value of `consumed` that the reader waits for.
    bool ended;
};

static void *run_consumer(void *argument) {
    struct pump *pump = argument;
    pthread_mutex_lock(&pump->lock);
    while (pump->consumed < pump->submitted || !pump->ended) {
        if (pump->consumed == pump->submitted) {
            pthread_cond_wait(&pump->changed, &pump->lock);
            continue;
        }
        const struct batch *batch = &pump->ring[pump->consumed % RING_BATCHES];
        pthread_mutex_unlock(&pump->lock);
        pump->consume(pump->user, batch->events, batch->count);
        pthread_mutex_lock(&pump->lock);
        if (++pump->consumed == pump->wake_reader_at)
            pthread_cond_broadcast(&pump->changed);
    }
    pthread_mutex_unlock(&pump->lock);
    return NULL;
}

/** With the lock held. */
static void wait_until_at_most(struct pump *pump, size_t waiting) {
    pump->wake_reader_at = pump->submitted - waiting;
    pthread_cond_broadcast(&pump->changed);
    while (pump->consumed < pump->wake_reader_at)
        pthread_cond_wait(&pump->changed, &pump->lock);
}

static void find_shapes(struct pump *pump) {
    struct pc_shape found[PC_SHAPES_AT_ONCE];
    pc_shapes_find(pump->shapes, pump->unshaped, pump->unshaped_count, found);
    for (size_t i = 0; i < pump->unshaped_count; i++)
        *pump->shape_slots[i] = found[i];
    pump->unshaped_count = 0;
}

/** Hands on the batch that is being filled. With `drain`, returns only when all have been consumed. */
static void submit(struct pump *pump, bool drain) {
    find_shapes(pump);
    bool forget = pc_shapes_are_crowded(pump->shapes);
    drain |= forget;
    if (pump->consumer.running) {
        // Waking a thread is costly, so either side is woken only when it has several batches to do.
        pthread_mutex_lock(&pump->lock);
        size_t waiting = ++pump->submitted - pump->consumed;
        if (drain || waiting == RING_BATCHES)
            wait_until_at_most(pump, drain ? 0 : RING_BATCHES / 2);
        else if (waiting == RING_BATCHES / 4)
            pthread_cond_broadcast(&pump->changed);
        pump->filling = &pump->ring[pump->submitted % RING_BATCHES];
        pthread_mutex_unlock(&pump->lock);
    } else {
        pump->consume(pump->user, pump->filling->events, pump->filling->count);
        if (!drain && ++pump->consumed_in_line == BATCHES_BEFORE_THREAD)
            pc_task_spawn(pump->arena.ctx, &pump->consumer, run_consumer, pump);
    }
    pump->filling->count = pump->filling->data.size = 0;
    if (forget)
        pc_shapes_forget(pump->shapes);
}

static void catch_up(void *pump) {
    submit(pump, true);
}

/** Returns how many it stored. */
static size_t views_of(struct pc_event *event, struct pc_bytes *views[static 5]) {
    size_t count = 0;
    if (event->kind == PC_EVENT_SAMPLE) {
        views[count++] = &event->sample.callers;
        views[count++] = &event->sample.raw;
        views[count++] = &event->sample.counters;
        views[count++] = &event->sample.dump.regs;
        views[count++] = &event->sample.dump.stack;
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

static bool make_room(struct pump *pump, size_t bytes) {
    struct batch *batch = pump->filling;
    if (batch->count == BATCH_EVENTS || (batch->count && bytes >= batch->data.capacity - batch->data.size)) {
        submit(pump, false);
        batch = pump->filling;
    }
    if (batch->count)
        return true;
    if (!batch->events)
        batch->events = pc_arena_resize(&pump->arena, NULL, BATCH_EVENTS, sizeof *batch->events);
    batch->data.arena = &pump->arena;
    return batch->events && pc_buffer_reserve(&batch->data, PC_MAX(bytes, BATCH_BYTES));
}

static bool add(struct pump *pump, struct pc_event *event) {
    struct pc_bytes *views[5];
    size_t view_count = views_of(event, views), bytes = 0;
    for (size_t i = 0; i < view_count; i++)
        bytes += views[i]->size;
    if (!make_room(pump, bytes))
        return false;
    struct batch *batch = pump->filling;
    struct pc_batched_event *slot = &batch->events[batch->count++];

    for (size_t i = 0; i < view_count; i++) {
        uint8_t *copy = batch->data.data + batch->data.size;
        if (views[i]->size)
            memcpy(copy, views[i]->data, views[i]->size);
        views[i]->data = copy;
        batch->data.size += views[i]->size;
    }
    slot->event = *event;
    slot->shape = (struct pc_shape){0};
    if (event->kind == PC_EVENT_SAMPLE && event->sample.leaf_marker && !event->sample.dump.abi) {
        pump->shape_slots[pump->unshaped_count] = &slot->shape;
        pump->unshaped[pump->unshaped_count++] = pc_raw_stack_of(event);
        if (pump->unshaped_count == PC_SHAPES_AT_ONCE)
            find_shapes(pump);
    } else if (event->kind == PC_EVENT_EXIT && event->tid == event->pid) {
        pc_shapes_retire(pump->shapes, event->pid);
    }
    return true;
}

void pc_pump(struct pc_shapes *shapes, struct pc_recording_reader *reader,
             void (*consume)(void *user, const struct pc_batched_event *events, size_t count), void *user) {
    struct pump pump = {.arena.ctx = shapes->arena.ctx,
                        .shapes = shapes,
                        .consume = consume,
                        .user = user,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    pump.filling = &pump.ring[0];
    reader->recording->before_edit = catch_up;
    reader->recording->before_edit_user = &pump;
    for (struct pc_event event; reader->next(reader, &event) && add(&pump, &event);) {
    }
    catch_up(&pump);
    reader->recording->before_edit = NULL;
    reader->recording->before_edit_user = NULL;

    pthread_mutex_lock(&pump.lock);
    pump.ended = true;
    pthread_cond_broadcast(&pump.changed);
    pthread_mutex_unlock(&pump.lock);
    pc_task_wait(&pump.consumer);
    pthread_cond_destroy(&pump.changed);
    pthread_mutex_destroy(&pump.lock);
    pc_arena_release(&pump.arena);
}
