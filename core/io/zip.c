#include "core/io/zip.h"

#include "core/io/compressed.h"
#include "core/io/gzip.h"

#include <zlib.h>

enum {
    END_BYTES = 22,
    MAX_COMMENT_BYTES = 0xffff,
    LOCATOR_BYTES = 20,
    END64_BYTES = 56,
    CENTRAL_HEADER_BYTES = 46,
    DESCRIPTOR_BYTES = 16,
    DESCRIPTOR64_BYTES = 24,
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    FLAG_ENCRYPTED = 1,
    FLAG_DESCRIPTOR = 8, // The checksum and sizes follow the content, as a writer to a pipe has to put them.
    EXTRA_ZIP64 = 1,
};

bool pc_zip_probe(struct pc_bytes head) {
    return pc_bytes_starts(head, "PK\3\4") || pc_bytes_starts(head, "PK\5\6");
}

/* ---- The directory ---- */

static void read_end64(const struct pc_zip_file *file, const uint8_t *locator, struct pc_zip_directory *out) {
    uint8_t end[END64_BYTES];
    if (memcmp(locator, "PK\6\7", 4) == 0 &&
        file->read(file->user, pc_load_le64(locator + 8), end, sizeof end) && memcmp(end, "PK\6\6", 4) == 0)
        *out = (struct pc_zip_directory){.offset = pc_load_le64(end + 48), .size = pc_load_le64(end + 40)};
}

bool pc_zip_find_directory(struct pc_context *ctx, const struct pc_zip_file *file,
                           struct pc_zip_directory *out) {
    struct pc_arena scratch = {.ctx = ctx};
    const size_t size = (size_t)PC_MIN(file->size, LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
    uint8_t *tail = size >= END_BYTES ? pc_arena_resize(&scratch, NULL, size, 1) : NULL;
    const bool has_tail = tail && file->read(file->user, file->size - size, tail, size);
    bool found = false;
    for (size_t stop = size; has_tail && !found && stop >= END_BYTES; stop--) {
        const uint8_t *end = tail + stop - END_BYTES;
        found = memcmp(end, "PK\5\6", 4) == 0 && pc_load_le16(end + 20) <= size - stop;
        if (found)
            *out =
                (struct pc_zip_directory){.offset = pc_load_le32(end + 16), .size = pc_load_le32(end + 12)};
        if (found && stop >= END_BYTES + LOCATOR_BYTES)
            read_end64(file, end - LOCATOR_BYTES, out);
    }
    pc_arena_release(&scratch);
    return found;
}

/** The extra field that holds, in order, each value that did not fit in 32 bits. */
static struct pc_cursor wide_values(struct pc_cursor extra) {
    while (extra.left) {
        uint16_t id = pc_cursor_u16(&extra);
        struct pc_cursor field = pc_cursor_sub(&extra, pc_cursor_u16(&extra));
        if (id == EXTRA_ZIP64)
            return field;
    }
    return pc_cursor_over(pc_bytes_str(""), false);
}

static uint64_t widen(uint32_t value, struct pc_cursor *wide) {
    return value == UINT32_MAX ? pc_cursor_u64(wide) : value;
}

/** Both kinds of header have the same fields from `flags` on. */
static struct pc_zip_entry entry_of(const uint8_t *flags, struct pc_cursor *wide) {
    const uint16_t method = pc_load_le16(flags + 2);
    struct pc_zip_entry entry = {.is_deflated = method == METHOD_DEFLATED, .crc = pc_load_le32(flags + 8)};
    entry.size = widen(pc_load_le32(flags + 16), wide);
    entry.stored_size = widen(pc_load_le32(flags + 12), wide);
    if (pc_load_le16(flags) & FLAG_ENCRYPTED)
        entry.refusal = "it is encrypted";
    else if (method != METHOD_STORED && !entry.is_deflated)
        entry.refusal = "it is packed by another method than deflate";
    return entry;
}

bool pc_zip_next_entry(struct pc_cursor *directory, struct pc_zip_entry *out, struct pc_bytes *name_out) {
    if (directory->left == 0)
        return false;
    struct pc_bytes fixed = pc_cursor_bytes(directory, CENTRAL_HEADER_BYTES);
    if (!pc_bytes_starts(fixed, "PK\1\2")) {
        pc_cursor_fail(directory);
        return false;
    }
    *name_out = pc_cursor_bytes(directory, pc_load_le16(fixed.data + 28));
    struct pc_cursor wide = wide_values(pc_cursor_sub(directory, pc_load_le16(fixed.data + 30)));
    pc_cursor_bytes(directory, pc_load_le16(fixed.data + 32)); // The comment.
    *out = entry_of(fixed.data + 8, &wide);
    out->header_offset = widen(pc_load_le32(fixed.data + 42), &wide);
    if (wide.failed)
        out->refusal = "its Zip64 field is broken";
    return !directory->failed;
}

/* ---- Local headers ---- */

static size_t local_header_bytes(const uint8_t *header) {
    return (size_t)PC_ZIP_LOCAL_HEADER_BYTES + pc_load_le16(header + 26) + pc_load_le16(header + 28);
}

bool pc_zip_content_offset(const struct pc_zip_file *file, const struct pc_zip_entry *entry, uint64_t *out) {
    // The local header has an extra field of its own, which is how zipalign aligns.
    uint8_t header[PC_ZIP_LOCAL_HEADER_BYTES];
    if (!file->read(file->user, entry->header_offset, header, sizeof header) ||
        memcmp(header, "PK\3\4", 4) != 0)
        return false;
    *out = entry->header_offset + local_header_bytes(header);
    return true;
}

/** Moves past content of unknown size and its descriptor, which is known by its magic and by stating its own
 *  distance from the start. */
static void find_descriptor(struct pc_source *source, bool is_wide, struct pc_zip_entry *entry) {
    const size_t size = is_wide ? DESCRIPTOR64_BYTES : DESCRIPTOR_BYTES;
    const uint64_t start = source->offset;
    for (struct pc_bytes next; (next = pc_source_peek(source, size)).size >= size;) {
        entry->stored_size = source->offset - start;
        if (pc_bytes_starts(next, "PK\7\10") && pc_load_le32(next.data + 8) == (uint32_t)entry->stored_size) {
            entry->crc = pc_load_le32(next.data + 4);
            entry->size = is_wide ? pc_load_le64(next.data + 16) : pc_load_le32(next.data + 12);
            pc_source_advance(source, size);
            return;
        }
        const uint8_t *candidate = memchr(next.data + 1, 'P', next.size - 1);
        pc_source_advance(source, candidate ? (size_t)(candidate - next.data) : next.size);
    }
    pc_source_seek(source, source->size);
    entry->stored_size = source->size - start;
    entry->is_cut = true;
}

bool pc_zip_next_local_entry(struct pc_source *source, struct pc_arena *arena, struct pc_zip_entry *out) {
    struct pc_bytes head = pc_source_peek(source, PC_ZIP_LOCAL_HEADER_BYTES);
    if (head.size < PC_ZIP_LOCAL_HEADER_BYTES || !pc_bytes_starts(head, "PK\3\4"))
        return false;
    const size_t header_bytes = local_header_bytes(head.data);
    head = pc_source_peek(source, header_bytes);
    if (head.size < header_bytes)
        return false;
    struct pc_cursor rest = pc_cursor_over(pc_bytes_first(head, header_bytes), false);
    pc_cursor_bytes(&rest, PC_ZIP_LOCAL_HEADER_BYTES);
    const struct pc_bytes name = pc_cursor_bytes(&rest, pc_load_le16(head.data + 26));
    struct pc_cursor wide = wide_values(rest);
    const bool is_wide = wide.left != 0, has_descriptor = pc_load_le16(head.data + 6) & FLAG_DESCRIPTOR;
    *out = entry_of(head.data + 6, &wide);
    out->name = pc_arena_text(arena, name.data, name.size);
    out->header_offset = source->offset;
    pc_source_advance(source, header_bytes);
    if (has_descriptor) {
        find_descriptor(source, is_wide, out);
    } else {
        const uint64_t present = pc_source_skip(source, out->stored_size);
        out->is_cut = present < out->stored_size;
        out->stored_size = present;
    }
    return pc_ok(source->ctx);
}

/* ---- Content ---- */

/** A deflated entry is a gzip member without its header and trailer. With those put back, the layer for gzip
 *  inflates it within the limits, and checks its size and checksum. */
struct framing {
    struct pc_codec codec;
    struct pc_bytes header, trailer;
    uint8_t trailer_bytes[8];
};

static size_t give(struct pc_bytes *rest, uint8_t *to, size_t size) {
    const struct pc_bytes given = pc_bytes_first(*rest, size);
    memcpy(to, given.data, given.size);
    *rest = pc_bytes_after(*rest, given.size);
    return given.size;
}

static size_t read_framed(void *state, struct pc_source *source, struct pc_source *inner, uint64_t offset,
                          uint8_t *to, size_t size) {
    (void)source, (void)offset;
    struct framing *framing = state;
    if (framing->header.size)
        return give(&framing->header, to, size);
    struct pc_bytes next = pc_source_peek(inner, 1);
    const size_t got = give(&next, to, size);
    pc_source_advance(inner, got);
    return got ? got : give(&framing->trailer, to, size);
}

/** All of the entry is there, so a decoder that wants more was misled by damage. */
static bool has_gone_astray(const void *decoder, uint64_t unpacked_bytes, uint32_t last_word) {
    (void)decoder, (void)unpacked_bytes, (void)last_word;
    return true;
}

struct pc_source *pc_zip_inflate(struct pc_source *stored, const struct pc_zip_entry *entry,
                                 bool keeps_unverified) {
    static const uint8_t header[10] = {0x1f, 0x8b, METHOD_DEFLATED};
    void *state = NULL;
    struct pc_source *framed =
        stored ? pc_source_open_layer(stored, read_framed, sizeof(struct framing), &state) : NULL;
    if (!framed)
        return NULL;
    struct framing *framing = state;
    framing->codec = pc_gzip_codec;
    framing->codec.name = "deflate";
    if (!entry->is_cut)
        framing->codec.may_have_gone_astray = has_gone_astray;
    framing->header = pc_bytes_of(header, sizeof header);
    framing->trailer = pc_bytes_of(framing->trailer_bytes, entry->is_cut ? 0 : sizeof framing->trailer_bytes);
    pc_store_le32(framing->trailer_bytes, entry->crc);
    pc_store_le32(framing->trailer_bytes + 4, (uint32_t)entry->size);
    return pc_compressed_open(framed, &framing->codec, keeps_unverified);
}

bool pc_zip_checksum_matches(struct pc_source *stored, const struct pc_zip_entry *entry) {
    uLong crc = 0;
    for (; pc_source_peek(stored, 1).size; pc_source_advance(stored, stored->window.size))
        crc = crc32_z(crc, stored->window.data, stored->window.size);
    pc_source_seek(stored, 0);
    return crc == entry->crc && stored->size == entry->size;
}
