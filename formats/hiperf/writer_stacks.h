// Writes hiperf's stack tables, for --dedup-stack. Each process has a tree of call chains, in which a node
// holds 40 bits of an address and the index of its caller. A sample then needs only the id of its leaf's
// node.
#pragma once

#include "formats/perfdata/write/translation.h"

/** The chain's id; 0 if it has to stay in its sample, or the tables were not asked for. */
uint64_t pc_hiperf_store_chain(struct pc_perfdata_writer *writer, int32_t pid, struct pc_bytes chain);
/** Writes nothing if no chain was stored. */
void pc_hiperf_write_stack_tables(struct pc_perfdata_writer *writer);
