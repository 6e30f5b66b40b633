// Appends the small pieces of a little-endian PERFILE2 file to a buffer: record headers, padding and strings.
//
//     size_t start = pc_write_record(out, PC_RECORD_COMM, 0);
//     ...the body...
//     pc_write_record_end(out, start);
#pragma once

#include "core/base/buffer.h"
#include "formats/perfdata/wire.h"

/** Appends a record's header, and returns where the record starts. */
static inline size_t pc_write_record(struct pc_buffer *out, uint32_t type, unsigned misc) {
    size_t start = out->size;
    pc_buffer_le64(out, type | (uint64_t)misc << 32);
    return start;
}

/** Ends a record without padding it. */
static inline void pc_write_record_size(struct pc_buffer *out, size_t start) {
    if (out->size - start >= PC_RECORD_HEADER_BYTES)
        pc_store_le16(out->data + start + 6, (uint16_t)(out->size - start));
}

/** Pads what was appended since `start` to a multiple of `alignment`. */
static inline void pc_write_padding(struct pc_buffer *out, size_t start, size_t alignment) {
    size_t over = (out->size - start) % alignment;
    if (over)
        pc_buffer_fill(out, 0, alignment - over);
}

/** Pads a record to a multiple of 8 bytes, and ends it. */
static inline void pc_write_record_end(struct pc_buffer *out, size_t start) {
    pc_write_padding(out, start, 8);
    pc_write_record_size(out, start);
}

/** Appends the text up to its first NUL, and a NUL. */
static inline void pc_write_cstring(struct pc_buffer *out, struct pc_bytes text) {
    pc_buffer_bytes(out, pc_bytes_until_nul(text));
    pc_buffer_char(out, 0);
}
