// Reads simpleperf's own features.
//
// FILE, and since 2021 FILE2, holds the symbols that the samples touched, for each binary. META_INFO is a
// list of keys and values about the device and the recording. DEBUG_UNWIND embeds whole binaries.
#pragma once

#include "formats/perfdata/read/reader.h"

enum pc_simpleperf_file_type {
    PC_SIMPLEPERF_KERNEL,
    PC_SIMPLEPERF_KERNEL_MODULE,
    PC_SIMPLEPERF_ELF,
    PC_SIMPLEPERF_DEX,
    PC_SIMPLEPERF_SYMBOL_MAP,
};

#define PC_SIMPLEPERF_NO_OFFSET UINT64_MAX

/** An entry of FILE or FILE2. */
struct pc_simpleperf_file {
    struct pc_bytes path;
    uint32_t type;
    uint64_t min_vaddr, offset;
    struct pc_symbol *symbols;
    size_t symbol_count;
};

/** Takes the next entry; its symbols are in `arena`. False for a broken one, after which the cursor has
 *  only failed if the next cannot be found. */
bool pc_simpleperf_take_file(struct pc_arena *arena, struct pc_cursor *c, uint32_t feature_bit,
                             struct pc_simpleperf_file *out);

/** Reads all features into the recording. Returns META_INFO's `event_type_info`, which may be empty. */
struct pc_bytes pc_simpleperf_read_features(struct pc_perfdata_reader *reader);
