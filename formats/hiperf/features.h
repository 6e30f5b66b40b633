// hiperf's own features.
#pragma once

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

/** The nodes of all processes' stack tables. */
struct pc_unistack {
    bool present;
    pc_u64_vec nodes;
    struct pc_map rows; // By index and pid; the row plus 1.
};

struct pc_hiperf_features {
    struct pc_unistack unistack;
    bool is_hongmeng;
    int32_t devhost_pid; // 0 if unknown.
};

/** Whether a feature has the shape of the stack tables, which development builds put at other bits. */
bool pc_hiperf_is_unistack(const struct pc_feature_section *feature);
/** Reads all features into the recording, and names and publishes the attrs. */
void pc_hiperf_read_features(struct pc_perfdata_reader *reader, struct pc_hiperf_features *out);

/** Appends the call chain that a stack id stands for. False if the table does not hold all of it. */
bool pc_unistack_expand(const struct pc_unistack *unistack, int32_t pid, uint64_t stack_id,
                        struct pc_buffer *chain);

/** What hiperf makes of a path. */
bool pc_hiperf_is_script(struct pc_bytes path);
bool pc_hiperf_is_merged_library(struct pc_bytes path);
