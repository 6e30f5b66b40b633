// simpleperf's filter file: the times to keep, for all samples, for processes and for threads.
#pragma once

#include "core/base/hash.h"
#include "core/io/source.h"

/** All zero holds all times. */
struct pc_time_ranges {
    const char *clock;
    PC_VEC(struct pc_time_range) ranges; // Sorted by owner and time; an owner's do not overlap.
    unsigned scopes;                     // A bit for each kind of owner that has any.
};

/** A line that makes no sense fails the context, with the file's name and the line's number. */
void pc_time_ranges_read(struct pc_time_ranges *ranges, struct pc_arena *arena, const struct pc_input *input);
bool pc_time_ranges_hold(const struct pc_time_ranges *ranges, int32_t pid, int32_t tid, uint64_t time_ns);
