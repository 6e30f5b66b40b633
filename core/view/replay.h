// The timeline, for a format that holds nothing but single samples, each with a time, a thread and its
// whole stack. Sums are split so that both totals are kept, and times are made up where there are none.
#pragma once

#include "core/io/sink.h"
#include "core/model/stream.h"

struct pc_replay_span {
    size_t start, size;
};

/** Embedded in a writer's own struct. Ready for use once the first five are set and the rest is zero. */
struct pc_replay {
    struct pc_job *job;
    struct pc_sink *sink;
    struct pc_arena *arena;
    /** Appends a frame as a stack holds it. Called once for each frame that is used. */
    void (*encode_frame)(struct pc_replay *replay, uint32_t frame, struct pc_buffer *out);
    /** `stack` is the encoded frames, from the leaf on. */
    void (*write_sample)(struct pc_replay *replay, const struct pc_sample *sample, struct pc_bytes stack);

    struct pc_buffer encoded, stack;
    PC_VEC(struct pc_replay_span) spans; // In `encoded`, beside the frames.
    uint64_t clock_ns;
};

/** Fails on negative values, and if splitting would pass the limit on unpacked size. */
void pc_replay_run(struct pc_replay *replay);
/** The thread, with id 0 if nothing at all is known of it: other tools need one. */
struct pc_thread pc_replay_thread(const struct pc_profile *profile, uint32_t thread);
