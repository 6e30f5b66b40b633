// Keeps the target's view of each process's mappings right for the samples that are written.
//
// Before a sample, every frame must lie in a mapping that means what the frame means. Where it does not, that
// mapping is asked for; where the target cannot have it, the frame moves to a made-up address. So stacks
// never depend on whether the target copies mappings on a fork, or on which of two overlapping ones it
// prefers.
//
// The source's other mappings are passed on too. If the target lets a mapping replace another, each is
// written when it happens. If not, they could take the place of one that a later sample needs, so they wait
// until the end and fill the gaps.
#pragma once

#include "core/synthesize/layout.h"
#include "core/synthesize/threads.h"

struct pc_mapping_views {
    struct pc_layout *layout;
    struct pc_thread_views *views;
    PC_VEC(struct pc_source_mapping) history; // In the source's order. Row 0 is "none".
    struct pc_map last_mapped;                // By pid: its latest row of `history`.
    pc_u32_vec kernel_modules;                // The source's mappings of them.
    pc_u32_vec pending;
    uint64_t left_out; // Mappings that there was no room for.
};

bool pc_mapping_views_init(struct pc_mapping_views *s, struct pc_layout *layout,
                           struct pc_thread_views *views);

/** The process of a thread's view. If the target has seen it exit, its mappings are asked for again. */
struct pc_process_view *pc_mapping_views_process(struct pc_mapping_views *s, uint32_t thread_view);
/** Makes the process's mappings suit all of a stack's frames at once. It may move some of the frames. */
void pc_mapping_views_fit(struct pc_mapping_views *s, struct pc_process_view *process,
                          struct pc_placed_frame *frames, size_t count);
/** Asks for all that the source's process `pid` has mapped, which the unwinding of a stack dump needs. */
void pc_mapping_views_complete(struct pc_mapping_views *s, struct pc_process_view *process, int32_t pid);

/** These take a PC_CHANGE_MAP, and a PC_CHANGE_FORK with the views that it gave, which may be 0. */
void pc_mapping_views_map(struct pc_mapping_views *s, const struct pc_change *change);
void pc_mapping_views_fork(struct pc_mapping_views *s, const struct pc_change *change, uint32_t parent_view,
                           uint32_t child_view);
void pc_mapping_views_end_input(struct pc_mapping_views *s);
/** After the last sample: asks for the mappings that have waited. */
void pc_mapping_views_finish(struct pc_mapping_views *s);

/** A quick test, for the process that has this generation. If it is false, the address may still be mapped.
 */
static inline bool pc_region_is_known_to_be_mapped(const struct pc_target_region *region, uint32_t generation,
                                                   uint64_t address) {
    return region->kernel ||
           (region->seen_in == generation && address >= region->seen_start && address < region->seen_end);
}
