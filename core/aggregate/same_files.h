// Finds the source files that several recordings have under different folders, so that a table gives each one
// row.
//
// /ci/1/net/util.c and /ci/2/net/util.c are one file if they come from two builds, and two if one recording
// has both.
#pragma once

#include "core/model/job.h"

/** Maps the string of each path to that of the first path of the same file. With `base_totals` the two sides
 * of a comparison are the recordings. */
void pc_find_same_files(struct pc_job *job, const size_t *base_totals, struct pc_arena *arena,
                        struct pc_map *out);
