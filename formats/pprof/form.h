// How a pprof input spelled the things that the profile holds in one way only.
//
// pprof acts on more than stacks and values. It looks for a binary unless the mapping says that it has its
// functions, shortens a name only if it equals the system name, and filters numeric labels by other rules
// than text. So that a pprof comes out as it went in, the reader notes such matters in the `pprof_form` of
// threads and functions, and in the high flags of mappings. The writer follows them wherever it finds an
// AS_READ bit.
#pragma once

#include "core/base/buffer.h"
#include "core/model/profile.h"

enum {
    PC_PPROF_THREAD_AS_READ = 1 << 0, // It has only the labels that it came with.
    PC_PPROF_HAS_PID = 1 << 1,        // Even if that is "-1".
    PC_PPROF_HAS_TID = 1 << 2,
    PC_PPROF_PID_IS_NUMBER = 1 << 3,
    PC_PPROF_TID_IS_NUMBER = 1 << 4,
    PC_PPROF_HAS_POOL = 1 << 5, // A `threadpool` label, with the value that we would derive.
};

enum {
    PC_PPROF_FUNCTION_AS_READ = 1 << 0, // Its line numbers are signed: Java has -2 for a native method.
    PC_PPROF_SAME_NAMES = 1 << 1,       // The name was the system name.
    PC_PPROF_NO_NAME = 1 << 2,          // There was at most a system name.
};

enum {
    PC_PPROF_MAPPING_AS_READ = 1 << 8,
    PC_PPROF_HAS_FUNCTIONS = 1 << 9,
    PC_PPROF_HAS_FILENAMES = 1 << 10,
    PC_PPROF_HAS_LINE_NUMBERS = 1 << 11,
    PC_PPROF_HAS_INLINE_FRAMES = 1 << 12,
};

/** Derives the `threadpool` label, once for each name of a thread. */
struct pc_pprof_pools {
    struct pc_profile *profile;
    struct pc_map by_name;
    struct pc_buffer text;
};

void pc_pprof_pools_init(struct pc_pprof_pools *pools, struct pc_profile *profile, struct pc_arena *arena);
/** The name with "%d" for each run of digits, as in simpleperf's pprof_proto_generator.py. Both are strings.
 */
uint32_t pc_pprof_pool_of(struct pc_pprof_pools *pools, uint32_t thread_name);

/** Adds a sample type's name to those that are `taken`, with "_2", "_3" and so on after it if it is one of
 *  them. pprof cannot open a file in which two types share a name, and their values must not be added up. */
uint32_t pc_pprof_unique_name(struct pc_profile *profile, struct pc_arena *arena, struct pc_map *taken,
                              uint32_t name);
