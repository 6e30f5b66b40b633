#include "formats/perfdata/read/records.h"

#include "core/base/text.h"
#include "formats/perfdata/read/framing.h"

#include <inttypes.h>

enum {
    UNPACK_STEP_BYTES = 128 << 10,
    SHORTEST_COMPRESSED_BYTES = PC_RECORD_HEADER_BYTES + 4, // A zstd block has a header of three.
    FURTHEST_LOOK_AHEAD_BYTES = 4 << 20,                    // Of framing, past the record that it judges.
};

#define LARGEST_PAYLOAD_BYTES (UINT64_C(4) << 30) // A trace buffer holds less.

void pc_records_init(struct pc_records *records, struct pc_container *container, struct pc_source *source,
                     uint64_t end) {
    *records = (struct pc_records){
        .arena.ctx = container->job->ctx, .container = container, .source = source, .end = end};
    records->unpacked.arena = records->joined.arena = &records->arena;
    if (container->has_more_files && !pc_file_list(&records->arena, source->path, &records->more_files))
        pc_fail_at(records->arena.ctx, PC_E_IO, PC_NO_OFFSET, "cannot list the directory");
}

void pc_records_deinit(struct pc_records *records) {
    if (records->container && records->source != records->container->source && records->next_file)
        pc_source_close(records->source);
    pc_arena_release(&records->arena);
}

static void begin_resync(struct pc_resync *resync, const char *fault, uint64_t offset) {
    resync->fault = fault;
    resync->offset = offset;
    resync->skipped_bytes = 0;
}

static void end_resync(struct pc_records *r, struct pc_resync *resync, bool found_more) {
    if (!resync->fault)
        return;
    PC_DAMAGE(r->container, resync->offset, "%s; skipped %" PRIu64 " bytes to %s", resync->fault,
              resync->skipped_bytes, found_more ? "the next sound record" : "the end");
    // zstd would not notice a missing block, and would copy from the wrong history into plausible samples.
    if (resync == &r->in_file && r->zstd && resync->skipped_bytes >= SHORTEST_COMPRESSED_BYTES)
        r->stream_broken = true;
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

/** Looks for the next record in `bytes`, which lie at `offset`. `*skipped` is how many come before it. */
static struct pc_framing_result find_record(struct pc_records *r, struct pc_resync *resync,
                                            struct pc_bytes bytes, bool is_all, uint64_t offset,
                                            size_t *skipped) {
    for (*skipped = 0; bytes.size;) {
        struct pc_framing_result frame = {0};
        if (resync->fault) {
            frame = pc_frame_resume(r->container, bytes, is_all);
            if (frame.status == PC_FRAMING_SOUND)
                end_resync(r, resync, true);
        }
        if (!resync->fault)
            frame = pc_frame_record(r->container, bytes, is_all, &r->sample);
        uint64_t place = offset + (resync == &r->in_file ? *skipped : 0);
        if (frame.status != PC_FRAMING_BROKEN) {
            if (frame.fault)
                PC_DAMAGE(r->container, place, "%s", frame.fault);
            pass(resync, frame.status == PC_FRAMING_SOUND ? frame.size : 0);
            return frame;
        }
        if (!resync->fault)
            begin_resync(resync, frame.fault, place);
        size_t step = bytes_to_skip(resync, frame);
        pass(resync, step);
        bytes = pc_bytes_after(bytes, step);
        *skipped += step;
        resync->skipped_bytes += step;
    }
    return (struct pc_framing_result){.status = PC_FRAMING_NEEDS_MORE, .size = PC_RECORD_HEADER_BYTES};
}

/* ---- The file's own records ---- */

static struct pc_bytes peek(struct pc_records *r, uint64_t wanted) {
    uint64_t left = r->end - PC_MIN(r->end, r->source->offset);
    struct pc_bytes bytes = pc_source_peek(r->source, (size_t)PC_MIN(PC_MIN(wanted, left), SIZE_MAX));
    return pc_bytes_of(bytes.data, (size_t)PC_MIN(bytes.size, left));
}

static uint64_t payload_bytes(const struct pc_records *r, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(r->container, record);
    if (record->type == PC_RECORD_AUXTRACE)
        return pc_cursor_u64(&body);
    return record->type == PC_RECORD_TRACING_DATA && r->container->dialect == PC_DIALECT_PERF
               ? pc_cursor_u32(&body)
               : 0;
}

/** UINT64_MAX, or nearly, if that is not known. */
static uint64_t bytes_left(const struct pc_records *r) {
    uint64_t end = r->source->seekable ? PC_MIN(r->end, r->source->size) : r->end;
    return end - PC_MIN(end, r->source->offset);
}

/** Takes the record at the source's offset for broken, and goes past its first bytes. */
static void give_up_record(struct pc_records *r, const char *fault, size_t bytes) {
    begin_resync(&r->in_file, fault, r->source->offset);
    r->in_file.skipped_bytes = pc_source_skip(r->source, bytes);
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
        record->payload = pc_bytes_of(record->bytes.data + record->bytes.size, (size_t)payload);
    }
    uint64_t there = pc_source_skip(r->source, whole);
    if (there < whole)
        PC_DAMAGE(r->container, record->offset, "%s", cut_short);
    r->skipped_trace_bytes += keep ? 0 : there - record->bytes.size;
    return keep;
}

static bool next_in_file(struct pc_records *r, struct pc_record *out) {
    for (size_t wanted = PC_RECORD_HEADER_BYTES; pc_ok(r->arena.ctx);) {
        struct pc_bytes bytes = peek(r, wanted);
        bool is_all = bytes.size < wanted;
        size_t skipped = 0;
        struct pc_framing_result frame =
            find_record(r, &r->in_file, bytes, is_all, r->source->offset, &skipped);
        pc_source_advance(r->source, skipped);
        if (frame.status == PC_FRAMING_NEEDS_MORE && is_all)
            break;
        wanted = frame.size;
        // Learning by reading that a size is wrong could take all the memory.
        if (wanted > FURTHEST_LOOK_AHEAD_BYTES && wanted - FURTHEST_LOOK_AHEAD_BYTES > bytes_left(r)) {
            give_up_record(r, PC_FAULT_CUT_SHORT, 1);
            wanted = PC_RECORD_HEADER_BYTES;
        }
        if (frame.status == PC_FRAMING_NEEDS_MORE)
            continue;

        *out = pc_record_of(r->container, pc_bytes_of(bytes.data + skipped, frame.size), r->source->offset);
        uint64_t payload = out->type == PC_RECORD_SAMPLE ? 0 : payload_bytes(r, out);
        if (payload == 0) {
            pc_source_advance(r->source, frame.size);
            return true;
        }
        if (take_with_payload(r, out, payload))
            return true;
    }
    end_resync(r, &r->in_file, false);
    return false;
}

/* ---- The zstd stream, which all compressed records continue ---- */

static struct pc_bytes packed_data(struct pc_records *r, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(r->container, record);
    uint64_t size = record->type == PC_RECORD_COMPRESSED2 ? pc_cursor_u64(&body) : body.left;
    bool is_cut = record->bytes.size < pc_load16(record->bytes.data + 6, r->container->header.big_endian);
    if (!is_cut && (body.failed || size > body.left)) {
        PC_DAMAGE(r->container, record->offset, "a compressed record's data overruns it");
        r->stream_broken = true;
    }
    return pc_cursor_bytes(&body, is_cut ? PC_MIN(size, body.left) : size);
}

static void begin_packed(struct pc_records *r, const struct pc_record *record) {
    r->packed = packed_data(r, record);
    r->packed_offset = record->offset;
    r->was_compressed = true;
    if (!r->zstd)
        r->zstd = pc_zstd_reader_create(&r->arena);
    if (r->zstd && r->stream_broken && pc_bytes_starts(r->packed, "\x28\xb5\x2f\xfd")) { // A new frame.
        pc_zstd_reader_reset(r->zstd);
        r->stream_broken = false;
        r->unpacked.size = r->unpacked_at; // It does not go on with a record that the old one began.
        r->unpacked_wanted = 0;
    }
    if (r->stream_broken)
        PC_DAMAGE(r->container, record->offset,
                  "a compressed record continues the broken zstd stream, and is lost");
    r->more_to_unpack = r->zstd && !r->stream_broken;
}

static void unpack_more(struct pc_records *r) {
    struct pc_buffer *unpacked = &r->unpacked;
    if (r->unpacked_at) {
        unpacked->size -= r->unpacked_at;
        memmove(unpacked->data, unpacked->data + r->unpacked_at, unpacked->size);
        r->unpacked_at = 0;
    }
    const char *error = NULL;
    uint8_t *room = pc_buffer_reserve(unpacked, UNPACK_STEP_BYTES);
    size_t got = room ? pc_zstd_read(r->zstd, &r->packed, room, UNPACK_STEP_BYTES, &error) : 0;
    unpacked->size += got;
    r->unpacked_total += got;
    if (error) {
        PC_DAMAGE(r->container, r->packed_offset, "the zstd stream is broken (%s)", error);
        r->stream_broken = true;
    }
    r->more_to_unpack =
        !error && (r->packed.size || got == UNPACK_STEP_BYTES) &&
        pc_within_limit(r->arena.ctx, PC_LIMIT_UNPACKED, r->unpacked_total, r->packed_offset) &&
        pc_poll(r->arena.ctx);
}

static bool next_in_stream(struct pc_records *r, struct pc_record *out) {
    for (;; unpack_more(r)) {
        struct pc_bytes bytes = pc_bytes_after(pc_buffer_view(&r->unpacked), r->unpacked_at);
        bool is_all = r->file_ended || r->stream_broken;
        size_t skipped = 0;
        struct pc_framing_result frame = {.status = PC_FRAMING_NEEDS_MORE, .size = r->unpacked_wanted};
        if (is_all || bytes.size >= r->unpacked_wanted)
            frame = find_record(r, &r->in_stream, bytes, is_all, r->packed_offset, &skipped);
        r->unpacked_at += skipped;
        r->unpacked_wanted = frame.status == PC_FRAMING_NEEDS_MORE ? frame.size : 0;
        if (frame.status == PC_FRAMING_SOUND) {
            *out =
                pc_record_of(r->container, pc_bytes_of(bytes.data + skipped, frame.size), r->packed_offset);
            r->unpacked_at += frame.size;
            return true;
        }
        if (is_all)
            end_resync(r, &r->in_stream, false);
        if (!r->more_to_unpack)
            return false;
    }
}

/** Each file of a directory is bare records, and a zstd stream of its own. */
static bool open_next_file(struct pc_records *r) {
    while (r->next_file < r->more_files.count) {
        const char *name = r->more_files.at[r->next_file++];
        uint64_t number = 0;
        if (!pc_bytes_starts(pc_bytes_str(name), "data.") ||
            !pc_text_number(pc_bytes_str(name + strlen("data.")), 10, &number))
            continue;
        struct pc_source *file = pc_source_open_sibling(r->container->source, name);
        if (!file) {
            PC_DAMAGE(r->container, PC_NO_OFFSET, "its file %s cannot be read", name);
            continue;
        }
        if (r->source != r->container->source)
            pc_source_close(r->source);
        r->source = file;
        r->end = UINT64_MAX;
        r->file_ended = r->stream_broken = false;
        if (r->zstd)
            pc_zstd_reader_reset(r->zstd);
        return true;
    }
    return false;
}

static bool next_unpacked(struct pc_records *r, struct pc_record *out) {
    while (pc_ok(r->arena.ctx)) {
        if (r->zstd && next_in_stream(r, out)) {
            if (!pc_record_is_compressed(out->type) && payload_bytes(r, out) == 0)
                return true;
            PC_DAMAGE(r->container, out->offset,
                      "a record that cannot be compressed is inside the zstd stream");
        } else if (r->file_ended) {
            if (!open_next_file(r))
                return false;
        } else if (!next_in_file(r, out)) {
            r->file_ended = true;
        } else if (pc_record_is_compressed(out->type)) {
            begin_packed(r, out);
        } else {
            return true;
        }
    }
    return false;
}

/* ---- SPLIT records, and those that change how others are read ---- */

static bool finish_joining(struct pc_records *r, struct pc_record *out) {
    struct pc_bytes bytes = pc_buffer_view(&r->joined);
    r->joined.size = 0;
    struct pc_framing_result frame = pc_frame_record(r->container, bytes, true, &r->sample);
    if (frame.status == PC_FRAMING_SOUND && frame.size == bytes.size) {
        *out = pc_record_of(r->container, bytes, r->joined_offset);
        if (!pc_record_is_compressed(out->type) && payload_bytes(r, out) == 0 &&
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

bool pc_records_next(struct pc_records *records, struct pc_record *out) {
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
        if (is_simpleperf && out->type == PC_RECORD_EVENT_ID)
            learn_ids(records, out);
        if (!records->container->header.pipe || out->type != PC_RECORD_ATTR || learn_attr(records, out))
            return true;
    }
    if (records->joined.size)
        PC_DAMAGE(records->container, records->joined_offset, "SPLIT records have no end");
    records->joined.size = 0;
    return false;
}
