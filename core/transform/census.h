// Counts samples by some property, so that a filter that matches nothing can say what there is.
#pragma once

#include "core/model/stream.h"

/** All zero is an empty one. */
struct pc_census {
    PC_VEC(struct pc_census_row) rows;
    struct pc_map row_of_value; // 1 + index.
};

/** A value is a string of the profile, or with `is_number` an id such as a pid. `name` is a string to
 *  show beside it, or 0. Unknown values are not counted. */
void pc_census_add(struct pc_census *census, struct pc_arena *arena, uint32_t value, bool is_number,
                   uint32_t name);
/** Warns that `option` matches no sample, and lists the commonest values as the `plural`. Only once. */
void pc_census_warn(struct pc_census *census, struct pc_job *job, struct pc_arena *arena, const char *option,
                    const char *plural);
