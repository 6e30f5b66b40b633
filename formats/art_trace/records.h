// The records of versions 1 to 3, which have a fixed size. In a streaming trace, names lie between them.
#pragma once

#include "formats/art_trace/trace.h"

/** One pass, from the source's offset to the end. */
void pc_art_read_records(struct pc_art_trace *trace);
