#include "formats/perfdata/write/file.h"

#include "core/io/zstd.h"

#include <inttypes.h>

enum {
    WORD = 8,
    PACKED_PIECE_BYTES = 65528 - PC_RECORD_HEADER_BYTES,
    SPLIT_PIECE_BYTES = PC_RECORD_MAX_BYTES - PC_RECORD_HEADER_BYTES,
    MAX_DEFLATE_RATIO = 1032,
};

void pc_perfile_init(struct pc_perfile *file, struct pc_job *job, struct pc_arena *arena,
                     struct pc_sink *sink, struct pc_perfile_form form) {
    *file = (struct pc_perfile){.job = job,
                                .arena = arena,
                                .sink = sink,
                                .form = form,
                                .is_gzipped = form.dialect == PC_DIALECT_HIPERF && job->options->compress,
                                .staged.arena = arena,
                                .packed.arena = arena,
                                .attrs.arena = arena,
                                .ids.arena = arena,
                                .spare_feature.built.arena = arena};
}

void pc_perfile_number(const struct pc_perfile *file, struct pc_buffer *out, uint64_t value, size_t bytes) {
    uint8_t stored[WORD];
    pc_store64(stored, value, file->form.big_endian);
    pc_buffer_add(out, file->form.big_endian ? stored + sizeof stored - bytes : stored, bytes);
}

static void add_section(const struct pc_perfile *file, struct pc_buffer *out, uint64_t offset,
                        uint64_t size) {
    pc_perfile_number(file, out, offset, WORD);
    pc_perfile_number(file, out, size, WORD);
}

static void add_magic(const struct pc_perfile *file, struct pc_buffer *out, uint64_t header_bytes) {
    pc_buffer_str(out, file->form.big_endian ? PC_PERFDATA_MAGIC_SWAPPED : PC_PERFDATA_MAGIC);
    pc_perfile_number(file, out, header_bytes, WORD);
}

/* ---- Records ---- */

void pc_perfile_record_header(const struct pc_perfile *file, struct pc_buffer *out, uint32_t type,
                              size_t size) {
    pc_perfile_number(file, out, type, 4);
    pc_perfile_number(file, out, 0, 2);
    pc_perfile_number(file, out, size, 2);
}

static void add_in_pieces(const struct pc_perfile *file, struct pc_buffer *out, uint32_t type,
                          struct pc_bytes bytes, size_t piece_bytes) {
    for (size_t size; bytes.size; bytes = pc_bytes_after(bytes, size)) {
        size = PC_MIN(bytes.size, piece_bytes);
        pc_perfile_record_header(file, out, type, PC_RECORD_HEADER_BYTES + size);
        pc_buffer_add(out, bytes.data, size);
    }
}

void pc_perfile_split_record(const struct pc_perfile *file, struct pc_buffer *out, struct pc_bytes record) {
    add_in_pieces(file, out, PC_RECORD_SPLIT, record, SPLIT_PIECE_BYTES);
    pc_perfile_record_header(file, out, PC_RECORD_SPLIT_END, PC_RECORD_HEADER_BYTES);
}

struct pc_buffer *pc_perfile_compressed(struct pc_perfile *file) {
    if (!file->zstd)
        file->zstd = pc_zstd_writer_create(file->arena);
    return &file->staged;
}

/** The bodies of all COMPRESSED records, joined, are one zstd stream. */
static void pack(struct pc_perfile *file, bool end_frame) {
    if (!file->zstd || (file->staged.size == 0 && !(end_frame && file->in_frame)))
        return;
    file->packed.size = 0;
    pc_zstd_write(file->zstd, pc_buffer_view(&file->staged), end_frame, &file->packed);
    file->staged.size = 0;
    file->in_frame = !end_frame;
    add_in_pieces(file, &file->sink->out, PC_RECORD_COMPRESSED, pc_buffer_view(&file->packed),
                  PACKED_PIECE_BYTES);
}

void pc_perfile_pack(struct pc_perfile *file) {
    pack(file, false);
}

/** simpleperf stops unpacking when its input is used up (ZstdDecompressor::AddInputData in ZstdUtil.cpp), so
 *  it is only sure to get the last records of a frame that has ended. perf never ends its own frame. */
struct pc_buffer *pc_perfile_uncompressed(struct pc_perfile *file) {
    pack(file, file->form.dialect == PC_DIALECT_SIMPLEPERF);
    return &file->sink->out;
}

/* ---- Attrs ---- */

void pc_perfile_add_attr(struct pc_perfile *file, struct pc_bytes attr, const uint64_t *ids,
                         size_t id_count) {
    pc_buffer_bytes(&file->attrs, attr);
    for (size_t i = 0; i < id_count; i++)
        pc_perfile_number(file, &file->ids, ids[i], WORD);
    PC_VEC_PUSH(file->arena, &file->id_counts, (uint32_t)id_count);
}

static uint64_t attr_table_bytes(const struct pc_perfile *file) {
    return file->ids.size + file->id_counts.count * file->form.attr_entry_bytes + file->event_types.size;
}

/** Appends the ids, the attrs and the event types, which are to lie at `offset` of the file. */
static void add_attr_table(const struct pc_perfile *file, struct pc_buffer *out, uint64_t offset) {
    struct pc_bytes attrs = pc_buffer_view(&file->attrs);
    size_t attr_bytes = (size_t)file->form.attr_entry_bytes - PC_SECTION_BYTES;
    pc_buffer_bytes(out, pc_buffer_view(&file->ids));
    for (size_t i = 0; i < file->id_counts.count; i++, attrs = pc_bytes_after(attrs, attr_bytes)) {
        uint64_t id_bytes = (uint64_t)WORD * file->id_counts.at[i];
        pc_buffer_bytes(out, pc_bytes_first(attrs, attr_bytes));
        add_section(file, out, offset, id_bytes);
        offset += id_bytes;
    }
    pc_buffer_bytes(out, file->event_types);
}

void pc_perfile_begin(struct pc_perfile *file, size_t later_attrs) {
    if (file->is_gzipped)
        pc_sink_use_gzip(file->sink);
    if (file->form.piped) {
        add_magic(file, &file->sink->out, PC_PIPE_HEADER_BYTES);
        return;
    }
    pc_sink_allow_patching(file->sink);
    file->data_offset =
        PC_FILE_HEADER_BYTES + attr_table_bytes(file) + later_attrs * (WORD + file->form.attr_entry_bytes);
    pc_buffer_fill(&file->sink->out, 0, (size_t)file->data_offset);
}

/* ---- Features ---- */

static struct pc_perfile_feature *add_feature(struct pc_perfile *file, unsigned bit) {
    struct pc_perfile_feature *feature = PC_NEW(file->arena, struct pc_perfile_feature);
    if (!feature || !PC_VEC_PUSH(file->arena, &file->features, feature))
        return &file->spare_feature;
    *feature = (struct pc_perfile_feature){.bit = bit, .built.arena = file->arena};
    return feature;
}

struct pc_buffer *pc_perfile_feature(struct pc_perfile *file, unsigned bit) {
    return &add_feature(file, bit)->built;
}

void pc_perfile_borrow_feature(struct pc_perfile *file, unsigned bit, struct pc_bytes content) {
    add_feature(file, bit)->borrowed = content;
}

static struct pc_bytes content_of(const struct pc_perfile_feature *feature) {
    return feature->borrowed.data ? feature->borrowed : pc_buffer_view(&feature->built);
}

struct pc_bytes pc_perfile_compression_feature(const struct pc_perfile *file, uint32_t buffer_bytes) {
    enum { VERSION = 0, ZSTD = 1, LEVEL = 1, RATIO = 1 };
    const uint32_t fields[] = {VERSION, ZSTD, LEVEL, RATIO, buffer_bytes};
    struct pc_buffer feature = {.arena = file->arena};
    for (size_t i = 0; i < PC_COUNT(fields); i++)
        pc_perfile_number(file, &feature, fields[i], 4);
    return pc_buffer_view(&feature);
}

/** An entry of the feature BUILD_ID is a record already, but for its type. */
static void build_ids_as_records(struct pc_perfile *file, struct pc_bytes entries) {
    while (entries.size >= PC_RECORD_HEADER_BYTES) {
        size_t size = pc_load16(entries.data + 6, file->form.big_endian);
        if (size < PC_RECORD_HEADER_BYTES || size > entries.size)
            return;
        pc_perfile_number(file, &file->sink->out, PC_RECORD_BUILD_ID, 4);
        pc_buffer_add(&file->sink->out, entries.data + 4, size - 4);
        entries = pc_bytes_after(entries, size);
    }
}

void pc_perfile_feature_as_records(struct pc_perfile *file, unsigned bit, struct pc_bytes content) {
    struct pc_buffer *out = &file->sink->out;
    size_t padding = -content.size % WORD;
    size_t size = PC_RECORD_HEADER_BYTES + WORD + content.size + padding;
    if (bit == PC_FEATURE_BUILD_ID) {
        build_ids_as_records(file, content);
        return;
    }
    if (bit == PC_FEATURE_TRACING_DATA) { // It follows its record, and does not count in the record's size.
        pc_perfile_record_header(file, out, PC_RECORD_TRACING_DATA, PC_RECORD_HEADER_BYTES + WORD);
        pc_perfile_number(file, out, content.size + padding, 4);
        pc_perfile_number(file, out, 0, 4);
    } else if (size <= PC_RECORD_MAX_BYTES) {
        pc_perfile_record_header(file, out, PC_RECORD_FEATURE, size);
        pc_perfile_number(file, out, bit, WORD);
    } else {
        pc_report_note(file->job->report, PC_NOTE_OMITTED, "features", 1,
                       "features too large for perf's pipe mode; write to a file");
        return;
    }
    pc_buffer_bytes(out, content);
    pc_buffer_fill(out, 0, padding);
}

void pc_perfile_features_as_records(struct pc_perfile *file) {
    for (size_t i = 0; i < file->features.count && pc_sink_step(file->sink); i++)
        pc_perfile_feature_as_records(file, file->features.at[i]->bit, content_of(file->features.at[i]));
    file->features.count = 0;
}

/** The table is in the order of the bits. Returns the size of the largest feature. */
static size_t write_features(struct pc_perfile *file, struct pc_header *header) {
    struct pc_section sections[PC_FEATURE_BITS] = {0};
    uint64_t offset = pc_sink_offset(file->sink) + file->features.count * PC_SECTION_BYTES;
    size_t largest = 0;
    for (size_t i = 0; i < file->features.count; i++) {
        unsigned bit = file->features.at[i]->bit;
        size_t size = content_of(file->features.at[i]).size;
        header->features[bit / 64] |= UINT64_C(1) << bit % 64;
        sections[bit] = (struct pc_section){.offset = offset, .size = size};
        offset += size;
        largest = PC_MAX(largest, size);
    }
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        if (pc_header_has_feature(header, bit))
            add_section(file, &file->sink->out, sections[bit].offset, sections[bit].size);
    }
    for (size_t i = 0; i < file->features.count && pc_sink_step(file->sink); i++)
        pc_buffer_bytes(&file->sink->out, content_of(file->features.at[i]));
    return largest;
}

/** hiperf refuses a feature that is larger than the gzip file around it (PerfFileReader::ReadFeatureSection
 *  in perf_file_reader.cpp). So a file with few records gets bytes that do not compress, and that nothing
 *  refers to, until it is sure to be large enough. */
static void pad_gzip_file(struct pc_buffer *out, uint64_t data_size, uint64_t largest_feature) {
    for (uint64_t size = data_size / MAX_DEFLATE_RATIO; size < largest_feature; size += WORD)
        pc_buffer_le64(out, pc_hash_word(largest_feature, size));
}

/* ---- The end ---- */

void pc_perfile_note_stack_memory(const struct pc_perfile *file) {
    if (file->samples_with_stack_memory)
        pc_report_note(
            file->job->report, PC_NOTE_WARNING, "stack-memory", 0,
            "The output holds stack memory of the profiled programs (in %" PRIu64
            " of its samples), which can contain secrets. Unwinding it later takes their binaries.",
            file->samples_with_stack_memory);
}

static void write_attr_table(struct pc_perfile *file, struct pc_header *header) {
    bool fits = PC_FILE_HEADER_BYTES + attr_table_bytes(file) <= file->data_offset;
    uint64_t offset = fits ? PC_FILE_HEADER_BYTES : pc_sink_offset(file->sink);
    struct pc_buffer table = {.arena = file->arena};
    add_attr_table(file, fits ? &table : &file->sink->out, offset);
    if (fits && pc_ok(file->job->ctx))
        pc_sink_patch(file->sink, offset, pc_buffer_view(&table));
    header->attrs.offset = offset + file->ids.size;
    header->attrs.size = file->id_counts.count * file->form.attr_entry_bytes;
    header->event_types.offset = file->event_types.size ? header->attrs.offset + header->attrs.size : 0;
    header->event_types.size = file->event_types.size;
}

static void write_header(struct pc_perfile *file, const struct pc_header *header) {
    struct pc_buffer bytes = {.arena = file->arena};
    add_magic(file, &bytes, PC_FILE_HEADER_BYTES);
    pc_perfile_number(file, &bytes, file->form.attr_entry_bytes, WORD);
    add_section(file, &bytes, header->attrs.offset, header->attrs.size);
    add_section(file, &bytes, header->data.offset, header->data.size);
    add_section(file, &bytes, header->event_types.offset, header->event_types.size);
    for (size_t i = 0; i < PC_COUNT(header->features); i++)
        pc_perfile_number(file, &bytes, header->features[i], WORD);
    if (pc_ok(file->job->ctx))
        pc_sink_patch(file->sink, 0, pc_buffer_view(&bytes));
}

void pc_perfile_end(struct pc_perfile *file) {
    struct pc_buffer *out = pc_perfile_uncompressed(file);
    if (file->form.piped || !pc_ok(file->job->ctx))
        return;
    // perf takes a data size of 0 for an unfinished file (perf_session__read_header in header.c).
    if (pc_sink_offset(file->sink) == file->data_offset && file->form.dialect == PC_DIALECT_PERF)
        pc_perfile_record_header(file, out, PC_RECORD_FINISHED_ROUND, PC_RECORD_HEADER_BYTES);
    struct pc_header header = {
        .data = {.offset = file->data_offset, .size = pc_sink_offset(file->sink) - file->data_offset}};
    size_t largest_feature = write_features(file, &header);
    if (file->is_gzipped)
        pad_gzip_file(out, header.data.size, largest_feature);
    write_attr_table(file, &header);
    write_header(file, &header);
}
