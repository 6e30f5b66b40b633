// Plays the timeline back for a format that holds only single samples, each with a time, a thread and its
// whole stack, such as `perf script` text.
//
// Folded stacks and pprof hold sums and no times. A sum of 3 samples with a period of 10 is played as three
// samples of 4, 3 and 3, so that both totals are kept, and at made-up times. Each frame is encoded once,
// and a stack is put together from the encoded frames.
#pragma once

#include "core/io/sink.h"
#include "core/model/stream.h"

struct pc_replay_span {
    size_t start, size;
};

struct pc_replay;

/** Appends a frame as a stack holds it. Called once for each frame that is used. */
typedef void pc_replay_frame_encoder(struct pc_replay *replay, uint32_t frame, struct pc_buffer *out);
/** `stack` is the encoded frames, from the leaf on. */
typedef void pc_replay_sample_writer(struct pc_replay *replay, const struct pc_sample *sample,
                                     struct pc_bytes stack);

/** Embedded in a writer's own struct; see PC_OUTER. */
struct pc_replay {
    struct pc_job *job;
    struct pc_sink *sink;
    struct pc_arena *arena;
    pc_replay_frame_encoder *encode_frame;
    pc_replay_sample_writer *write_sample;

    struct pc_buffer encoded, stack;
    PC_VEC(struct pc_replay_span) spans; // By frame: where it is in `encoded`.
    uint64_t clock_ns;
};

void pc_replay_init(struct pc_replay *replay, struct pc_job *job, struct pc_sink *sink,
                    struct pc_arena *arena, pc_replay_frame_encoder *encode_frame,
                    pc_replay_sample_writer *write_sample);
/** Fails on negative values, and if splitting would pass the limit on unpacked size. */
void pc_replay_run(struct pc_replay *replay);
/** The thread, with id 0 if nothing at all is known of it: other tools need one. */
struct pc_thread pc_replay_thread(const struct pc_profile *profile, uint32_t thread);
