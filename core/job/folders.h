// Turns each folder among a job's inputs into the profiles under it, as if they had been named one by one.
//
// That happens before the output is opened, so that it is guarded against each of them. They come in the
// order of their paths' bytes. A folder holds other things too, such as logs and binaries, so each file is
// put to the formats' probes, and the report names those that are passed over. core/io/folder.h has the rules
// on links.
#pragma once

#include "core/job/pipeline.h"

typedef PC_VEC(struct pc_input *) pc_input_vec;

/** Appends to `out`, which lives as long as the job. A link that is refused fails the job; but if it
 * `goes_on`, the link is left out like an input that cannot be read. Returns pc_ok(). */
bool pc_expand_folders(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                       bool goes_on, pc_input_vec *out);
