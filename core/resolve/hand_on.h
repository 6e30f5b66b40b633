// Sends a segment's samples and changes down the stream, in their order. A sum stands where its first sample
// did.
#pragma once

#include "core/resolve/stacks.h"

void pc_hand_on(const struct pc_segment *segment, const struct pc_distinct_stacks *stacks);
