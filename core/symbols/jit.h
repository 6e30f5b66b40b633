// Names for generated code, from the files that a JIT compiler leaves for each process.
//
// A perf map (binary/perf_map.h) is found by the process's pid, and is asked for any address that nothing
// else names. A jitdump (binary/jitdump.h) is announced by the process, which maps it. Its code loads have
// times, so they become mappings of one function each, which the resolver lays over the process's own as the
// recording goes on.
#pragma once

#include "core/symbols/modules.h"

struct pc_jit {
    struct pc_modules *modules;
    PC_VEC(struct pc_jit_process) processes;
    struct pc_map by_pid, dumps_read;
};

void pc_jit_init(struct pc_jit *jit, struct pc_modules *modules);

/** Whether a perf map or a jitdump may name addresses of this process. It looks for the map, but reads none.
 */
bool pc_jit_has_names(struct pc_jit *jit, int32_t pid);
/** From the process's perf-PID.map. */
struct pc_symbol_match pc_jit_symbol(struct pc_jit *jit, const struct pc_known_mapping *mapping, int32_t pid,
                                     uint64_t address);

/** For every new mapping, as it may be of a jitdump. */
void pc_jit_notice_mapping(struct pc_jit *jit, int32_t pid, const struct pc_known_mapping *mapping);
bool pc_jit_has_dump(const struct pc_jit *jit, int32_t pid);
/** See pc_symbolizer_next_code_load(). */
uint32_t pc_jit_next_code_load(struct pc_jit *jit, int32_t pid, uint64_t time_ns);
