// Turns the addresses of a raw stack into frames of the profile, which have their mapping and name.
//
// Naming an address takes a search for its mapping and another for its symbol, so each answer is cached. The
// key has the generation of the address space (address_space.h), so an entry holds until that changes.
//
// The table of all answers is far larger than the CPU's cache, but most look-ups are for a few thousand
// callers. So an address passes through up to three steps, and waits before each of the last two until enough
// others do for their loads from memory to overlap:
//
//     a small table of recent answers  ->  the table of all answers  ->  the mapping and the symbolizer
#pragma once

#include "core/resolve/raw_stacks.h"
#include "core/resolve/threads.h"
#include "core/symbols/symbolizer.h"
#include "core/unwind/call_sites.h"

/** Where the addresses at some point of a chain are looked up, and what kind of address they are. */
struct pc_scope {
    struct pc_process *process;
    uint64_t context;
    int32_t server;
    uint32_t key; // Of its frames in the caches.
    uint32_t frame_flags;
    bool may_be_return_address; // Despite `frame_flags`.
};

/** An address that is not among the recent ones, and waits for its entry in the large table. */
struct pc_waiting_address {
    uint64_t address;
    uint32_t *out; // Where its frame goes.
    struct pc_scope scope;
};

enum { PC_WAITING_ADDRESSES = 128 };

/** An address that is in no cache, and waits to be named. */
struct pc_new_address {
    uint32_t *out;
    uint32_t key;
    int32_t pid;
};

struct pc_frames {
    struct pc_threads *threads;
    struct pc_symbolizer *symbolizer;
    struct pc_address_space *kernel;
    uint64_t most_bytes; // Of `known`.

    enum pc_call_site call_sites; // What the latest caller with known code was; see pc_quirks.
    struct pc_map known;          // From an address and the key of its scope to the frame.
    uint32_t count_after_sweep;
    struct pc_map_slot *recent; // Some of `known`. An entry has one place, and displaces what is there.
    unsigned recent_bits;
    struct pc_map joint_generations; // For the scopes that are not just one process, or just the kernel.

    struct pc_waiting_address waiting[PC_WAITING_ADDRESSES];
    size_t waiting_count;
    struct pc_new_address new_addresses[PC_GROUP_ROWS];
    struct pc_frame new_frames[PC_GROUP_ROWS]; // Beside those, with their mappings.
    size_t new_count;
};

void pc_frames_init(struct pc_frames *frames, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel, uint64_t most_bytes);
/** To be called when the kernel's address space has begun a new generation. */
void pc_frames_note_kernel_change(struct pc_frames *frames);
/** Fits the caches to their use and their memory. To be called before each group; false on failure. */
bool pc_frames_prepare(struct pc_frames *frames);

/* The next two store each frame by the time that pc_frames_finish() returns. After a failure, frames may be
 * 0. */

void pc_frames_leaf(struct pc_frames *frames, struct pc_process *process, const struct pc_raw_stack *raw,
                    uint32_t *out);
/** Returns the number of frames, which is at most that of the chain's entries. */
size_t pc_frames_callers(struct pc_frames *frames, struct pc_process *process, const struct pc_raw_stack *raw,
                         uint32_t *out);
void pc_frames_finish(struct pc_frames *frames);
