#include "formats/perfdata/copy/records.h"

enum {
    STAGED_BYTES = 256 << 10,
    SMALLEST_BUFFER_BYTES = 8 << 10,
    PACKED_PIECE_BYTES = 65528 - PC_RECORD_HEADER_BYTES,
    SPLIT_PIECE_BYTES = PC_RECORD_MAX_BYTES - PC_RECORD_HEADER_BYTES,
};

void pc_copy_number(const struct pc_copy *copy, struct pc_buffer *out, uint64_t value, size_t bytes) {
    uint8_t stored[8];
    bool big_endian = copy->container->header.big_endian;
    pc_store64(stored, value, big_endian);
    pc_buffer_add(out, big_endian ? stored + sizeof stored - bytes : stored, bytes);
}

void pc_copy_header(const struct pc_copy *copy, struct pc_buffer *out, uint32_t type, size_t size) {
    pc_copy_number(copy, out, type, 4);
    pc_copy_number(copy, out, 0, 2);
    pc_copy_number(copy, out, size, 2);
}

void pc_copy_feature_record(struct pc_copy *copy, unsigned bit, struct pc_bytes content) {
    size_t padding = -content.size % 8, size = PC_RECORD_HEADER_BYTES + 8 + content.size + padding;
    if (size > PC_RECORD_MAX_BYTES) {
        pc_report_note(copy->reader->job->report, PC_NOTE_OMITTED, 1,
                       "features too large for perf's pipe mode; write to a file");
        return;
    }
    pc_copy_header(copy, &copy->sink->out, PC_RECORD_FEATURE, size);
    pc_copy_number(copy, &copy->sink->out, bit, 8);
    pc_buffer_bytes(&copy->sink->out, content);
    pc_buffer_fill(&copy->sink->out, 0, padding);
}

static void add_in_pieces(const struct pc_copy *c, struct pc_buffer *out, uint32_t type,
                          struct pc_bytes bytes, size_t piece_bytes) {
    for (size_t size; bytes.size; bytes = pc_bytes_after(bytes, size)) {
        size = PC_MIN(bytes.size, piece_bytes);
        pc_copy_header(c, out, type, PC_RECORD_HEADER_BYTES + size);
        pc_buffer_add(out, bytes.data, size);
    }
}

/* ---- Compression ---- */

/** perf unpacks each record into a buffer of the size that the feature gives. False if that is unusable. */
static bool adopt_buffer_size(struct pc_copy *c, struct pc_bytes feature) {
    uint32_t bytes = feature.size >= 20 ? pc_load32(feature.data + 16, c->container->header.big_endian) : 0;
    c->most_staged_bytes = bytes >= SMALLEST_BUFFER_BYTES ? PC_MIN(bytes, STAGED_BYTES) : STAGED_BYTES;
    return bytes >= SMALLEST_BUFFER_BYTES;
}

static struct pc_bytes own_compression_feature(struct pc_copy *c) {
    const uint32_t fields[] = {0, 1, 1, 1, STAGED_BYTES}; // Version, zstd, level, ratio, buffer size.
    struct pc_buffer feature = {.arena = &c->arena};
    for (size_t i = 0; i < PC_COUNT(fields); i++)
        pc_copy_number(c, &feature, fields[i], 4);
    return pc_buffer_view(&feature);
}

struct pc_bytes pc_copy_compression_feature(struct pc_copy *copy, struct pc_bytes original) {
    if (copy->zstd)
        return adopt_buffer_size(copy, original) ? original : own_compression_feature(copy);
    return copy->reader->job->options->decompress ? (struct pc_bytes){0} : original;
}

static void pack_staged(struct pc_copy *c, bool end_frame) {
    if (!c->zstd || (c->staged.size == 0 && !end_frame))
        return;
    if (c->is_piped && !c->compression_announced)
        pc_copy_feature_record(c, PC_FEATURE_COMPRESSED, own_compression_feature(c));
    c->compression_announced = true;
    c->packed.size = 0;
    pc_zstd_write(c->zstd, pc_buffer_view(&c->staged), end_frame, &c->packed);
    c->staged.size = 0;
    add_in_pieces(c, &c->sink->out, PC_RECORD_COMPRESSED, pc_buffer_view(&c->packed), PACKED_PIECE_BYTES);
}

/** As the recorders do it: perf compresses only the kernel's records, and simpleperf all but traces. */
static bool is_to_be_compressed(const struct pc_copy *c, const struct pc_record *record) {
    const struct pc_options *options = c->reader->job->options;
    enum pc_dialect dialect = c->container->dialect;
    if (dialect == PC_DIALECT_HIPERF || options->decompress ||
        !(options->compress || c->reader->records.was_compressed))
        return false;
    return dialect == PC_DIALECT_PERF ? record->type < PC_RECORD_ATTR : record->type != PC_RECORD_AUXTRACE;
}

/* ---- Records ---- */

/** Writes a stream's feature COMPRESSED as it is to be. False for any other record. */
static bool copy_compression_record(struct pc_copy *c, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(c->container, record);
    if (!c->is_piped || record->type != PC_RECORD_FEATURE || pc_cursor_u64(&body) != PC_FEATURE_COMPRESSED ||
        body.left == 0)
        return false;
    if (c->reader->job->options->decompress)
        return true;
    c->compression_announced = adopt_buffer_size(c, pc_cursor_bytes(&body, body.left));
    return !c->compression_announced;
}

static void copy_record(struct pc_copy *c, const struct pc_record *record) {
    struct pc_buffer *out = &c->sink->out;
    if (is_to_be_compressed(c, record)) {
        c->zstd = c->zstd ? c->zstd : pc_zstd_writer_create(&c->arena);
        out = &c->staged;
    }
    if (out != &c->staged || c->staged.size + record->bytes.size > c->most_staged_bytes)
        pack_staged(c, false);
    if (record->type == PC_RECORD_AUXTRACE) {
        pc_copy_number(c, &c->trace_index, pc_sink_offset(c->sink), 8);
        pc_copy_number(c, &c->trace_index, record->bytes.size, 8);
    }
    if (record->bytes.size > PC_RECORD_MAX_BYTES) {
        add_in_pieces(c, out, PC_RECORD_SPLIT, record->bytes, SPLIT_PIECE_BYTES);
        pc_copy_header(c, out, PC_RECORD_SPLIT_END, PC_RECORD_HEADER_BYTES);
    } else {
        // The size is the one that the reader went by, which mends a header that claimed more.
        pc_buffer_add(out, record->bytes.data, PC_RECORD_HEADER_BYTES - 2);
        pc_copy_number(c, out, record->bytes.size, 2);
        pc_buffer_add(out, record->bytes.data + PC_RECORD_HEADER_BYTES,
                      record->bytes.size - PC_RECORD_HEADER_BYTES + record->payload.size);
    }
}

void pc_copy_records(struct pc_copy *copy) {
    struct pc_records *records = &copy->reader->records;
    records->keeps_trace_data = true;
    const struct pc_feature_section *feature = pc_container_feature(copy->container, PC_FEATURE_COMPRESSED);
    adopt_buffer_size(copy, feature && !copy->is_piped ? feature->data : (struct pc_bytes){0});
    for (struct pc_record record; pc_sink_step(copy->sink) && pc_records_next(records, &record);) {
        pc_perfdata_count_verbatim(copy->reader, &record);
        // A directory's files follow each other in the copy, which their rounds would not allow.
        bool is_void_round = record.type == PC_RECORD_FINISHED_ROUND && copy->container->has_more_files;
        if (!is_void_round && !copy_compression_record(copy, &record))
            copy_record(copy, &record);
    }
    pack_staged(copy, copy->container->dialect == PC_DIALECT_SIMPLEPERF);
}
