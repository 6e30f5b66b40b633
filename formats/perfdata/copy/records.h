// Copies the records of a data section, which the reader has unpacked and joined, and compresses and splits
// them again as the dialect's recorder does.
#pragma once

#include "formats/perfdata/read/reader.h"
#include "formats/perfdata/write/file.h"

/** A copy that is being written. */
struct pc_copy {
    struct pc_arena arena;
    struct pc_perfdata_reader *reader;
    struct pc_container *container;
    struct pc_perfile file;
    bool is_damaged;
    bool drops_stack_ids; // hiperf's, whose table is cut off. Such a sample then has just its ip.
    bool has_new_folder;  // So the id of the original's OUT.symfs is left out.
    struct pc_bytes replaced_features[PC_FEATURE_BITS]; // NULL data where the original's stands.

    size_t most_staged_bytes;     // What one COMPRESSED record may unpack to.
    bool compression_announced;   // In pipe mode: the feature COMPRESSED has been written.
    struct pc_buffer trace_index; // The offset and size of each AUXTRACE record.
    uint64_t counters_after_gap;  // Samples that were left out.

    /** Whether later damage puts the latest sample in doubt. NULL in a dialect where it cannot. */
    bool (*is_in_doubt)(struct pc_copy *copy, const struct pc_record *record);
    struct pc_doubts doubts; // For its use. Without an arena until they have been looked for.
};

/** It must not move afterwards. Releasing its arena ends it. */
void pc_copy_init(struct pc_copy *copy, struct pc_perfdata_reader *reader, struct pc_sink *sink);
void pc_copy_records(struct pc_copy *copy);
/** perf's feature COMPRESSED for the copy, given the original's. Either has NULL data if there is none. */
struct pc_bytes pc_copy_compression_feature(struct pc_copy *copy, struct pc_bytes original);
