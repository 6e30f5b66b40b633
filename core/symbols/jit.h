// Names for generated code, from the files that a JIT compiler leaves for each process.
#pragma once

#include "core/symbols/binary/jitdump.h"
#include "core/symbols/modules.h"

/** All zero is ready for use. */
struct pc_jit {
    PC_VEC(struct pc_jit_process) processes;
    struct pc_map by_pid, dumps_read;
};

/** From the process's perf-PID.map. */
struct pc_symbol_match pc_jit_symbol(struct pc_jit *jit, struct pc_modules *modules,
                                     const struct pc_known_mapping *mapping, int32_t pid, uint64_t address);

/** A process announces its jit-PID.dump by mapping it. */
void pc_jit_notice_mapping(struct pc_jit *jit, struct pc_modules *modules, int32_t pid,
                           const struct pc_known_mapping *mapping);
bool pc_jit_has_dump(const struct pc_jit *jit, int32_t pid);
/** See pc_symbolizer_next_code_load. */
uint32_t pc_jit_next_code_load(struct pc_jit *jit, struct pc_modules *modules, int32_t pid, uint64_t time_ns);
