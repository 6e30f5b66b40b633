// Turns the addresses of a raw stack into frames of the profile, which have their mapping and name.
//
// Naming an address takes a search for its mapping and another for its symbol, so each answer is cached. The
// key has the generation of the address space (address_space.h), so an entry holds until that changes.
#pragma once

#include "core/resolve/raw_stacks.h"
#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"
#include "core/unwind/call_sites.h"

/** From an address and its scope to the frame. */
struct pc_frame_cache {
    struct pc_map frames;
    uint32_t count_after_sweep;
};

/** An address that is in no cache, and waits to be named. */
struct pc_new_address {
    uint32_t *out; // Where its frame goes.
    struct pc_frame_cache *cache;
    uint32_t key;
    int32_t pid;
};

struct pc_frames {
    struct pc_threads *threads;
    struct pc_symbolizer *symbolizer;
    struct pc_address_space *kernel;
    uint64_t most_bytes; // Of each cache.

    enum pc_call_site call_sites; // What the latest caller with known code was; see pc_quirks.
    // There are far fewer callers than leaves, and they are asked for far more often. Kept apart, more of
    // them stay in the CPU's cache.
    struct pc_frame_cache leaves, callers;
    struct pc_map joint_generations; // For the scopes that are not just one process, or just the kernel.

    struct pc_new_address new_addresses[PC_GROUP_ROWS];
    struct pc_frame new_frames[PC_GROUP_ROWS]; // Beside those, with their mappings.
    size_t new_count;
};

void pc_frames_init(struct pc_frames *frames, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel, uint64_t most_bytes);
/** To be called when the kernel's address space has begun a new generation. */
void pc_frames_note_kernel_change(struct pc_frames *frames);
/** Keeps the caches within their memory. To be called every so often. */
void pc_frames_sweep(struct pc_frames *frames);

/* The next two store a known frame at once, and any other by the time that pc_frames_finish() returns. New
 * addresses are named in groups, so that their waits for memory overlap. After a failure, frames may be 0. */

void pc_frames_leaf(struct pc_frames *frames, struct pc_process *process, const struct pc_raw_stack *raw,
                    uint32_t *out);
/** Returns the number of frames, which is at most that of the chain's entries. */
size_t pc_frames_callers(struct pc_frames *frames, struct pc_process *process, const struct pc_raw_stack *raw,
                         uint32_t *out);
void pc_frames_finish(struct pc_frames *frames);

/** These start to load into the CPU's cache what pc_frames_leaf() and pc_frames_callers() will need. */
void pc_frames_prefetch_leaf(const struct pc_frames *frames, const struct pc_process *process,
                             const struct pc_raw_stack *raw);
void pc_frames_prefetch_callers(const struct pc_frames *frames, const struct pc_process *process,
                                const struct pc_raw_stack *raw);
