// The data section of a copy: its records, split and compressed again.
#pragma once

#include "formats/perfdata/read/reader.h"

struct pc_copy {
    struct pc_arena arena;
    struct pc_perfdata_reader *reader;
    struct pc_container *container;
    struct pc_sink *sink;
    bool is_damaged, is_piped;

    struct pc_zstd_writer *zstd; // NULL until something is compressed.
    struct pc_buffer staged, packed;
    size_t most_staged_bytes;
    bool compression_announced;
    struct pc_buffer trace_index; // The offset and size of each AUXTRACE record.
};

void pc_copy_records(struct pc_copy *copy);
/** perf's feature COMPRESSED for the copy, given the original's. Either has NULL data if there is none. */
struct pc_bytes pc_copy_compression_feature(struct pc_copy *copy, struct pc_bytes original);

/* These write in the file's byte order. */
void pc_copy_number(const struct pc_copy *copy, struct pc_buffer *out, uint64_t value, size_t bytes);
void pc_copy_header(const struct pc_copy *copy, struct pc_buffer *out, uint32_t type, size_t size);
void pc_copy_feature_record(struct pc_copy *copy, unsigned bit, struct pc_bytes content);
