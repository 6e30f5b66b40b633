// The boxes of a flame graph that cannot be zoomed: the call tree, pruned to what a picture has room for.
//
// Callees stand below their caller, the widest first. Those too narrow to see share one box, so that a caller
// is never left looking as if it ran their time itself. In a difference a box is as wide as both sides
// together, so that code which is gone still has one.
#pragma once

#include "core/aggregate/compared.h"

struct pc_svg_box {
    struct pc_identity function; // All zero for the root, and for a box of several.
    uint32_t parent, depth;
    uint32_t narrow_count;    // How many callees it stands for, if it is a box of several.
    double x, width;          // As fractions of the graph's width.
    double weights[PC_SIDES]; // With callees. A plain profile has only PC_CHANGED; a base is scaled as in the
                              // table.
    bool has_callees, is_noise;
};

struct pc_svg_boxes {
    PC_VEC(struct pc_svg_box) all; // Level by level. The root is first; there is none without samples.
    uint32_t event;
    uint32_t levels, levels_left_out;
    bool is_difference;
};

struct pc_svg_limits {
    double narrowest; // As a fraction of the graph's width.
    uint32_t levels;
};

/** Of the comparison, or if that is NULL of the main event. A profile with negative values, such as one that
 *  `diff --to pprof` wrote, is a difference too, though its noise is unknown. */
struct pc_svg_boxes pc_svg_lay_out(struct pc_job *job, const struct pc_comparison *comparison,
                                   struct pc_svg_limits limits, struct pc_arena *arena);
