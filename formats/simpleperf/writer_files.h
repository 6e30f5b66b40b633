// Writes the function names of a simpleperf recording: the feature FILE2, or FILE for readers from before
// 2021.
//
// Each mapped file is an entry with its sampled symbols, sorted by address. The entry's type tells simpleperf
// how to get from a sampled address to a symbol's (Dso::IpToVaddrInFile and its overrides in dso.cpp).
#pragma once

#include "formats/perfdata/copy/copy.h"
#include "formats/perfdata/write/translation.h"

void pc_simpleperf_adapt_path(struct pc_target_path *target);
/** Returns whether the kernel has symbols. */
bool pc_simpleperf_write_files(struct pc_perfdata_writer *writer);
/** Adds to a copy's entries the names that the recording owes to other files. */
void pc_simpleperf_complete_files(struct pc_copy *copy);
