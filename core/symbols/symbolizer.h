// From an address in a mapping to a name: the recording's own symbols, and binaries.
#pragma once

#include "core/model/stream.h"

/** The binaries that have been found and loaded. It belongs to a converter, and outlives jobs. */
struct pc_binary_cache;

struct pc_binary_cache *pc_binary_cache_create(struct pc_context *ctx);
void pc_binary_cache_destroy(struct pc_binary_cache *binaries);

/** The names of one input. */
struct pc_symbolizer;

/** `recording` is NULL for a profile format, and may be edited between calls. `input_path` is NULL
 *  unless the input is a file, beside which there may be `input_path`.symfs. Opens nothing yet. */
struct pc_symbolizer *pc_symbolizer_create(struct pc_job *job, struct pc_binary_cache *binaries,
                                           const struct pc_recording *recording, const char *input_path);
void pc_symbolizer_destroy(struct pc_symbolizer *symbolizer);

/** Interns the module and mapping of a map event, with the build id and kind that the recording gives
 *  its path. Called for every mapping, sampled or not, so it is cheap and opens nothing. */
uint32_t pc_symbolizer_add_mapping(struct pc_symbolizer *symbolizer, int32_t pid,
                                   const struct pc_map_event *map);

/** Fills in the function, line, inlined calls and symbol range of a frame whose address, mapping and
 *  flags are set. The mapping is from pc_symbolizer_add_mapping or, without a recording, any. `pid` is the
 *  process that ran it. Each place in a module is looked up once, however many processes map it. */
void pc_symbolizer_name(struct pc_symbolizer *symbolizer, int32_t pid, struct pc_frame *frame);

/** A jitdump says which code was where and when. Once a process has mapped one, this gives the code
 *  loads up to `time_ns` that it has not given yet, one a call, as mappings to lay over the process's
 *  own; then 0. It is only asked if pc_symbolizer_has_code_loads(), which changes only with a mapping. */
uint32_t pc_symbolizer_next_code_load(struct pc_symbolizer *symbolizer, int32_t pid, uint64_t time_ns);
bool pc_symbolizer_has_code_loads(const struct pc_symbolizer *symbolizer, int32_t pid);

/** Tells the report which modules had addresses without a name, why, and what to do. */
void pc_symbolizer_report(struct pc_symbolizer *symbolizer);
