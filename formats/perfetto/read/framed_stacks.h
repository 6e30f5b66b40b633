// Turns the trace's stacks into the profile's, from the frames that frames.h makes.
//
// Each stack is worked out once, and the frame rules run once for all the leaves that share a chain of
// callers.
#pragma once

#include "formats/perfetto/read/frames.h"

/** Makes them all, which is quicker than each at its first sample. */
void pc_perfetto_make_stacks(struct pc_perfetto_framer *framer);
/** After that, sets a sample's stack from the trace's. It may add PC_SAMPLE_INCOMPLETE to its flags. */
void pc_perfetto_set_stack(struct pc_perfetto_framer *framer, uint32_t stack, struct pc_sample *sample);
