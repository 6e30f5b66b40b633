// Translates the resolved stream into a hiperf recording, which stores its function names in itself.
//
// hiperf never removes or cuts a mapping, and knows a thread by its tid alone. So in this dialect no mappings
// overlap, and no tid is in two processes. Source files named in comments are those of OpenHarmony's
// developtools_hiperf.
#pragma once

#include "core/model/format.h"

/** NULL if the context failed. */
struct pc_recording_writer *pc_hiperf_open_writer(struct pc_job *job, struct pc_sink *sink);
