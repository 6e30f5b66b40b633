// Writes simpleperf's feature META_INFO, a list of keys and values that holds the names of the events and all
// metadata.
#pragma once

#include "formats/perfdata/write/translation.h"

/** Also changes the attrs, so that simpleperf works out from them the names that they are to have. */
void pc_simpleperf_write_meta_info(struct pc_perfdata_writer *writer, bool kernel_has_symbols);
