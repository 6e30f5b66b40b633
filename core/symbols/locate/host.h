// The machine that perfconv runs on, and whether its files are those that a recording saw.
//
// Most of this matters only for a module without a build id, as in `perf record -o -`. The file at its path
// may have been rebuilt since, and its names would then be wrong. The date of the input proves nothing, as
// any copy renews it. So the evidence has to come from the recording: the inode that it names, and the time
// by its own clock.
#pragma once

#include "core/model/recording.h"

/** Whether a recording was made here, under the kernel release that is running. It may be NULL. */
bool pc_host_made(const struct pc_recording *recording);

/** What a recording says of a mapped file. Whatever it does not say is 0. */
struct pc_mapped_file {
    uint64_t inode, inode_generation;
    uint64_t time_ns; // When it was mapped, on the samples' clock.
};

/** NULL if the recording shows that the file at `path` is the one that ran. Else why not, as the end of a
 * sentence about the file. `first_sample_ns` is 0 if unknown. */
const char *pc_host_doubt(struct pc_context *ctx, const char *path, const struct pc_recording *recording,
                          const struct pc_mapped_file *mapped, uint64_t first_sample_ns);

/** The pid that a running process has within its container, or 0. `proc` is where procfs is mounted. */
int32_t pc_host_inner_pid(struct pc_arena *arena, const char *proc, int32_t pid);
/** In hex; "" if it is unknown. */
const char *pc_host_kernel_build_id(struct pc_arena *arena);
/** The image in this process; empty if there is none. */
struct pc_bytes pc_host_vdso(void);
