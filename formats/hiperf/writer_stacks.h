// The unistack tables: for each process a tree of call chains, so that a sample needs only an id.
#pragma once

#include "formats/perfdata/write/writer.h"

/** The chain's id; 0 if it has to stay in its sample, or the tables were not asked for. */
uint64_t pc_hiperf_store_chain(struct pc_perfdata_writer *writer, int32_t pid, struct pc_bytes chain);
/** Writes nothing if no chain was stored. */
void pc_hiperf_write_stack_tables(struct pc_perfdata_writer *writer);
