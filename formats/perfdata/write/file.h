// The frame around the records: the header, compression, and the feature table.
#pragma once

#include "formats/perfdata/write/writer.h"

/** Writes what comes before the records. The events that are known by then must be listed. */
void pc_write_file_start(struct pc_perfdata_writer *writer);
/** Called between records. False once the job has failed. */
bool pc_write_step(struct pc_perfdata_writer *writer);
/** Where a record goes that must not be compressed. */
struct pc_buffer *pc_write_uncompressed(struct pc_perfdata_writer *writer);
/** Ends the data, has the dialect finish, and writes the rest. */
void pc_write_file_end(struct pc_perfdata_writer *writer);

/** Begins a record, and returns what pc_write_record_end() needs to pad it and to set its size. */
size_t pc_write_record(struct pc_buffer *out, uint32_t type, unsigned misc);
void pc_write_record_end(struct pc_buffer *out, size_t start);
/** Ends a record without padding it. */
void pc_write_record_size(struct pc_buffer *out, size_t start);
/** Pads what was appended since `start` to a multiple of `alignment`. */
void pc_write_padding(struct pc_buffer *out, size_t start, size_t alignment);
/** With a NUL after it. */
void pc_write_cstring(struct pc_buffer *out, struct pc_bytes text);

/** Begins a feature, whose content the caller appends to the result until it begins the next. */
struct pc_buffer *pc_write_feature(struct pc_perfdata_writer *writer, enum pc_feature feature);
/** In pipe mode: writes the features that were begun as records. */
void pc_write_features_as_records(struct pc_perfdata_writer *writer);
/** hiperf refuses a feature that is larger than the gzip file around it. Bytes that do not compress, and
 *  that nothing refers to, make up for what the records may lack. */
void pc_write_ballast(struct pc_buffer *out, uint64_t data_size, uint64_t largest_feature);
