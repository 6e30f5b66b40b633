#include "formats/report_proto/framing.h"

#include "core/io/protobuf.h"

#include <inttypes.h>

enum {
    HEADER_BYTES = PC_EXPORT_MAGIC_BYTES + 2,
    SIZE_BYTES = 4,
    LEAD_BYTES = SIZE_BYTES + 1 + 5,             // The size, the field's key, and the field's length.
    FOLLOWING_BYTES = SIZE_BYTES + HEADER_BYTES, // Enough to tell what follows a record.
    POLL_BYTES = 1 << 20,
};

enum pc_match pc_report_proto_probe(struct pc_bytes head, const char *magic) {
    if (!pc_bytes_starts(head, magic))
        return PC_MATCH_NO;
    // Text may begin with the same word, but has no NUL where the version is.
    return head.size < HEADER_BYTES || head.data[HEADER_BYTES - 1] == 0 ? PC_MATCH_CERTAIN
                                                                        : PC_MATCH_POSSIBLE;
}

bool pc_report_proto_begin(struct pc_source *source, const char *magic) {
    struct pc_bytes head = pc_source_peek(source, HEADER_BYTES);
    if (!pc_bytes_starts(head, magic))
        return pc_fail_at(source->ctx, PC_E_FORMAT, 0, "it does not begin with %s", magic);
    if (head.size < HEADER_BYTES)
        return pc_fail_at(source->ctx, PC_E_CORRUPT, head.size, "the file ends within its header");
    unsigned version = pc_load_le16(head.data + PC_EXPORT_MAGIC_BYTES);
    if (version != PC_EXPORT_VERSION)
        return pc_fail_at(source->ctx, PC_E_UNSUPPORTED, PC_EXPORT_MAGIC_BYTES,
                          "the format's version is %u, and only %d is known", version, PC_EXPORT_VERSION);
    pc_source_advance(source, HEADER_BYTES);
    return true;
}

/** The size of the message that starts here, or 0. A message has one field, whose length must agree with the
 *  size before it. Damaged bytes hardly ever do, so this also finds the next message after damage. */
static uint32_t message_size(struct pc_bytes lead) {
    struct pc_cursor c = pc_cursor_over(pc_bytes_first(lead, LEAD_BYTES), false);
    uint32_t size = pc_cursor_u32(&c);
    const uint8_t *message = c.pos;
    uint8_t key = pc_cursor_u8(&c);
    uint64_t length = pc_cursor_varint(&c);
    bool is_field = key < 0x80 && key >> 3 != 0 && (key & 7) == PC_WIRE_BYTES;
    return !c.failed && is_field && length + (uint64_t)(c.pos - message) == size ? size : 0;
}

static bool is_another_export(struct pc_bytes lead) {
    if (lead.size < SIZE_BYTES + HEADER_BYTES || pc_load_le32(lead.data) != 0)
        return false;
    for (size_t i = SIZE_BYTES; i < SIZE_BYTES + PC_EXPORT_MAGIC_BYTES; i++)
        if (lead.data[i] < 'A' || lead.data[i] > '_')
            return false;
    return pc_load_le16(lead.data + SIZE_BYTES + PC_EXPORT_MAGIC_BYTES) == PC_EXPORT_VERSION;
}

/** The size of the record that starts here, if all of it is there; else 0. */
static size_t whole_record_size(struct pc_source *source) {
    uint64_t size = message_size(pc_source_peek(source, LEAD_BYTES)) + (uint64_t)SIZE_BYTES;
    if (size == SIZE_BYTES || size > SIZE_MAX - FOLLOWING_BYTES ||
        (source->seekable && size > source->size - source->offset))
        return 0;
    return pc_source_peek(source, (size_t)size + FOLLOWING_BYTES).size >= size ? (size_t)size : 0;
}

/** Whether a message is here that can be trusted. Damage that shows in what follows a message may have begun
 *  within it, and changed a value. So it has to be followed by another message or by the end. */
static bool has_message(struct pc_source *source) {
    size_t size = whole_record_size(source);
    struct pc_bytes following = pc_bytes_after(source->window, size);
    return size && (following.size < LEAD_BYTES || message_size(following) || is_another_export(following));
}

/** Moves on to the next message, or to the last bytes. Another export that was appended is passed over:
 *  its ids would be taken for this one's. */
static bool skip_damage(struct pc_source *source) {
    if (is_another_export(pc_source_peek(source, SIZE_BYTES + HEADER_BYTES)))
        pc_source_skip(source, UINT64_MAX);
    while (!has_message(source)) {
        if (source->window.size <= SIZE_BYTES || (source->offset % POLL_BYTES == 0 && !pc_poll(source->ctx)))
            return false;
        pc_source_advance(source, 1);
    }
    return true;
}

static bool is_end_mark(struct pc_bytes rest) {
    return rest.size == SIZE_BYTES && pc_load_le32(rest.data) == 0;
}

/** Tells of what is here in place of a message, and returns whether one follows. */
static bool recover(struct pc_report *report, struct pc_source *source) {
    const uint64_t start = source->offset;
    struct pc_bytes rest = pc_source_peek(source, LEAD_BYTES);
    if (is_end_mark(rest))
        return false;
    bool is_cut = rest.size < LEAD_BYTES || (message_size(rest) != 0 && !whole_record_size(source));
    bool found = skip_damage(source);
    if (found || !is_cut)
        pc_report_damage(report, source->ctx, start, "%" PRIu64 " %s skipped", source->offset - start,
                         source->offset - start == 1 ? "byte that is no record was"
                                                     : "bytes that are no record were");
    else if (!source->wrapper_damage)
        pc_report_damage(report, source->ctx, start, "the file is cut short");
    return found;
}

bool pc_report_proto_next(struct pc_report *report, struct pc_source *source, struct pc_bytes *out,
                          uint64_t *offset_out) {
    if (!has_message(source) && !recover(report, source))
        return false;
    struct pc_bytes rest = source->window;
    uint32_t size = message_size(rest);
    *offset_out = source->offset;
    *out = pc_bytes_of(rest.data + SIZE_BYTES, size);
    pc_source_advance(source, SIZE_BYTES + out->size);
    return pc_ok(source->ctx);
}
