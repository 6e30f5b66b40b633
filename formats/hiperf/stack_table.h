// Reads the table of stacks that `hiperf record --dedup_stack` writes, and gives a sample its call chain
// back.
//
// Each process has a tree of nodes, each with an address and the index of its caller's node. A sample holds
// only a stack id: the index of its leaf, and how many entries its chain had
// (UniqueStackTable::GetIpsByStackId in hiperf's unique_stack_table.cpp).
#pragma once

#include "formats/perfdata/read/features.h"

/** The nodes of all processes. All zero is a file without the table. */
struct pc_stack_table {
    bool present;
    pc_u64_vec nodes;
    struct pc_map rows; // By index and pid; the row plus 1.
};

/** Whether a feature is laid out as the table, which development builds of hiperf put at other bits. */
bool pc_hiperf_is_unistack(const struct pc_feature_section *feature);
/** False if the feature is broken. The nodes that are sound are kept. */
bool pc_stack_table_read(struct pc_stack_table *table, struct pc_perfdata_reader *reader,
                         const struct pc_feature_section *feature);
/** Appends the call chain that a stack id stands for. False if the table does not hold all of it. */
bool pc_stack_table_expand(const struct pc_stack_table *table, int32_t pid, uint64_t stack_id,
                           struct pc_buffer *chain);
