// Brings a trace's times onto one clock.
//
// Each data source stamps its packets with a clock of its own choice, and snapshots read all the clocks at
// one instant. Times become those of the boot clock, which Perfetto's UI shows too, by the latest snapshot
// before them.
#pragma once

#include "core/base/bytes.h"
#include "core/base/sort.h"

/** Perfetto's ids. Any higher one counts as PC_PERFETTO_CLOCK_OTHER, whose times stay as they are. */
enum pc_perfetto_clock {
    PC_PERFETTO_CLOCK_OTHER = 0,
    PC_PERFETTO_CLOCK_REAL = 1,
    PC_PERFETTO_CLOCK_MONOTONIC = 3,
    PC_PERFETTO_CLOCK_MONOTONIC_RAW = 5,
    PC_PERFETTO_CLOCK_BOOT = 6,
    PC_PERFETTO_CLOCKS
};

/** All zero is an empty one. */
struct pc_perfetto_clocks {
    PC_VEC(struct pc_keyed)
    readings[PC_PERFETTO_CLOCKS]; // From a clock's time to the boot clock's, in order.
};

/** False if the message is broken. */
bool pc_perfetto_add_snapshot(struct pc_perfetto_clocks *clocks, struct pc_arena *arena,
                              struct pc_bytes message);
/** An unknown time, 0, stays unknown. */
uint64_t pc_perfetto_boot_ns(const struct pc_perfetto_clocks *clocks, enum pc_perfetto_clock clock,
                             uint64_t time_ns);
/** Since 1970, or 0 if no snapshot tells. */
uint64_t pc_perfetto_wall_ns(const struct pc_perfetto_clocks *clocks, uint64_t boot_ns);
/** What perf calls the clock that times of `clock` end up on, or NULL. */
const char *pc_perfetto_clock_name(const struct pc_perfetto_clocks *clocks, enum pc_perfetto_clock clock);
