// heapprofd's profiles of allocations.
//
// A dump gives each callstack's running totals of what was allocated and freed, so of several dumps the last
// counts. They become two events, named as in Go's heap profiles: alloc_space for all that was allocated, and
// inuse_space for what was not freed. Their samples count blocks, and their periods are bytes.
#pragma once

#include "formats/perfetto/read/framed_stacks.h"
#include "formats/perfetto/read/trace.h"

/** False if the message is broken. */
bool pc_perfetto_add_heap_profile(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence,
                                  struct pc_bytes message);
/** Takes what there is of a profile that was to be continued, before the sequence's ids lose their meaning.
 */
void pc_perfetto_end_heap_profile(struct pc_perfetto_trace *trace, struct pc_perfetto_sequence *sequence);
void pc_perfetto_feed_allocations(struct pc_perfetto_trace *trace, struct pc_perfetto_framer *framer);
