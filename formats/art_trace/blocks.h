// Versions 4 and 5, whose records come in a block for each thread, as differences in LEB128.
//
// Two layouts of a record share these version numbers: the one that ART's runtime/trace.cc wrote in 2025, and
// the later one that Perfetto's importer reads. No file from a device has confirmed either.
#pragma once

#include "formats/art_trace/trace.h"

uint64_t pc_art_ns_of_ticks(const struct pc_art_trace *trace, uint64_t ticks);
/** One pass, from the source's offset to the end. */
void pc_art_read_blocks(struct pc_art_trace *trace);
