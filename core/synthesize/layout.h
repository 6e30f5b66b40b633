// Gives each frame an address in a mapping, such that the target finds the frame's name there and no
// other. Real addresses stay where they can; the others are made up in a zone that no real one may use.
#pragma once

#include "core/synthesize/files.h"
#include "core/synthesize/ranges.h"

/** A mapping as the target is to see it, or pieces of it. */
struct pc_region {
    uint64_t start, end, pgoff;
    uint32_t file;
    bool kernel;

    /* The piece that was last found in a process, and the state of that process. */
    uint32_t seen_in;
    uint64_t seen_start, seen_end;
};

enum { PC_REGION_NO_USER = 1, PC_REGION_NO_KERNEL = 2 }; // For addresses in no mapping.

struct pc_spot {
    uint64_t address;
    uint32_t region; // 0 only after a failure.
    uint32_t name;
};

/** Where the kernel was, as far as the source says. */
struct pc_kernel_origin {
    bool known;
    uint64_t start;
    uint32_t anchor; // String: the symbol at `anchor_address`; or 0.
    uint64_t anchor_address;
};

struct pc_layout {
    struct pc_placed_files files;
    pc_setup_vec setup; // What the target has yet to be told.
    PC_VEC(struct pc_region) regions;
    PC_VEC(struct pc_spot) by_frame;
    struct pc_span_pool spans;
    struct pc_kernel_origin kernel_origin;
    uint64_t moved; // Real addresses that could not stay.

    pc_u32_vec by_mapping;
    PC_VEC(struct pc_spot) made_up;
    struct pc_map made_up_by_name, windows, module_numbers;
    uint32_t kernel_spans;
    uint64_t user_zone_used, kernel_zone_used;
};

bool pc_layout_init(struct pc_layout *layout, struct pc_job *job, struct pc_arena *arena,
                    const struct pc_target_rules *rules);

struct pc_spot pc_layout_place(struct pc_layout *layout, uint32_t frame);

/** The frame's spot in any process that has nothing else there. */
static inline struct pc_spot pc_layout_frame(struct pc_layout *layout, uint32_t frame) {
    bool placed = frame < layout->by_frame.count && layout->by_frame.at[frame].region;
    return placed ? layout->by_frame.at[frame] : pc_layout_place(layout, frame);
}

/** A spot for a function that is inlined into the frame. */
struct pc_spot pc_layout_inlined(struct pc_layout *layout, uint32_t frame, uint32_t function);
/** The same place in the same file, for a process whose `spot.address` is taken. */
struct pc_spot pc_layout_displace(struct pc_layout *layout, struct pc_spot spot);
/** The region of a process's mapping; 0 if it has no range. */
uint32_t pc_layout_mapping(struct pc_layout *layout, uint32_t mapping, bool wants_names);
/** As much of a process's region around `address` as is on one side of the made-up zone. */
struct pc_span pc_layout_extent(const struct pc_layout *layout, uint32_t region, uint64_t address);
/** The first part of a process's region that is outside that zone; it may be empty. */
struct pc_span pc_layout_real_extent(const struct pc_layout *layout, uint32_t region);
/** The kernel's mapping so far. While no frame is in the kernel, it is a range that none will be in. */
struct pc_span pc_layout_kernel(const struct pc_layout *layout);
