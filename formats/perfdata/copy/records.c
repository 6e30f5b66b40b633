#include "formats/perfdata/copy/records.h"

#include "core/symbols/locate/symfs_id.h"
#include "formats/perfdata/names.h"

enum { SMALLEST_BUFFER_BYTES = 8 << 10 };

void pc_copy_init(struct pc_copy *copy, struct pc_perfdata_reader *reader, struct pc_sink *sink) {
    struct pc_container *container = reader->container;
    *copy = (struct pc_copy){.arena.ctx = sink->ctx,
                             .reader = reader,
                             .container = container,
                             .is_damaged = reader->job->report->damage_count != 0,
                             .trace_index.arena = &copy->arena};
    const struct pc_perfile_form form = {.dialect = container->dialect,
                                         .big_endian = container->header.big_endian,
                                         .piped = container->dialect == PC_DIALECT_PERF &&
                                                  (container->header.pipe || sink->is_stream),
                                         .attr_entry_bytes = container->header.attr_entry_bytes};
    pc_perfile_init(&copy->file, reader->job, &copy->arena, sink, form);
}

/* ---- Compression ---- */

/** perf unpacks each record into a buffer of the size that the feature gives
 *  (perf_session__process_compressed_event). False if that is unusable. */
static bool adopt_buffer_size(struct pc_copy *c, struct pc_bytes feature) {
    uint32_t bytes = feature.size >= 20 ? pc_load32(feature.data + 16, c->container->header.big_endian) : 0;
    c->most_staged_bytes = bytes >= SMALLEST_BUFFER_BYTES ? PC_MIN(bytes, PC_STAGED_BYTES) : PC_STAGED_BYTES;
    return bytes >= SMALLEST_BUFFER_BYTES;
}

struct pc_bytes pc_copy_compression_feature(struct pc_copy *copy, struct pc_bytes original) {
    if (copy->file.zstd)
        return adopt_buffer_size(copy, original)
                   ? original
                   : pc_perfile_compression_feature(&copy->file, PC_STAGED_BYTES);
    return copy->reader->job->options->decompress ? (struct pc_bytes){0} : original;
}

static void pack_staged(struct pc_copy *c) {
    if (c->file.staged.size == 0)
        return;
    if (c->file.form.piped && !c->compression_announced)
        pc_perfile_feature_as_records(&c->file, PC_FEATURE_COMPRESSED,
                                      pc_perfile_compression_feature(&c->file, PC_STAGED_BYTES));
    c->compression_announced = true;
    pc_perfile_pack(&c->file);
}

/** As the recorders do it: perf compresses only the kernel's records, and simpleperf all but traces. */
static bool is_to_be_compressed(const struct pc_copy *c, const struct pc_record *record) {
    const struct pc_options *options = c->reader->job->options;
    enum pc_dialect dialect = c->container->dialect;
    if (dialect == PC_DIALECT_HIPERF || options->decompress ||
        !(options->compress || c->reader->records.was_compressed))
        return false;
    if (dialect != PC_DIALECT_PERF)
        return record->type != PC_RECORD_AUXTRACE;
    // Directly after compressed data, a record of an unknown type could pass for damage.
    return record->type < PC_RECORD_ATTR || !*pc_record_name(dialect, record->type);
}

/* ---- Records ---- */

/** Writes a stream's feature COMPRESSED as it is to be. False for any other record. */
static bool copy_compression_record(struct pc_copy *c, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(c->container, record);
    if (!c->file.form.piped || record->type != PC_RECORD_FEATURE ||
        pc_cursor_u64(&body) != PC_FEATURE_COMPRESSED || body.left == 0)
        return false;
    if (c->reader->job->options->decompress)
        return true;
    c->compression_announced = adopt_buffer_size(c, pc_cursor_bytes(&body, body.left));
    return !c->compression_announced;
}

static void copy_record(struct pc_copy *c, const struct pc_record *record) {
    bool compressed = is_to_be_compressed(c, record);
    if (!compressed || c->file.staged.size + record->bytes.size > c->most_staged_bytes)
        pack_staged(c);
    struct pc_buffer *out = compressed ? pc_perfile_compressed(&c->file) : &c->file.sink->out;
    if (record->type == PC_RECORD_AUXTRACE) {
        pc_perfile_number(&c->file, &c->trace_index, pc_sink_offset(c->file.sink), 8);
        pc_perfile_number(&c->file, &c->trace_index, record->bytes.size, 8);
    }
    if (record->bytes.size > PC_RECORD_MAX_BYTES) {
        pc_perfile_split_record(&c->file, out, record->bytes);
    } else {
        // The size is the one that the reader went by, which mends a header that claimed more.
        pc_buffer_add(out, record->bytes.data, PC_RECORD_HEADER_BYTES - 2);
        pc_perfile_number(&c->file, out, record->bytes.size, 2);
        pc_buffer_add(out, record->bytes.data + PC_RECORD_HEADER_BYTES,
                      record->bytes.size - PC_RECORD_HEADER_BYTES + record->payload.size);
    }
}

/** simpleperf's --keep-failed-unwinding-debug-info stores the stack in a record of its own
 *  (UnwindingResultRecord::Parse in record.cpp). */
static bool holds_stack_memory(const struct pc_copy *c, const struct pc_record *record) {
    if (record->type != PC_RECORD_UNWINDING_RESULT)
        return record->type == PC_RECORD_SAMPLE && c->reader->records.sample.stack.size;
    enum { WORDS_BEFORE_MASK = 7 };
    struct pc_cursor body = pc_record_body(c->container, record);
    pc_cursor_array(&body, WORDS_BEFORE_MASK, sizeof(uint64_t));
    pc_cursor_array(&body, (uint64_t)__builtin_popcountll(pc_cursor_u64(&body)), sizeof(uint64_t));
    return pc_cursor_u64(&body) != 0;
}

static bool is_outdated_folder_id(const struct pc_copy *c, const struct pc_record *record) {
    if (record->type != PC_RECORD_BUILD_ID || !c->has_new_folder)
        return false;
    struct pc_cursor entry = pc_container_cursor(c->container, record->bytes);
    return pc_bytes_is(pc_take_build_id(&entry).path, PC_SYMFS_ID_PATH);
}

/** A copy shows no damage, so its reader would believe a sample that this input's reader does not. */
static bool drop_if_in_doubt(struct pc_copy *c, const struct pc_record *record) {
    const struct pc_wire_sample *sample = &c->reader->records.sample;
    if (c->container->dialect == PC_DIALECT_SIMPLEPERF)
        return pc_perfdata_drop_if_id_is_damaged(c->reader, record, sample);
    if (c->is_in_doubt && c->is_in_doubt(c, record)) {
        c->reader->samples_in_doubt++;
        return true;
    }
    // perf weighs a sample by how far its counters have moved, so the next one to be copied would take on the
    // weight of all that are missing before it.
    if (c->container->dialect != PC_DIALECT_PERF || !record->gaps_before || !sample->read.size)
        return false;
    c->reader->job->report->samples.read++;
    c->counters_after_gap++;
    return true;
}

static void drop_stack_id(struct pc_record *record, const struct pc_wire_sample *sample) {
    if (pc_wire_sample_has_stack_id(sample, record->bytes))
        record->bytes.size = sample->used_bytes;
}

void pc_copy_records(struct pc_copy *copy) {
    struct pc_records *records = &copy->reader->records;
    records->keeps_trace_data = true;
    const struct pc_feature_section *feature = pc_container_feature(copy->container, PC_FEATURE_COMPRESSED);
    adopt_buffer_size(copy, feature && !copy->file.form.piped ? feature->data : (struct pc_bytes){0});
    for (struct pc_record record; pc_sink_step(copy->file.sink) && pc_records_next(records, &record);) {
        if (record.type == PC_RECORD_SAMPLE && drop_if_in_doubt(copy, &record))
            continue;
        if (record.type == PC_RECORD_SAMPLE && copy->drops_stack_ids)
            drop_stack_id(&record, &records->sample);
        pc_perfdata_count_verbatim(copy->reader, &record);
        // The files of a directory follow each other in the copy, so times step back across their rounds.
        bool is_void_round = record.type == PC_RECORD_FINISHED_ROUND && copy->container->has_more_files;
        copy->file.samples_with_stack_memory += holds_stack_memory(copy, &record);
        if (!is_void_round && !is_outdated_folder_id(copy, &record) &&
            !copy_compression_record(copy, &record))
            copy_record(copy, &record);
    }
    pc_report_note(copy->reader->job->report, PC_NOTE_DROPPED, "damaged-input", copy->counters_after_gap,
                   "samples after the damage, whose counters a copy would make wrong; --unwind translates "
                   "and keeps most");
    if (copy->file.form.piped) // There the compression may still have to be announced.
        pack_staged(copy);
    pc_perfile_uncompressed(&copy->file);
}
