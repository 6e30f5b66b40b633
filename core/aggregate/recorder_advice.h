// The flags with which each recorder does better.
#pragma once

/** Each is a clause such as "record with `perf record -g`". */
struct pc_recorder_advice {
    const char *recorder;
    const char *call_chains;
    const char *unwinding; // In place of frame pointers.
    const char *larger_dumps;
    const char *larger_buffer;
    const char *lower_frequency;
    const char *more_samples;
};

/** For an unknown recorder, advice without flags. Static. */
const struct pc_recorder_advice *pc_recorder_advice(const char *recorder);
