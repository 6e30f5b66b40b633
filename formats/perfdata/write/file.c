#include "formats/perfdata/write/file.h"

#include "core/io/zstd.h"
#include "formats/perfdata/write/events.h"

enum {
    STAGED_BYTES = 256 << 10,
    MAX_PACKED_BYTES = 65528 - PC_RECORD_HEADER_BYTES,
    ATTR_ENTRY_BYTES = PC_WRITTEN_ATTR_BYTES + PC_SECTION_BYTES,
    ID_BYTES = 8,
    SPARE_ATTRS = 16,
    MAX_DEFLATE_RATIO = 1032,
};

size_t pc_write_record(struct pc_buffer *out, uint32_t type, unsigned misc) {
    size_t start = out->size;
    pc_buffer_le64(out, type | (uint64_t)misc << 32);
    return start;
}

void pc_write_record_size(struct pc_buffer *out, size_t start) {
    if (out->size - start >= PC_RECORD_HEADER_BYTES)
        pc_store_le16(out->data + start + 6, (uint16_t)(out->size - start));
}

void pc_write_padding(struct pc_buffer *out, size_t start, size_t alignment) {
    size_t over = (out->size - start) % alignment;
    if (over)
        pc_buffer_fill(out, 0, alignment - over);
}

void pc_write_record_end(struct pc_buffer *out, size_t start) {
    pc_write_padding(out, start, 8);
    pc_write_record_size(out, start);
}

void pc_write_cstring(struct pc_buffer *out, struct pc_bytes text) {
    pc_buffer_bytes(out, pc_bytes_until_nul(text));
    pc_buffer_char(out, 0);
}

/* ---- The data ---- */

/** The pieces are not padded: their bytes, joined, are the zstd stream. */
static void pack_staged(struct pc_perfdata_writer *w, bool end_frame) {
    w->packed.size = 0;
    if (w->staged.size || (end_frame && w->in_frame)) {
        pc_zstd_write(w->zstd, pc_buffer_view(&w->staged), end_frame, &w->packed);
        w->in_frame = !end_frame;
    }
    w->staged.size = 0;
    for (size_t at = 0; at < w->packed.size; at += MAX_PACKED_BYTES) {
        size_t start = pc_write_record(&w->sink->out, PC_RECORD_COMPRESSED, 0);
        pc_buffer_add(&w->sink->out, w->packed.data + at, PC_MIN(w->packed.size - at, MAX_PACKED_BYTES));
        pc_write_record_size(&w->sink->out, start);
    }
}

/** simpleperf may not get all the records out of a frame until that ends. */
struct pc_buffer *pc_write_uncompressed(struct pc_perfdata_writer *w) {
    if (w->zstd)
        pack_staged(w, w->dialect->compression == PC_COMPRESS_ZSTD);
    return &w->sink->out;
}

bool pc_write_step(struct pc_perfdata_writer *w) {
    if (w->staged.size >= STAGED_BYTES)
        pack_staged(w, false);
    return pc_sink_step(w->sink);
}

/** Tools that read a file as it arrives want the attrs first, so there is room for some that come late. */
static size_t attr_room(const struct pc_perfdata_writer *w) {
    bool all_known = !w->job->merging && w->attrs.count && pc_written_attr(w, 0)->counter.known;
    return w->attrs.count + (all_known ? 0 : SPARE_ATTRS);
}

void pc_write_file_start(struct pc_perfdata_writer *w) {
    struct pc_buffer *out = &w->sink->out;
    bool compress = w->job->options->compress;
    if (compress && w->dialect->compression == PC_COMPRESS_GZIP)
        pc_sink_use_gzip(w->sink);
    else if (compress)
        w->zstd = pc_zstd_writer_create(&w->arena);
    w->out = w->zstd ? &w->staged : out;
    if (w->piped) {
        pc_buffer_str(out, PC_PERFDATA_MAGIC);
        pc_buffer_le64(out, PC_PIPE_HEADER_BYTES);
        return;
    }
    pc_sink_allow_patching(w->sink);
    w->attr_room = attr_room(w);
    w->data_offset = PC_FILE_HEADER_BYTES + w->attr_room * (ID_BYTES + ATTR_ENTRY_BYTES);
    pc_buffer_fill(out, 0, (size_t)w->data_offset);
}

/* ---- Features ---- */

struct pc_buffer *pc_write_feature(struct pc_perfdata_writer *w, enum pc_feature feature) {
    PC_VEC_PUSH(&w->arena, &w->feature_starts, (struct pc_feature_start){feature, w->features.size});
    return &w->features;
}

static struct pc_bytes feature_content(const struct pc_perfdata_writer *w, size_t index) {
    size_t end =
        index + 1 < w->feature_starts.count ? w->feature_starts.at[index + 1].offset : w->features.size;
    return pc_bytes_after(pc_bytes_of(w->features.data, end), w->feature_starts.at[index].offset);
}

void pc_write_features_as_records(struct pc_perfdata_writer *w) {
    struct pc_buffer *out = pc_write_uncompressed(w);
    for (size_t i = 0; i < w->feature_starts.count; i++) {
        struct pc_bytes content = feature_content(w, i);
        if (content.size > MAX_PACKED_BYTES - sizeof(uint64_t)) {
            pc_write_note(w, PC_NOTE_OMITTED, 1, "facts too long for a record");
            continue;
        }
        size_t start = pc_write_record(out, PC_RECORD_FEATURE, 0);
        pc_buffer_le64(out, w->feature_starts.at[i].feature);
        pc_buffer_bytes(out, content);
        pc_write_record_end(out, start);
    }
}

static void write_section(struct pc_buffer *out, uint64_t offset, uint64_t size) {
    pc_buffer_le64(out, offset);
    pc_buffer_le64(out, size);
}

static void write_features(struct pc_perfdata_writer *w, uint8_t bits[static PC_FEATURE_BITS / 8]) {
    struct pc_buffer *out = &w->sink->out;
    uint64_t contents = pc_sink_offset(w->sink) + w->feature_starts.count * PC_SECTION_BYTES;
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        for (size_t i = 0; i < w->feature_starts.count; i++) {
            if (w->feature_starts.at[i].feature == bit) {
                bits[bit / 8] |= (uint8_t)(1U << bit % 8);
                write_section(out, contents + w->feature_starts.at[i].offset, feature_content(w, i).size);
            }
        }
    }
    pc_buffer_bytes(out, pc_buffer_view(&w->features));
}

void pc_write_ballast(struct pc_buffer *out, uint64_t data_size, uint64_t largest_feature) {
    for (uint64_t size = data_size / MAX_DEFLATE_RATIO; size < largest_feature; size += sizeof(uint64_t))
        pc_buffer_le64(out, pc_hash_word(largest_feature, size));
}

static size_t largest_feature(const struct pc_perfdata_writer *w) {
    size_t largest = 0;
    for (size_t i = 0; i < w->feature_starts.count; i++)
        largest = PC_MAX(largest, feature_content(w, i).size);
    return largest;
}

/* ---- The header ---- */

/** The ids, then the attrs. Returns the offset of the attrs. */
static uint64_t write_attr_table(const struct pc_perfdata_writer *w, uint64_t offset, struct pc_buffer *out) {
    for (size_t i = 0; i < w->attrs.count; i++)
        pc_buffer_le64(out, pc_written_id(w->attrs.at[i]));
    for (size_t i = 0; i < w->attrs.count; i++) {
        pc_write_attr(w, pc_written_attr(w, i), out);
        write_section(out, offset + i * ID_BYTES, ID_BYTES);
    }
    return offset + w->attrs.count * ID_BYTES;
}

static void write_header(struct pc_perfdata_writer *w, uint64_t data_size, struct pc_bytes bits) {
    struct pc_buffer part = {.arena = &w->arena};
    uint64_t attrs = 0;
    if (w->attrs.count <= w->attr_room) {
        attrs = write_attr_table(w, PC_FILE_HEADER_BYTES, &part);
        pc_sink_patch(w->sink, PC_FILE_HEADER_BYTES, pc_buffer_view(&part));
    } else {
        attrs = write_attr_table(w, pc_sink_offset(w->sink), &w->sink->out);
    }
    part.size = 0;
    pc_buffer_str(&part, PC_PERFDATA_MAGIC);
    pc_buffer_le64(&part, PC_FILE_HEADER_BYTES);
    pc_buffer_le64(&part, ATTR_ENTRY_BYTES);
    write_section(&part, attrs, w->attrs.count * ATTR_ENTRY_BYTES);
    write_section(&part, w->data_offset, data_size);
    write_section(&part, 0, 0);
    pc_buffer_bytes(&part, bits);
    pc_sink_patch(w->sink, 0, pc_buffer_view(&part));
}

void pc_write_file_end(struct pc_perfdata_writer *w) {
    pc_write_uncompressed(w);
    w->dialect->finish(w);
    if (w->piped || !pc_ok(w->job->ctx))
        return;
    uint64_t data_size = pc_sink_offset(w->sink) - w->data_offset;
    uint8_t bits[PC_FEATURE_BITS / 8] = {0};
    write_features(w, bits);
    if (w->job->options->compress && w->dialect->compression == PC_COMPRESS_GZIP)
        pc_write_ballast(&w->sink->out, data_size, largest_feature(w));
    if (pc_ok(w->job->ctx))
        write_header(w, data_size, pc_bytes_of(bits, sizeof bits));
}
