// Turns a raw stack into a stack of the profile, whose frames have their mapping and name.
//
// Two caches keep most samples from any look-up: one from an address id to its frame, and one from a raw
// stack id to its finished stack, after the frame rules. An entry holds until its address space begins a new
// generation (address_space.h).
#pragma once

#include "core/resolve/raw_stacks.h"
#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"
#include "core/unwind/call_sites.h"

/** The frame or stack that an id came to, and in which generation of the address spaces (0: never). */
struct pc_cache_entry {
    uint32_t value, space_generation;
};

typedef PC_VEC(struct pc_cache_entry) pc_cache;

/** The caches for the ids of one pc_raw_stacks. */
struct pc_stacks {
    struct pc_arena *arena;
    struct pc_threads *threads;
    struct pc_symbolizer *symbolizer;
    struct pc_address_space *kernel;

    enum pc_call_site call_sites; // What the latest caller with known code was; see pc_quirks.
    uint32_t id_generation;
    pc_cache of_address_id, of_raw_stack; // Frames and stacks.
    pc_u32_vec frames;
};

void pc_stacks_init(struct pc_stacks *stacks, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel);

/** Returns the profile's stack, or 0 for a sample without one. */
uint32_t pc_stacks_get(struct pc_stacks *stacks, struct pc_process *process, const struct pc_raw_stack *raw,
                       const struct pc_raw_stack_id *raw_stack_id);
/** Starts to load into the CPU's cache what pc_stacks_get() will soon need. */
void pc_stacks_prefetch(const struct pc_stacks *stacks, const struct pc_raw_stack_id *raw_stack_id);
/** The same for a stage that reads each sample's frames. Steps 1 to 3 each need what the one before loaded.
 */
void pc_stacks_prefetch_frames(const struct pc_stacks *stacks, const struct pc_raw_stack_id *raw_stack_id,
                               unsigned step);
