// The public iterator over a reading's samples. All that it needs is allocated at the start, so that no step
// can fail.
#pragma once

#include "core/job/reading.h"

/** It becomes an owner of the reading. NULL if the context failed. */
struct pc_sample_iterator *pc_sample_iterator_create(struct pc_context *ctx, struct pc_reading *reading);
