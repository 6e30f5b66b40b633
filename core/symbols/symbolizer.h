// Gives the addresses of one input their functions, lines and inlined calls.
//
// A name may come from the recording itself, from a binary, from a kallsyms, or from what a JIT compiler
// wrote. Nothing is opened until an address needs it, since a recording maps far more than it has samples in.
//
//     modules     what is known about each module and mapping; all the others work on it
//     stored, code, kernel, jit, huge_pages    the sources of names
//     lookup      the order in which they are asked
//     functions   turns the answer into rows of the profile
//     advice      what to tell the user where there is none
//     locate/     finds files, and keeps them loaded from job to job
//     binary/, dwarf/, go/, breakpad/          read them
//
// A symbolizer is for one thread at a time.
#pragma once

#include "core/model/stream.h"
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
/** Starts to load into the CPU's cache what naming up to PC_GROUP_ROWS such frames will need. */
void pc_symbolizer_prefetch(const struct pc_symbolizer *symbolizer, const struct pc_frame *frames,
                            size_t count);
/** Tells the report which modules had addresses without a name, why, and what to do. */
void pc_symbolizer_report(struct pc_symbolizer *symbolizer);

/* ---- For the unwinder ---- */

struct pc_binary;

/** The binary of a mapping, looked for on first use; NULL if none that fits was found. It stays valid as long
 * as the symbolizer. Stubs that only carry names count as none. */
struct pc_binary *pc_symbolizer_binary(struct pc_symbolizer *symbolizer, uint32_t mapping);
/** The virtual address, in the mapping's binary, of a run-time address. It is not always
 *  pc_elf_offset_to_vaddr(address - start + pgoff): the mapping may be of the APK around the binary. */
bool pc_symbolizer_vaddr(struct pc_symbolizer *symbolizer, uint32_t mapping, uint64_t address,
                         uint64_t *vaddr_out);
/** Other jobs may share the binary, so it is locked around each use. False, with nothing locked, if it has
 * failed. */
bool pc_symbolizer_lock(struct pc_symbolizer *symbolizer, struct pc_binary *binary);
void pc_symbolizer_unlock(struct pc_symbolizer *symbolizer, struct pc_binary *binary);
