// Gives each frame an address in a mapping, such that the target finds the frame's name there and no other.
//
// A frame keeps its real address where it can. It cannot if it has none, as in folded stacks, or if the
// address would mean two things, as when a JIT compiler has reused it. Such frames get an address in the
// made-up zone, a range in which no system puts code.
#pragma once

#include "core/model/range_tree.h"
#include "core/synthesize/files.h"

/** A mapping as the target is to see it. Many processes may have it, whole or in pieces. */
struct pc_target_region {
    uint64_t start, end, pgoff;
    uint32_t file;
    bool kernel;
    bool is_data; // The source mapped it without the right to execute.

    /* A cache: the piece that was last found in a process, and the generation of that process's mappings. */
    uint32_t seen_in;
    uint64_t seen_start, seen_end;
};

enum { PC_REGION_NO_USER = 1, PC_REGION_NO_KERNEL = 2 }; // For addresses in no mapping.

struct pc_placed_frame {
    uint64_t address;
    uint32_t region; // 0 only after a failure.
    uint32_t name;
};

/** Where the kernel was, as far as the source says. */
struct pc_source_kernel {
    bool known;
    uint64_t start;
    uint32_t anchor; // String: the symbol at `anchor_address`; or 0.
    uint64_t anchor_address;
};

struct pc_layout {
    struct pc_placed_files files;
    pc_setup_vec setup; // What the target has yet to be told.
    PC_VEC(struct pc_target_region) regions;
    PC_VEC(struct pc_placed_frame) by_frame;
    pc_u64_vec addresses; // Those of `by_frame` alone, of which more fit the CPU's cache.
    struct pc_range_pool range_pool;
    struct pc_source_kernel source_kernel;
    uint64_t moved; // Real addresses that could not stay.

    bool user_callers_point_into_call; // For this file, whatever the rules say. Set before the first frame.

    pc_u32_vec by_mapping;          // The region in which a mapping's frames are.
    struct pc_map nameless_regions; // By mapping: see pc_layout_whole_mapping().
    PC_VEC(struct pc_placed_frame) made_up;
    struct pc_map made_up_by_name;
    struct pc_map windows;        // By file offset and file: the made-up region that shows that part of it.
    struct pc_map module_numbers; // By module and file: see generated_pgoff().
    struct pc_range_tree kernel_ranges;
    uint64_t user_zone_used, kernel_zone_used;
};

bool pc_layout_init(struct pc_layout *layout, struct pc_job *job, struct pc_arena *arena,
                    const struct pc_target_rules *rules);

struct pc_placed_frame pc_layout_place(struct pc_layout *layout, uint32_t frame);

/** The frame's place in any process that has nothing else there. */
static inline struct pc_placed_frame pc_layout_frame(struct pc_layout *layout, uint32_t frame) {
    bool placed = frame < layout->by_frame.count && layout->by_frame.at[frame].region;
    return placed ? layout->by_frame.at[frame] : pc_layout_place(layout, frame);
}

/** A place for a function that is inlined into the frame. */
struct pc_placed_frame pc_layout_inlined(struct pc_layout *layout, uint32_t frame, uint32_t function);
/** The same place in the same file, for a process whose `placed.address` is taken. */
struct pc_placed_frame pc_layout_displace(struct pc_layout *layout, struct pc_placed_frame placed);
/** The region for passing on a process's mapping, sampled or not; 0 if it has no range. */
uint32_t pc_layout_whole_mapping(struct pc_layout *layout, uint32_t mapping);
/** Asks for the mapping of a kernel module, unless a sample has. False if its addresses are taken. */
bool pc_layout_kernel_module(struct pc_layout *layout, uint32_t mapping);
/** As much of a process's region around `address` as is on one side of the made-up zone. */
struct pc_address_range pc_layout_range(const struct pc_layout *layout, uint32_t region, uint64_t address);
/** The first part of a process's region that is outside that zone; it may be empty. */
struct pc_address_range pc_layout_real_range(const struct pc_layout *layout, uint32_t region);
/** The kernel's mapping so far. While no frame is in the kernel, it is a range that none will be in. */
struct pc_address_range pc_layout_kernel(const struct pc_layout *layout);

/** Whether the address lies where only a translation puts code. */
bool pc_layout_is_made_up(uint64_t address);
