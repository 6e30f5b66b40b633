// Holds a trace's samples until it has ended, and gives them back in time order.
//
// A sample cannot be handed on when it is read: the names of its thread and frames may be at the end of the
// file, and packets are not in time order. So samples are sorted in runs of a fixed size, which go into a
// spool, and the runs are merged at the end. A run has one clock, so its times can wait for all snapshots.
#pragma once

#include "core/io/spool.h"
#include "formats/perfetto/read/clocks.h"

struct pc_perfetto_sample {
    uint64_t time_ns;
    uint64_t period;
    uint32_t stack;  // Of the trace's stacks.
    uint32_t thread; // Of the trace's threads.
    int32_t cpu;
    uint32_t event : 30; // Of the profile.
    uint32_t is_incomplete : 1;
    uint32_t is_loss : 1; // It is no sample, but says that `period` of them were lost.
};

typedef PC_VEC(struct pc_perfetto_sample) pc_perfetto_sample_vec;

struct pc_perfetto_sample_queue {
    struct pc_arena *arena;
    const struct pc_perfetto_clocks *clocks;
    struct pc_spool *spool;
    pc_perfetto_sample_vec filling[PC_PERFETTO_CLOCKS];
    pc_perfetto_sample_vec sorted;
    PC_VEC(struct pc_keyed) order; // For sorting a run; then a heap of the runs, by their next time.
    PC_VEC(struct pc_perfetto_run) runs;
    enum pc_perfetto_clock clock; // Of the last run.
};

bool pc_perfetto_sample_queue_init(struct pc_perfetto_sample_queue *queue, struct pc_arena *arena,
                                   const struct pc_perfetto_clocks *clocks);
void pc_perfetto_sample_queue_deinit(struct pc_perfetto_sample_queue *queue);

void pc_perfetto_queue_sample(struct pc_perfetto_sample_queue *queue, enum pc_perfetto_clock clock,
                              const struct pc_perfetto_sample *sample);
/** After the last sample is queued, and before the first is taken. */
void pc_perfetto_sample_queue_close(struct pc_perfetto_sample_queue *queue);
/** With its time on the boot clock. False at the end, or if the context failed. */
bool pc_perfetto_take_sample(struct pc_perfetto_sample_queue *queue, struct pc_perfetto_sample *out);
