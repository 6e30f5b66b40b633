// Counts samples by some property, so that a filter that matches nothing can say what there is:
//
//     --comm matches no sample; the threads are RenderThread, main, pool-1 and 9 more
#pragma once

#include "core/model/stream.h"

/** All zero is an empty one. */
struct pc_filter_statistics {
    PC_VEC(struct pc_filter_statistics_row) rows;
    struct pc_map row_of_value; // 1 + index.
};

/** A value is a string of the profile, or with `is_number` an id such as a pid. `name` is a string to
 *  show beside it, or 0. Unknown values are not counted. */
void pc_filter_statistics_add(struct pc_filter_statistics *statistics, struct pc_arena *arena, uint32_t value,
                              bool is_number, uint32_t name);
/** Reports that `option` matches no sample, with the `remark` after that, and lists the commonest values as
 * the `plural`. Only once. */
void pc_filter_statistics_warn(struct pc_filter_statistics *statistics, struct pc_job *job,
                               struct pc_arena *arena, const char *option, const char *plural,
                               const char *remark);
