#include "formats/perfetto/read/sample_queue.h"

enum { RUN_SAMPLES = 32 << 10, WINDOW_SAMPLES = 256 };

struct pc_perfetto_run {
    uint64_t offset; // In the spool, of the samples after the window.
    uint32_t left;   // How many those are.
    enum pc_perfetto_clock clock;
    struct pc_perfetto_sample *window;
    uint32_t next, count; // In the window.
};

bool pc_perfetto_sample_queue_init(struct pc_perfetto_sample_queue *queue, struct pc_arena *arena,
                                   const struct pc_perfetto_clocks *clocks) {
    *queue = (struct pc_perfetto_sample_queue){
        .arena = arena, .clocks = clocks, .spool = pc_spool_create(arena->ctx)};
    return queue->spool != NULL;
}

void pc_perfetto_sample_queue_deinit(struct pc_perfetto_sample_queue *queue) {
    pc_spool_destroy(queue->spool);
}

/* ---- Runs ---- */

static void end_run(struct pc_perfetto_sample_queue *queue, enum pc_perfetto_clock clock) {
    struct pc_arena *arena = queue->arena;
    const struct pc_perfetto_sample *samples = queue->filling[clock].at;
    const size_t count = queue->filling[clock].count;
    queue->filling[clock].count = 0;
    if (!count || !PC_VEC_RESERVE(arena, &queue->order, count) ||
        !PC_VEC_RESERVE(arena, &queue->sorted, count))
        return;
    for (size_t i = 0; i < count; i++)
        queue->order.at[i] = (struct pc_keyed){.key = samples[i].time_ns, .value = i};
    if (!pc_sort_keyed(arena, queue->order.at, count))
        return;
    for (size_t i = 0; i < count; i++)
        queue->sorted.at[i] = samples[queue->order.at[i].value];
    const struct pc_perfetto_run run = {
        .offset = pc_spool_size(queue->spool), .left = (uint32_t)count, .clock = clock};
    if (pc_spool_append(queue->spool, pc_bytes_of(queue->sorted.at, count * sizeof *samples)))
        PC_VEC_PUSH(arena, &queue->runs, run);
    queue->clock = clock;
}

void pc_perfetto_queue_sample(struct pc_perfetto_sample_queue *queue, enum pc_perfetto_clock clock,
                              const struct pc_perfetto_sample *sample) {
    if (PC_VEC_PUSH(queue->arena, &queue->filling[clock], *sample) &&
        queue->filling[clock].count == RUN_SAMPLES)
        end_run(queue, clock);
}

/** Makes `window[next]` the run's next sample. False at its end. */
static bool has_next(struct pc_perfetto_sample_queue *queue, struct pc_perfetto_run *run) {
    if (run->next < run->count)
        return true;
    run->next = 0;
    run->count = PC_MIN(run->left, WINDOW_SAMPLES);
    if (!run->window)
        run->window = pc_arena_array(queue->arena, run->count, sizeof *run->window);
    const size_t bytes = run->count * sizeof *run->window;
    run->left -= run->count;
    run->offset += bytes;
    return bytes && run->window && pc_spool_read(queue->spool, run->offset - bytes, run->window, bytes);
}

static uint64_t next_time_ns(const struct pc_perfetto_sample_queue *queue,
                             const struct pc_perfetto_run *run) {
    return pc_perfetto_boot_ns(queue->clocks, run->clock, run->window[run->next].time_ns);
}

/* ---- Merging ---- */

static bool is_before(struct pc_keyed a, struct pc_keyed b) {
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

static void sift_down(struct pc_keyed *heap, size_t count) {
    const struct pc_keyed moving = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

void pc_perfetto_sample_queue_close(struct pc_perfetto_sample_queue *queue) {
    for (unsigned clock = 0; clock < PC_PERFETTO_CLOCKS; clock++)
        end_run(queue, (enum pc_perfetto_clock)clock);
    queue->order.count = 0;
    for (size_t i = 0; i < queue->runs.count && has_next(queue, &queue->runs.at[i]); i++)
        PC_VEC_PUSH(queue->arena, &queue->order,
                    (struct pc_keyed){.key = next_time_ns(queue, &queue->runs.at[i]), .value = i});
    pc_sort_keyed(queue->arena, queue->order.at, queue->order.count); // What is sorted is a heap.
}

bool pc_perfetto_take_sample(struct pc_perfetto_sample_queue *queue, struct pc_perfetto_sample *out) {
    if (queue->order.count == 0 || !pc_ok(queue->arena->ctx))
        return false;
    struct pc_keyed *heap = queue->order.at;
    struct pc_perfetto_run *run = &queue->runs.at[heap[0].value];
    *out = run->window[run->next++];
    out->time_ns = heap[0].key;
    if (has_next(queue, run)) {
        // Clocks drift apart, so a new snapshot can put a sample just before the one that it followed.
        const uint64_t time_ns = next_time_ns(queue, run);
        heap[0].key = PC_MAX(heap[0].key, time_ns);
    } else {
        heap[0] = heap[--queue->order.count];
    }
    sift_down(heap, queue->order.count);
    return true;
}
