// The packets of the two CPU profilers: traced_perf's samples, and Chrome's streaming profiles.
//
// traced_perf writes no period with a sample. It is the sequence's fixed period or, for a clock, follows from
// the frequency. Only otherwise is it the growth of the CPU's running total since the sample before, as that
// includes whatever else the CPU did.
#pragma once

#include "formats/perfetto/read/trace.h"

/* These return false if the message is broken. */
bool pc_perfetto_add_defaults(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                              struct pc_bytes message);
bool pc_perfetto_add_perf_sample(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                                 const struct pc_perfetto_packet *packet);
bool pc_perfetto_add_streaming_profile(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                                       const struct pc_perfetto_packet *packet);
