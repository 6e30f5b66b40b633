// Gives the addresses of one input their functions, lines and inlined calls.
//
// A name may come from the recording itself, from a binary, from a kallsyms, or from what a JIT compiler
// wrote. Nothing is opened until an address needs it, since a recording maps far more than it has samples in.
//
//     modules     what is known about each module and mapping; all the others work on it
//     stored, code, kernel, jit, huge_pages    the sources of names
//     lookup      the order in which they are asked
//     functions   turns the answer into rows of the profile
//     namer, bulk      do those two steps for one frame, and for many on several threads
//     advice      what to tell the user where there is none
//     locate/     finds files, and keeps them loaded from job to job
//     binary/, dwarf/, go/, breakpad/          read them
//
// A symbolizer is for one thread at a time.
#pragma once

#include "core/symbols/bulk.h"
#include "core/symbols/locate/binary_cache.h"

struct pc_symbolizer;

/** `recording` is NULL for a profile format, and may be edited between calls. `input_path` is NULL unless the
 * input is a file, beside which there may be `input_path`.symfs. Opens nothing yet. */
struct pc_symbolizer *pc_symbolizer_create(struct pc_job *job, struct pc_binary_cache *binaries,
                                           const struct pc_recording *recording, const char *input_path);
void pc_symbolizer_destroy(struct pc_symbolizer *symbolizer);

/* ---- What happens in the recording ---- */

/** Interns the module and mapping of a map event, with the build id and kind that the recording gives its
 * path. It is called for every mapping, sampled or not, so it is cheap and opens nothing. */
uint32_t pc_symbolizer_add_mapping(struct pc_symbolizer *symbolizer, int32_t pid,
                                   const struct pc_map_event *map);
/** Mappings of one origin give an offset the same frame, in any process that has no names of its own. 0 for a
 * mapping that is like no other. */
uint32_t pc_symbolizer_origin(struct pc_symbolizer *symbolizer, uint32_t mapping);
/** Whether a JIT compiler's files may give the process other names than a mapping's origin does. */
bool pc_symbolizer_has_own_names(struct pc_symbolizer *symbolizer, int32_t pid);
/** To be called before a process's first sample after any change to its mappings. */
void pc_symbolizer_prepare_process(struct pc_symbolizer *symbolizer, int32_t pid);
/** An address can be named long after its sample, since a mapping's names seldom change. Before they do, the
 * symbolizer calls this function, which may name frames. */
void pc_symbolizer_before_changes(struct pc_symbolizer *symbolizer, void (*call)(void *user), void *user);
/** A new process has a copy of its parent's mappings. */
void pc_symbolizer_fork(struct pc_symbolizer *symbolizer, int32_t parent_pid, int32_t child_pid);
void pc_symbolizer_exec(struct pc_symbolizer *symbolizer, int32_t pid);
/** The time of the first sample, before that is resolved. It dates the mappings that have no time of their
 * own. */
void pc_symbolizer_note_time(struct pc_symbolizer *symbolizer, uint64_t time_ns);

/** A jitdump says which code was where and when. Once a process has mapped one, this gives the code loads up
 * to `time_ns` that it has not given yet, one a call, as mappings to lay over the process's own; then 0. It
 * is only asked if pc_symbolizer_has_code_loads(), which changes only with a mapping. */
uint32_t pc_symbolizer_next_code_load(struct pc_symbolizer *symbolizer, int32_t pid, uint64_t time_ns);
bool pc_symbolizer_has_code_loads(const struct pc_symbolizer *symbolizer, int32_t pid);

/* ---- Names ---- */

/** Fills in the function, line, inlined calls and symbol range of a frame whose address, mapping and flags
 * are set. The mapping is from pc_symbolizer_add_mapping() or, without a recording, any. It is replaced if
 * the code turns out to be another module's. `pid` is the process that ran it. */
void pc_symbolizer_name(struct pc_symbolizer *symbolizer, int32_t pid, struct pc_frame *frame);
/** The same for many frames, on all threads. */
void pc_symbolizer_name_runs(struct pc_symbolizer *symbolizer, const struct pc_frame_run *runs, size_t count);
/** Tells the report which modules had addresses without a name, why, and what to do. */
void pc_symbolizer_report(struct pc_symbolizer *symbolizer);

/* ---- For the unwinder ---- */

/** The binary of a mapping. Any thread may use it, until the symbolizer announces a change. */
struct pc_mapped_binary {
    struct pc_binary *binary; // NULL if none that fits was found. Stubs that only carry names count as none.
    const struct pc_known_mapping *mapping;
    struct pc_loans *loans;
};

/** It is looked for on first use. */
struct pc_mapped_binary pc_symbolizer_binary(struct pc_symbolizer *symbolizer, uint32_t mapping);
/** Other threads and jobs may share the binary, so it is locked around each use. This also turns a run-time
 * address into the binary's. False, with nothing locked, if there is no such address, or the binary has
 * failed. */
bool pc_mapped_binary_lock(const struct pc_mapped_binary *mapped, uint64_t address, uint64_t *vaddr_out);
void pc_mapped_binary_unlock(const struct pc_mapped_binary *mapped);
