// The call path that explains most of a function's growth.
//
// It starts at the function, with all the stacks that have it. It goes outwards to the caller under which
// they grew most, keeps only that caller's stacks, and goes on while those hold at least half of the growth.
// For growth with callees it then goes inwards in the same way. So where memcpy grew under one caller of
// fifty, the path is that caller's, and where that caller is itself called from everywhere, the path begins
// with it.
#pragma once

#include "core/aggregate/growth.h"

struct pc_growth_path {
    pc_u32_vec functions;  // Indexes of the comparison's, the outermost first. Direct recursion is one step.
    bool has_more_callers; // It does not begin at a root.
    double percent;        // Of the cause's growth, and at most 100.
};

/** `cause` has a function that grew. */
struct pc_growth_path pc_find_growth_path(struct pc_job *job, const struct pc_comparison *comparison,
                                          struct pc_cause cause, struct pc_arena *arena);
