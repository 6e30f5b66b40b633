// How an input's stacks were recorded, as far as the recorder's command tells.
#pragma once

#include "core/model/metadata.h"

enum pc_call_graph {
    PC_CALL_GRAPH_UNKNOWN, // The command was not recorded.
    PC_CALL_GRAPH_NONE,
    PC_CALL_GRAPH_FRAME_POINTERS,
    PC_CALL_GRAPH_DWARF,
    PC_CALL_GRAPH_LBR,
};

/** The recorder that ran; NULL if unknown. A translation has the command of its source, so that goes before
 * the dialect. */
const char *pc_original_recorder(const struct pc_metadata *metadata);
/** What the recorder's command asked for. `dump_bytes_out` is the size of stack dumps, or 0 if it names none.
 */
enum pc_call_graph pc_call_graph_of(const struct pc_metadata *metadata, uint64_t *dump_bytes_out);
