#include "formats/perfdata/read/records.h"

#include "core/base/plural.h"
#include "formats/perfdata/read/framing.h"

#include <inttypes.h>

enum {
    SHORTEST_COMPRESSED_BYTES = PC_RECORD_HEADER_BYTES + 4, // A zstd block has a header of three.
    FURTHEST_LOOK_AHEAD_BYTES = 4 << 20,                    // Of framing, past the record that it judges.
};

#define LARGEST_PAYLOAD_BYTES (UINT64_C(4) << 30) // A trace buffer holds less.

void pc_records_init(struct pc_records *records, struct pc_container *container, struct pc_source *source,
                     uint64_t end) {
    *records = (struct pc_records){
        .arena.ctx = container->job->ctx, .container = container, .source = source, .end = end};
    records->joined.arena = &records->arena;
    pc_directory_init(&records->directory, container, &records->arena);
    pc_unpacker_init(&records->unpacker, container, &records->arena);
}

void pc_records_deinit(struct pc_records *records) {
    pc_directory_deinit(&records->directory);
    pc_arena_release(&records->arena);
}

/* ---- Damage ---- */

/** Such as " in data.3", since an offset says nothing without its file. */
#define IN_FILE(r) (r)->directory.name ? " in " : "", (r)->directory.name ? (r)->directory.name : ""

static void begin_resync(struct pc_records *r, const char *fault, uint64_t offset) {
    r->resync.fault = fault;
    r->resync.offset = offset;
    r->resync.skipped_bytes = 0;
    r->container->gaps++;
}

static void end_resync(struct pc_records *r, bool found_more) {
    struct pc_resync *resync = &r->resync;
    if (!resync->fault)
        return;
    PC_DAMAGE(r->container, resync->offset, "%s%s%s; skipped %" PRIu64 " byte%s to %s", resync->fault,
              IN_FILE(r), resync->skipped_bytes, pc_plural(resync->skipped_bytes),
              found_more ? "the next sound record" : "the end");
    // zstd would not notice a missing block, and would copy from the wrong history into plausible samples.
    if (resync->skipped_bytes >= SHORTEST_COMPRESSED_BYTES)
        pc_unpacker_note_gap(&r->unpacker);
    resync->fault = NULL;
}

static void pass(struct pc_resync *resync, size_t bytes) {
    resync->searched_bytes -= PC_MIN(resync->searched_bytes, bytes);
}

/** The records between a broken one and a sample inside it may be sound. But if one of them runs over the
 *  sample too, all might, and searching each would take quadratic time. */
static size_t bytes_to_skip(struct pc_resync *resync, struct pc_framing_result broken) {
    if (broken.size && resync->searched_bytes)
        return broken.size;
    resync->searched_bytes = PC_MAX(resync->searched_bytes, broken.size);
    return 1;
}

/** Looks for the next record in `bytes`, which lie at the source's offset. `*skipped` is how many come before
 * it. */
static struct pc_framing_result find_record(struct pc_records *r, struct pc_bytes bytes, bool is_all,
                                            size_t *skipped) {
    struct pc_resync *resync = &r->resync;
    for (*skipped = 0; bytes.size;) {
        struct pc_framing_result frame = {0};
        if (resync->fault) {
            frame = pc_frame_resume(r->container, bytes, is_all);
            if (frame.status == PC_FRAMING_SOUND)
                end_resync(r, true);
        }
        if (!resync->fault)
            frame = pc_frame_record(r->container, bytes, is_all, &r->sample);
        if (frame.status != PC_FRAMING_BROKEN)
            return frame;
        if (!resync->fault)
            begin_resync(r, frame.fault, r->source->offset + *skipped);
        size_t step = bytes_to_skip(resync, frame);
        pass(resync, step);
        bytes = pc_bytes_after(bytes, step);
        *skipped += step;
        resync->skipped_bytes += step;
    }
    return (struct pc_framing_result){.status = PC_FRAMING_NEEDS_MORE, .size = PC_RECORD_HEADER_BYTES};
}

/** Leaves out a record whose end may be damaged. */
static void leave_out(struct pc_records *r, const struct pc_record *record, const char *fault) {
    PC_DAMAGE(r->container, record->offset, "%s%s%s", fault, IN_FILE(r));
    r->container->gaps++;
    if (pc_record_is_compressed(record->type))
        pc_unpacker_note_gap(&r->unpacker);
}

/* ---- The file's own records ---- */

static uint64_t bytes_to_end(const struct pc_records *r) {
    return r->end - PC_MIN(r->end, r->source->offset);
}

static struct pc_bytes peek(struct pc_records *r, uint64_t wanted) {
    const uint64_t left = bytes_to_end(r);
    struct pc_bytes bytes = pc_source_peek(r->source, (size_t)PC_MIN(PC_MIN(wanted, left), SIZE_MAX));
    return pc_bytes_of(bytes.data, (size_t)PC_MIN(bytes.size, left));
}

/** UINT64_MAX, or nearly, if that is not known. */
static uint64_t bytes_left(const struct pc_records *r) {
    uint64_t end = r->source->seekable ? PC_MIN(r->end, r->source->size) : r->end;
    return end - PC_MIN(end, r->source->offset);
}

/** Any other source may be closed while its records are still wanted. */
static struct pc_shared_block *block_to_share(const struct pc_records *r) {
    return r->source == r->container->source ? r->source->block : NULL;
}

/** Takes the record at the source's offset for broken, and goes past its first bytes. */
static void give_up_record(struct pc_records *r, const char *fault, size_t bytes) {
    begin_resync(r, fault, r->source->offset);
    r->resync.skipped_bytes = pc_source_skip(r->source, bytes);
}

/** Moves past the record and its payload. False if that leaves no record to hand out. */
static bool take_with_payload(struct pc_records *r, struct pc_record *record, uint64_t payload) {
    static const char cut_short[] = "a record's payload is cut short";
    uint64_t whole = pc_saturating_add(record->bytes.size, payload);
    bool keep = record->type != PC_RECORD_AUXTRACE || r->keeps_trace_data;
    if (whole > (r->source->seekable ? bytes_left(r) : LARGEST_PAYLOAD_BYTES) ||
        (keep && peek(r, whole).size < whole)) {
        give_up_record(r, cut_short, record->bytes.size);
        return false;
    }
    if (keep) {
        record->bytes.data = r->source->window.data;
        record->block = block_to_share(r);
        record->payload = pc_bytes_of(record->bytes.data + record->bytes.size, (size_t)payload);
    }
    uint64_t there = pc_source_skip(r->source, whole);
    if (there < whole)
        PC_DAMAGE(r->container, record->offset, "%s", cut_short);
    r->skipped_trace_bytes += keep ? 0 : there - record->bytes.size;
    return keep;
}

/** Moves past a record that seems sound. False if that leaves no record to hand out. */
static bool take(struct pc_records *r, struct pc_record *record, struct pc_framing_result frame,
                 struct pc_framing_result end) {
    uint64_t payload = pc_record_payload_bytes(r->container, record);
    pass(&r->resync, frame.size);
    if (frame.fault)
        PC_DAMAGE(r->container, record->offset, "%s%s%s", frame.fault, IN_FILE(r));
    if (payload)
        return take_with_payload(r, record, payload);
    pc_source_advance(r->source, frame.size);
    if (end.status == PC_FRAMING_BROKEN)
        leave_out(r, record, end.fault);
    return end.status == PC_FRAMING_SOUND;
}

static bool next_in_file(struct pc_records *r, struct pc_record *out) {
    for (size_t wanted = PC_RECORD_HEADER_BYTES; pc_ok(r->arena.ctx);) {
        if (pc_source_pause(r->source, PC_MIN(wanted, bytes_to_end(r))))
            return false;
        struct pc_bytes bytes = peek(r, wanted);
        bool is_all = bytes.size < wanted;
        size_t skipped = 0;
        struct pc_framing_result frame = find_record(r, bytes, is_all, &skipped), end = frame;
        pc_source_advance(r->source, skipped);
        if (frame.status == PC_FRAMING_SOUND) {
            bytes = pc_bytes_after(bytes, skipped);
            pc_record_init(out, r->container, pc_bytes_first(bytes, frame.size), r->source->offset);
            out->block = block_to_share(r);
            if (!pc_record_payload_bytes(r->container, out))
                end = pc_frame_end(r->container, bytes, frame.size, is_all);
        }
        wanted = PC_RECORD_HEADER_BYTES;
        if (end.status != PC_FRAMING_NEEDS_MORE) {
            if (take(r, out, frame, end))
                return true;
        } else if (is_all) {
            break;
        } else if (end.size > FURTHEST_LOOK_AHEAD_BYTES &&
                   end.size - FURTHEST_LOOK_AHEAD_BYTES > bytes_left(r)) {
            give_up_record(r, pc_fault_cut_short,
                           1); // Finding that out by reading could take all the memory.
        } else {
            wanted = end.size;
        }
    }
    end_resync(r, false);
    return false;
}

static void end_file(struct pc_records *r) {
    r->file_ended = true;
    pc_unpacker_end_file(&r->unpacker);
    // A file that is cut between two records has lost its later ones too.
    if (!r->container->header.pipe && r->container->data_end == UINT64_MAX)
        r->container->gaps++;
}

static bool next_unpacked(struct pc_records *r, struct pc_record *out) {
    while (pc_ok(r->arena.ctx)) {
        if (r->was_compressed &&
            pc_unpacker_next(&r->unpacker, out, r->leaves_samples_unparsed ? NULL : &r->sample))
            return true;
        if (r->file_ended) {
            if (!pc_directory_open_next(&r->directory))
                return false;
            r->source = r->directory.source; // It is bare records, with a zstd stream of its own.
            r->end = UINT64_MAX;
            r->file_ended = false;
        } else if (!next_in_file(r, out)) {
            if (r->source->is_paused)
                return false;
            end_file(r);
        } else if (pc_record_is_compressed(out->type)) {
            if (!r->was_compressed)
                r->compressed_from = out->offset;
            r->was_compressed = true;
            pc_unpacker_add(&r->unpacker, out);
        } else {
            if (out->type == PC_RECORD_FINISHED_ROUND)
                r->owes_round = pc_unpacker_is_holding(&r->unpacker);
            if (out->type != PC_RECORD_FINISHED_ROUND || !r->owes_round)
                return true;
        }
    }
    return false;
}

/* ---- SPLIT records, and those that change how others are read ---- */

/** simpleperf stores a record above 64 KiB in pieces (RecordFileWriter::WriteRecord in its
 *  record_file_writer.cpp). */
static bool finish_joining(struct pc_records *r, struct pc_record *out) {
    struct pc_bytes bytes = pc_buffer_view(&r->joined);
    r->joined.size = 0;
    struct pc_framing_result frame = pc_frame_record(r->container, bytes, true, &r->sample);
    if (frame.status == PC_FRAMING_SOUND && frame.size == bytes.size) {
        pc_record_init(out, r->container, bytes, r->joined_offset);
        if (!pc_record_is_compressed(out->type) && pc_record_payload_bytes(r->container, out) == 0 &&
            out->type != PC_RECORD_SPLIT && out->type != PC_RECORD_SPLIT_END)
            return true;
    }
    PC_DAMAGE(r->container, bytes.size ? r->joined_offset : out->offset,
              "SPLIT records do not add up to a record");
    return false;
}

static bool learn_attr(struct pc_records *r, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(r->container, record), head = body;
    pc_cursor_u32(&head);
    uint32_t size = pc_cursor_u32(&head);
    struct pc_bytes stored = pc_cursor_bytes(&body, size ? size : PC_ATTR_MIN_BYTES);
    if (stored.size >= PC_ATTR_MIN_BYTES)
        return pc_container_add_attr(r->container, stored, pc_cursor_bytes(&body, body.left), record->offset);
    PC_DAMAGE(r->container, record->offset, "an attr's size does not fit its record");
    return false;
}

/** `simpleperf merge` gives the ids of each further file in a record (MergeCommand in its cmd_merge.cpp). */
static void learn_ids(struct pc_records *r, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(r->container, record);
    struct pc_cursor pairs =
        pc_container_cursor(r->container, pc_cursor_array(&body, pc_cursor_u64(&body), 16));
    while (pairs.left) {
        uint64_t attr = pc_cursor_u64(&pairs);
        uint64_t id = pc_cursor_u64(&pairs);
        if (attr < r->container->attrs.count) // Merged recordings may use an id again.
            pc_map_put(&r->container->arena, &r->container->attr_of_id, id, 0, (uint32_t)attr + 1);
        else
            body.failed = true;
    }
    if (body.failed)
        PC_DAMAGE(r->container, record->offset, "an EVENT_ID record is broken");
}

static bool next_of_any_kind(struct pc_records *records, struct pc_record *out) {
    bool is_simpleperf = records->container->dialect == PC_DIALECT_SIMPLEPERF;
    while (next_unpacked(records, out)) {
        if (out->type == PC_RECORD_SAMPLE)
            return true;
        if (is_simpleperf && out->type == PC_RECORD_SPLIT) {
            if (records->joined.size == 0)
                records->joined_offset = out->offset;
            pc_buffer_bytes(&records->joined, pc_bytes_after(out->bytes, PC_RECORD_HEADER_BYTES));
            continue;
        }
        if (is_simpleperf && out->type == PC_RECORD_SPLIT_END && !finish_joining(records, out))
            continue;
        if (out->type == PC_RECORD_ID_INDEX)
            pc_directory_read_id_index(&records->directory, out);
        if (is_simpleperf && out->type == PC_RECORD_EVENT_ID)
            learn_ids(records, out);
        if (!records->container->header.pipe || out->type != PC_RECORD_ATTR || learn_attr(records, out))
            return true;
    }
    if (records->joined.size && !records->source->is_paused) {
        PC_DAMAGE(records->container, records->joined_offset, "SPLIT records have no end");
        records->joined.size = 0;
    }
    return false;
}

/** Nearly every record is a sound sample that lies in the window. */
static bool next_usual_sample(struct pc_records *r, struct pc_record *out) {
    struct pc_source *source = r->source;
    if (r->was_compressed || r->resync.fault || r->file_ended)
        return false;
    const struct pc_bytes bytes =
        pc_bytes_of(source->window.data, (size_t)PC_MIN(source->window.size, bytes_to_end(r)));
    const size_t size = pc_frame_usual_sample(r->container, bytes, &r->sample);
    if (!size)
        return false;
    pc_record_init(out, r->container, pc_bytes_of(bytes.data, size), source->offset);
    out->block = block_to_share(r);
    pass(&r->resync, size);
    pc_source_advance(source, size);
    return true;
}

bool pc_records_next(struct pc_records *records, struct pc_record *out) {
    return (pc_ok(records->arena.ctx) && next_usual_sample(records, out)) || next_of_any_kind(records, out);
}
