// A jitdump file: which code a JIT compiler put where, and when.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"

struct pc_code_load {
    uint64_t time_ns;
    uint64_t address, size;
    uint64_t offset; // Of the code in the file; the same for code that was moved.
    const char *name;
};

struct pc_jitdump {
    PC_VEC(struct pc_code_load) loads; // In the order of the file.
    bool has_cpu_times;                // The times are ticks of the CPU's counter, not CLOCK_MONOTONIC.
};

/** False if it is no jitdump. One that is cut off gives the loads before the cut. Copies the names. */
bool pc_jitdump_parse(struct pc_arena *arena, struct pc_bytes file, struct pc_jitdump *out);
/** For times that cannot be compared with a recording's: keeps only the code whose addresses never held
 *  any other, and dates it 0. */
void pc_jitdump_ignore_times(struct pc_context *ctx, struct pc_jitdump *dump);
