// A jitdump file: which code a JIT compiler put where and when, and which source lines it came from.
//
// The format is that of Linux's tools/perf/Documentation/jitdump-specification.txt. After a header come
// records in time order. A load has a function's address, name and code; a move gives it another address; and
// a record of debug information, which comes just before its load, has the lines.
#pragma once

#include "core/io/source.h"

/** The code from `offset` in its function up to the next entry is of this line. 0 if that is in another file.
 */
struct pc_jit_line {
    uint32_t offset, line;
};

struct pc_code_load {
    uint64_t time_ns;
    uint64_t address, size;
    uint64_t offset; // Of the code in the file; the same for code that was moved.
    const char *name;
    const char *file; // NULL if there are no lines.
    const struct pc_jit_line *lines;
    size_t line_count;
};

struct pc_jitdump {
    PC_VEC(struct pc_code_load) loads; // In the order of the file.
    bool has_cpu_times;                // The times are ticks of the CPU's counter, not CLOCK_MONOTONIC.
};

/** False if it is no jitdump. One that is cut off gives the loads before the cut. */
bool pc_jitdump_read(struct pc_arena *arena, struct pc_source *source, bool with_lines,
                     struct pc_jitdump *out);
/** For times that cannot be compared with a recording's: keeps only the code whose addresses never held any
 * other, and dates it 0. */
void pc_jitdump_ignore_times(struct pc_context *ctx, struct pc_jitdump *dump);
/** The line of the code at an offset in the function, or 0. */
uint32_t pc_code_load_line(const struct pc_code_load *load, uint64_t offset);
