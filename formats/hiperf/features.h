// Reads hiperf's own features.
//
// FILES_SYMBOL holds the symbols that the samples touched, for each binary. The rest are a few strings, such
// as the time of the recording, and the stack table. A file does not say which version of hiperf wrote it,
// and the numbers of file types and features have changed, so paths and contents decide where they can.
#pragma once

#include "formats/hiperf/stack_table.h"
#include "formats/perfdata/read/reader.h"

/** An entry of FILES_SYMBOL. */
struct pc_hiperf_file {
    struct pc_bytes path, build_id;
    uint32_t type;
    uint64_t text_vaddr, text_offset;
    struct pc_symbol *symbols;
    size_t symbol_count;
};

/** Takes the next entry; its symbols are in `arena`. False if it is broken. */
bool pc_hiperf_take_file(struct pc_arena *arena, struct pc_cursor *c, struct pc_hiperf_file *out);

struct pc_hiperf_features {
    struct pc_stack_table stack_table;
    bool is_hongmeng;
    int32_t devhost_pid; // 0 if unknown.
};

/** Reads all features into the recording, and names and publishes the attrs. */
void pc_hiperf_read_features(struct pc_perfdata_reader *reader, struct pc_hiperf_features *out);

/** Whether hiperf takes a path for ArkTS or V8 code, and for several libraries that were merged into one. */
bool pc_hiperf_is_script(struct pc_bytes path);
bool pc_hiperf_is_merged_library(struct pc_bytes path);
