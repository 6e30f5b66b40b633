#include "formats/perfdata/read/unpacker.h"

#include "formats/perfdata/read/framing.h"

enum {
    LARGEST_BLOCK_BYTES = 128 << 10, // Of zstd, when unpacked.
    LARGEST_RECORD_BYTES = 4 << 20,  // With what it takes to check it. simpleperf splits any above 64 KiB.
};

void pc_unpacker_init(struct pc_unpacker *unpacker, struct pc_container *container, struct pc_arena *arena) {
    *unpacker = (struct pc_unpacker){.container = container, .unpacked.arena = arena};
}

/* ---- Damage ---- */

static void stop(struct pc_unpacker *u) {
    u->is_broken = true;
    u->has_more_to_unpack = u->has_more_to_check = false;
}

/** Trusts the checked records that lie before the block which is being checked. */
static void trust_earlier_blocks(struct pc_unpacker *u) {
    u->trusted = PC_MAX(u->trusted, u->checked - PC_MIN(u->checked, LARGEST_BLOCK_BYTES));
}

static void give_up_frame(struct pc_unpacker *u, const char *fault) {
    struct pc_job *job = u->container->job;
    PC_DAMAGE(u->container, u->packed_offset, "the zstd stream is broken (%s)", fault);
    u->container->gaps++;
    stop(u);
    trust_earlier_blocks(u);
    if (job->options->salvage_unverified && u->trusted < u->checked) {
        u->trusted = u->checked;
        job->report->unverified = true;
    }
}

/** Other programs than the recorders may write a checksum. It comes after records that are long gone. */
static void doubt_whole_frame(struct pc_unpacker *u) {
    struct pc_job *job = u->container->job;
    if (job->options->salvage_unverified)
        job->report->unverified = true;
    else
        pc_fail_at(job->ctx, PC_E_CORRUPT, u->packed_offset,
                   "the checksum of the compressed records is wrong, and nothing shows where the damage "
                   "begins, so any sample may be wrong; --salvage-unverified reads it all the same");
}

void pc_unpacker_note_gap(struct pc_unpacker *unpacker) {
    if (unpacker->zstd)
        stop(unpacker);
}

/* ---- Unpacking and checking ---- */

static struct pc_bytes packed_data(struct pc_unpacker *u, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(u->container, record);
    uint64_t size = record->type == PC_RECORD_COMPRESSED2 ? pc_cursor_u64(&body) : body.left;
    bool is_cut = record->bytes.size < pc_framing_claimed_size(u->container, record->bytes.data);
    if (!is_cut && (body.failed || size > body.left))
        give_up_frame(u, "a compressed record's data overruns it");
    return pc_cursor_bytes(&body, is_cut ? PC_MIN(size, body.left) : size);
}

void pc_unpacker_add(struct pc_unpacker *unpacker, const struct pc_record *record) {
    struct pc_unpacker *u = unpacker;
    u->held_bytes = pc_unpacker_is_holding(u) ? u->checked - u->next : 0;
    u->held_offset = u->packed_offset;
    u->packed_offset = record->offset;
    u->packed = packed_data(u, record);
    if (!u->zstd)
        u->zstd = pc_zstd_reader_create(u->unpacked.arena);
    bool begins_frame = pc_bytes_starts(u->packed, "\x28\xb5\x2f\xfd");
    if (u->zstd && (u->is_ending || (u->is_broken && begins_frame))) {
        pc_zstd_reader_reset(u->zstd);
        u->unpacked.size = u->next = u->trusted = u->checked = u->wanted = 0;
        u->is_suspect = u->is_ending = u->is_broken = false;
    }
    if (u->is_broken) {
        PC_DAMAGE(u->container, record->offset,
                  "a compressed record continues the broken zstd stream, and is lost");
        u->container->gaps++;
    }
    u->has_more_to_unpack = u->zstd && !u->is_broken;
}

void pc_unpacker_end_file(struct pc_unpacker *unpacker) {
    unpacker->has_more_to_check = unpacker->zstd && !unpacker->is_broken && !unpacker->is_ending;
    unpacker->is_ending = true;
}

/** Frees the room of the records that were handed out, once that is worth moving the rest. */
static void compact(struct pc_unpacker *u) {
    size_t rest = u->unpacked.size - u->next;
    if (u->next == 0 || u->next / 4 < rest)
        return;
    memmove(u->unpacked.data, u->unpacked.data + u->next, rest);
    u->unpacked.size = rest;
    u->trusted -= u->next;
    u->checked -= u->next;
    u->next = 0;
}

static void unpack_more(struct pc_unpacker *u) {
    struct pc_context *ctx = u->container->job->ctx;
    compact(u);
    const char *error = NULL;
    uint8_t *room = pc_buffer_reserve(&u->unpacked, LARGEST_BLOCK_BYTES);
    size_t got = room ? pc_zstd_read(u->zstd, &u->packed, room, LARGEST_BLOCK_BYTES, &error) : 0;
    u->unpacked.size += got;
    u->unpacked_total += got;
    u->has_more_to_check = true;
    u->has_more_to_unpack = (u->packed.size || got == LARGEST_BLOCK_BYTES) &&
                            pc_within_limit(ctx, PC_LIMIT_UNPACKED, u->unpacked_total, u->packed_offset) &&
                            pc_poll(ctx);
    if (error == pc_zstd_window_too_large)
        pc_fail_at(ctx, PC_E_LIMIT, u->packed_offset, "%s", error);
    if (error == pc_zstd_wrong_checksum)
        doubt_whole_frame(u);
    if (error)
        give_up_frame(u, error);
}

/** Decides how much to trust, once all the whole records that have been unpacked are checked. */
static void finish_checking(struct pc_unpacker *u) {
    bool ends_in_record = u->checked < u->unpacked.size, ends_in_block = !pc_zstd_at_block_end(u->zstd);
    // A recorder flushes whole records. If the bytes end with a block but in a record, its size may be wrong.
    u->is_suspect = ends_in_record && !ends_in_block;
    if (u->is_ending && u->is_suspect && !u->container->is_cut) {
        give_up_frame(u, "it ends inside a record");
        return;
    }
    if (u->is_ending && (ends_in_record || ends_in_block)) {
        PC_DAMAGE(u->container, u->packed_offset, "the zstd stream is cut short");
        u->container->gaps++;
    }
    if (u->has_more_to_unpack || (u->is_suspect && !u->is_ending))
        trust_earlier_blocks(u);
    else
        u->trusted = u->checked;
}

static void check_more(struct pc_unpacker *u) {
    struct pc_wire_sample sample;
    u->has_more_to_check = false;
    for (;;) {
        struct pc_bytes bytes = pc_bytes_after(pc_buffer_view(&u->unpacked), u->checked);
        if (bytes.size == 0 || (bytes.size < u->wanted && !u->is_ending))
            break;
        struct pc_framing_result result = pc_frame_record(u->container, bytes, u->is_ending, &sample);
        u->wanted = result.status == PC_FRAMING_NEEDS_MORE ? result.size : 0;
        if (u->wanted > LARGEST_RECORD_BYTES)
            result.fault = "a record is impossibly large";
        else if (u->wanted || result.fault == pc_fault_cut_short)
            break;
        struct pc_record record = {0};
        if (!result.fault)
            pc_record_init(&record, u->container, pc_bytes_first(bytes, result.size), u->packed_offset);
        if (pc_record_is_compressed(record.type) || pc_record_payload_bytes(u->container, &record))
            result.fault = "it holds a record that cannot be compressed";
        if (result.fault) {
            give_up_frame(u, result.fault);
            return;
        }
        u->checked += result.size;
        // These change how the later records are parsed, so they have to be applied first.
        if (record.type == PC_RECORD_EVENT_ID || record.type == PC_RECORD_ATTR) {
            u->trusted = u->checked;
            u->has_more_to_check = true;
            return;
        }
    }
    finish_checking(u);
}

static bool take_trusted(struct pc_unpacker *u, struct pc_record *out, struct pc_wire_sample *sample) {
    if (u->next == u->trusted)
        return false;
    const uint8_t *at = u->unpacked.data + u->next;
    size_t size = pc_framing_claimed_size(u->container, at);
    if (size > u->trusted - u->next)
        return false;
    pc_record_init(out, u->container, pc_bytes_of(at, size),
                   u->held_bytes ? u->held_offset : u->packed_offset);
    u->held_bytes -= PC_MIN(u->held_bytes, size);
    u->next += size;
    // Checking has parsed it before, so this fails only if an attr or id has come in between.
    if (sample && out->type == PC_RECORD_SAMPLE && !pc_wire_sample_parse(u->container, out->bytes, sample)) {
        u->checked = u->trusted = u->next;
        give_up_frame(u, "a sample's fields overrun it");
        return false;
    }
    return true;
}

bool pc_unpacker_next(struct pc_unpacker *unpacker, struct pc_record *out, struct pc_wire_sample *sample) {
    while (!take_trusted(unpacker, out, sample)) {
        if (unpacker->has_more_to_check)
            check_more(unpacker);
        else if (unpacker->has_more_to_unpack)
            unpack_more(unpacker);
        else
            return false;
    }
    return true;
}
