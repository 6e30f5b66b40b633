// pprof has no fields for a device, an app or damage, so we write them as comments, and read them back.
//
// pprof prints comments at the top of each report, except those that begin with "#". A merge also has one
// comment of several lines for each recording, under the id that its samples have as their `recording` label:
//
//     #Recording 5f0c…
//     Format: simpleperf
//     Device: Pixel 9
#pragma once

#include "core/model/job.h"

/** Appends the comments of an output to `out`, as strings of the profile. */
void pc_pprof_make_comments(struct pc_job *job, struct pc_arena *arena, pc_u32_vec *out);

/** Adds an input's comments to the profile, and fills in what they tell of that input. Leaves in `comments`
 * only those that describe a recording. */
void pc_pprof_read_comments(struct pc_job *job, struct pc_arena *arena, pc_u32_vec *comments);
/** Fills in the input's `parts` from those, once the samples have named them. `part_by_id` has each part's
 * index plus 1, by the string of its id. */
void pc_pprof_describe_parts(struct pc_job *job, const pc_u32_vec *comments, const struct pc_map *part_by_id);
