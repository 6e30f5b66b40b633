#include "core/resolve/resolver.h"

#include "core/base/turns.h"
#include "core/io/read_ahead.h"
#include "core/resolve/chains.h"
#include "core/resolve/follower.h"
#include "core/resolve/hand_on.h"
#include "core/resolve/naming.h"

enum {
    MOST_WORKERS = 4, // A turn is about a quarter of the work on a batch, so more would only wait.
    LEAST_BYTES_FOR_THREADS = 8 << 20,     // A smaller recording is done before a thread would pay.
    LEAST_BUDGET_FOR_A_WORKER = 128 << 20, // Each has tables of its own.
    LARGEST_SEGMENT_BYTES = 384 << 20,
    USUAL_ROOM_FOR_SITES = 256 << 20,
};

#define NO_TICKET UINT64_MAX

/** A thread that counts. The first is the caller's. */
struct thread {
    struct resolver *resolver;
    size_t index;
    struct pc_task task;
    uint64_t ticket; // Of the batch that it is at.
};

struct resolver {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_recording_reader *reader;
    struct pc_symbolizer *symbolizer;
    uint64_t segment_bytes; // At which a segment ends.
    struct thread threads[MOST_WORKERS];
    struct pc_worker *workers[MOST_WORKERS];
    bool has_all_workers;
    struct pc_turns turns;

    /** Held during a turn. It guards the reader, the symbolizer, the profile, and what follows. */
    struct pc_os_mutex state_lock;
    struct thread *in_turn;
    struct pc_follower follower;
    struct pc_segment segment;
    enum pc_call_site call_sites;
    uint64_t batched_bytes;
    bool has_ended; // The reader has.

    struct pc_os_mutex lock; // Guards the threads' tickets, and what follows.
    struct pc_os_condition batch_counted;
    struct pc_read_ahead read_ahead;
    uint64_t next_ticket;
    size_t running;
    bool stops; // The segment is over.
};

/* ---- Segments ---- */

/** A segment's size is told without its sites, whose number depends on the workers. At worst they take 25
 * times as much, which a small budget has to allow for. No real recording comes near that with a large one.
 */
static uint64_t segment_bytes_within(uint64_t budget) {
    const uint64_t beside_sites = budget - PC_MIN(budget, USUAL_ROOM_FOR_SITES);
    return PC_MIN(PC_MAX(budget / 32 + 1, beside_sites / 8), LARGEST_SEGMENT_BYTES);
}

/** Empties the list of changes to address spaces, unless a worker may yet be added that needs them all. */
static void settle_changes(struct resolver *r) {
    if (r->job->ctx->pool && !r->has_all_workers)
        return;
    for (size_t i = 0; i < r->segment.worker_count; i++)
        pc_worker_catch_up(r->workers[i], r->follower.space_changes.at, r->follower.space_changes.count);
    r->follower.space_changes.count = 0;
}

/** No worker may be counting. */
static void finish_segment(struct resolver *r) {
    struct pc_segment *segment = &r->segment;
    struct pc_context *ctx = r->job->ctx;
    for (size_t i = 0; i < segment->worker_count; i++)
        pc_worker_stop(r->workers[i]);
    if (segment->samples && pc_poll(ctx))
        pc_name_sites(segment, r->symbolizer, &r->call_sites);
    if (segment->samples && pc_poll(ctx))
        pc_intern_chains(segment);
    struct pc_distinct_stacks *stacks =
        pc_ok(ctx) ? PC_NEW(&segment->arena, struct pc_distinct_stacks) : NULL;
    if (stacks) {
        pc_distinct_stacks_init(stacks, segment);
        pc_hand_on(segment, stacks);
        pc_distinct_stacks_deinit(stacks);
    }
    for (size_t i = 0; i < segment->worker_count; i++)
        pc_worker_restart(r->workers[i]);
    if (!r->has_ended && pc_ok(ctx))
        settle_changes(r);
    pc_arena_release(&segment->arena);
    *segment = (struct pc_segment){.arena.ctx = ctx,
                                   .feed = segment->feed,
                                   .sums = segment->sums,
                                   .pool = segment->pool,
                                   .workers = r->workers,
                                   .worker_count = segment->worker_count};
}

/* ---- Taking turns ---- */

static bool has_earlier_batch(const struct thread *thread) {
    for (size_t i = 0; i < MOST_WORKERS; i++)
        if (thread->resolver->threads[i].ticket < thread->ticket)
            return true;
    return false;
}

/** Binaries are looked for in the order of the samples that need them, as they would be on one thread. */
static void lock_after_earlier_batches(void *user) {
    const struct thread *thread = user;
    struct resolver *r = thread->resolver;
    pc_os_lock(&r->lock);
    while (has_earlier_batch(thread))
        pc_os_wait(&r->batch_counted, &r->lock);
    pc_os_unlock(&r->lock);
    pc_os_lock(&r->state_lock);
}

static void unlock_state(void *user) {
    pc_os_unlock(&((struct thread *)user)->resolver->state_lock);
}

static void close_batch(struct resolver *r, struct pc_worker *worker) {
    r->batched_bytes += worker->batch.bytes;
    pc_worker_close_batch(worker, &r->segment, r->follower.space_changes.at, r->follower.space_changes.count);
}

/** Ends the segment in the middle of a turn, before a change that its names must not see. */
static void end_segment_now(void *user) {
    struct resolver *r = user;
    struct thread *thread = r->in_turn;
    if (r->segment.samples == 0 && r->segment.changes.count == 0)
        return;
    close_batch(r, r->workers[thread->index]);
    unlock_state(thread);
    pc_worker_count(r->workers[thread->index]);
    lock_after_earlier_batches(thread);
    finish_segment(r);
}

static bool is_segment_over(const struct resolver *r) {
    return r->has_ended || r->segment.bytes >= r->segment_bytes || !pc_ok(r->job->ctx);
}

static void fill_batch(struct resolver *r, struct pc_worker *worker) {
    struct pc_recording_reader *reader = r->reader;
    r->follower.batch = &worker->batch;
    for (struct pc_event event; !pc_batch_is_full(&worker->batch) && !is_segment_over(r);) {
        if (!reader->next(reader, &event)) {
            r->has_ended = !reader->source->is_paused;
            break;
        }
        pc_follow(&r->follower, &event);
    }
    close_batch(r, worker);
}

static bool is_large(const struct resolver *r) {
    const struct pc_source *source = r->reader->source;
    return PC_MAX(source->seekable ? source->size : source->offset, r->batched_bytes) >=
           LEAST_BYTES_FOR_THREADS;
}

static void take_turn(struct thread *thread, struct pc_source_piece piece) {
    struct resolver *r = thread->resolver;
    pc_turn_begin(&r->turns, thread->ticket);
    pc_os_lock(&r->state_lock);
    r->in_turn = thread;
    pc_read_turn_begin(r->reader->source, piece);
    fill_batch(r, r->workers[thread->index]);
    r->segment.pool = is_large(r) ? r->job->ctx->pool : NULL;
    pc_os_lock(&r->lock);
    r->stops = is_segment_over(r);
    pc_read_turn_end(&r->read_ahead);
    pc_os_unlock(&r->lock);
    pc_os_unlock(&r->state_lock);
    pc_turn_end(&r->turns);
}

/** Reads, follows and counts one batch. Returns whether to go on. */
static bool count_batch(struct thread *thread) {
    struct resolver *r = thread->resolver;
    pc_os_lock(&r->lock);
    const bool stops = r->stops;
    thread->ticket = stops ? NO_TICKET : r->next_ticket++;
    const struct pc_read_claim claim = pc_read_ahead_claim(&r->read_ahead, stops ? 1 : r->running);
    pc_os_unlock(&r->lock);
    if (stops)
        return false;
    take_turn(thread, pc_read_piece(r->reader->source, claim));
    pc_worker_count(r->workers[thread->index]);
    pc_os_lock(&r->lock);
    thread->ticket = NO_TICKET;
    pc_os_wake_all(&r->batch_counted);
    pc_os_unlock(&r->lock);
    return true;
}

static void count_batches(void *thread) {
    while (count_batch(thread)) {
    }
}

/* ---- Threads ---- */

static bool add_worker(struct resolver *r) {
    const size_t index = r->segment.worker_count;
    const struct pc_recording *recording = r->reader->recording;
    r->workers[index] = pc_worker_create(r->job, &recording->quirks, &r->reader->source->blocks,
                                         pc_unwinder_create(r->job, r->symbolizer, recording),
                                         (struct pc_symbolizer_lock){.lock = lock_after_earlier_batches,
                                                                     .unlock = unlock_state,
                                                                     .user = &r->threads[index]});
    r->segment.worker_count += r->workers[index] != NULL;
    return r->workers[index];
}

/** The caller's thread counts alone until the recording turns out to be large. */
static void count_segment(struct resolver *r) {
    struct pc_context *ctx = r->job->ctx;
    r->stops = false;
    r->running = 1;
    while (!r->segment.pool)
        if (!count_batch(&r->threads[0]))
            return;
    const uint64_t workers = PC_MIN(PC_MIN(pc_pool_workers(ctx->pool) + 1, MOST_WORKERS),
                                    ctx->limits.memory_bytes / LEAST_BUDGET_FOR_A_WORKER);
    while (r->segment.worker_count < workers && add_worker(r)) {
    }
    r->has_all_workers = true;
    const size_t worker_count = r->segment.worker_count;
    pc_os_lock(&r->lock);
    for (size_t i = 1; i < worker_count; i++)
        r->running += pc_task_start_beside(ctx->pool, &r->threads[i].task, count_batches, &r->threads[i]);
    pc_os_unlock(&r->lock);
    count_batches(&r->threads[0]);
    for (size_t i = 1; i < worker_count; i++)
        pc_task_wait(&r->threads[i].task);
}

static void call_before_changes(struct resolver *r, void (*call)(void *user)) {
    r->reader->recording->before_edit = call;
    r->reader->recording->before_edit_user = r;
    pc_symbolizer_before_changes(r->symbolizer, call, r);
}

static void resolve(struct resolver *r) {
    call_before_changes(r, end_segment_now);
    pc_read_ahead_init(&r->read_ahead, r->reader->source);
    for (count_segment(r); !r->has_ended && pc_ok(r->job->ctx); count_segment(r))
        finish_segment(r);
    call_before_changes(r, NULL);
    for (size_t i = 0; i < r->segment.worker_count; i++)
        pc_batch_deinit(&r->workers[i]->batch);
    pc_read_ahead_deinit(&r->read_ahead);
    finish_segment(r);
    pc_follower_catch_up(&r->follower);
    for (size_t i = 1; i < r->segment.worker_count; i++)
        pc_unwinder_add_counts(r->workers[0]->dumps.unwinder, r->workers[i]->dumps.unwinder);
    pc_unwinder_report(r->workers[0]->dumps.unwinder);
}

void pc_resolve(struct pc_feed *feed, struct pc_recording_reader *reader, struct pc_symbolizer *symbolizer) {
    struct pc_job *job = feed->job;
    struct resolver *r = pc_arena_create(job->ctx, sizeof *r);
    if (!r)
        return;
    r->job = job;
    r->reader = reader;
    r->symbolizer = symbolizer;
    r->segment_bytes = segment_bytes_within(job->ctx->limits.memory_bytes);
    r->segment = (struct pc_segment){.arena.ctx = job->ctx, .feed = feed, .workers = r->workers};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        r->threads[i] = (struct thread){.resolver = r, .index = i, .ticket = NO_TICKET};
    pc_follower_init(&r->follower, &r->arena, reader->recording, symbolizer, &r->segment);
    pc_turns_init(&r->turns);
    pc_os_mutex_init(&r->state_lock);
    pc_os_mutex_init(&r->lock);
    pc_os_condition_init(&r->batch_counted);

    if (add_worker(r))
        resolve(r);
    pc_metadata_copy(&job->profile->arena, &pc_job_input(job)->metadata, &reader->recording->metadata);

    for (size_t i = 0; i < r->segment.worker_count; i++)
        pc_worker_destroy(r->workers[i]);
    pc_os_condition_deinit(&r->batch_counted);
    pc_os_mutex_deinit(&r->lock);
    pc_os_mutex_deinit(&r->state_lock);
    pc_turns_deinit(&r->turns);
    pc_arena_destroy(r);
}
