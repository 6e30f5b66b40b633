// Writes the function names of a hiperf recording, and adapts paths so that hiperf finds them.
//
// hiperf goes by a mapping's path in deciding whether to keep it, and how to look an address up in it
// (SymbolsFile::CreateSymbolsFile in symbols_file.cpp). Where that would lose a name, the path gets other
// punctuation.
#pragma once

#include "formats/perfdata/copy/copy.h"
#include "formats/perfdata/write/translation.h"

void pc_hiperf_adapt_path(struct pc_target_path *target);
void pc_hiperf_write_files(struct pc_perfdata_writer *writer);
/** Adds to a copy's entries the names that the recording owes to other files. */
void pc_hiperf_complete_files(struct pc_copy *copy);
