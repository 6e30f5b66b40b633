// simpleperf's filter file: the times to keep, for all samples, for processes and for threads.
//
//     CLOCK name
//     GLOBAL_BEGIN time          GLOBAL_END time
//     PROCESS_BEGIN pid time     PROCESS_END pid time
//     THREAD_BEGIN tid time      THREAD_END tid time
//
// Anything may stand before a command, and other lines are passed over, so a device's log will do. The rules
// are those of TimeFilter in simpleperf's RecordFilter.cpp. The ranges are sorted, and searched by halving.
#pragma once

#include "core/base/hash.h"
#include "core/io/source.h"

/** All zero holds all times. */
struct pc_time_ranges {
    const char *clock;
    PC_VEC(struct pc_time_range) ranges; // Sorted by owner and time; an owner's do not overlap.
    unsigned scopes;                     // A bit for each kind of owner that has any.
};

/** A command that makes no sense fails the context, with the file's name and the line's number. So does a
 * file without any command. */
void pc_time_ranges_read(struct pc_time_ranges *ranges, struct pc_arena *arena, const struct pc_input *input);
bool pc_time_ranges_hold(const struct pc_time_ranges *ranges, int32_t pid, int32_t tid, uint64_t time_ns);

struct pc_time_span {
    uint64_t begin_ns, last_ns; // Both included.
};

/** The part of `span` from the first moment that the ranges may hold to the last. If they hold none of it,
 * the result ends before it begins. */
struct pc_time_span pc_time_ranges_narrow(const struct pc_time_ranges *ranges, struct pc_time_span span);
