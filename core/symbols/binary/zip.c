#include "core/symbols/binary/zip.h"

#include "core/base/cursor.h"
#include "core/base/text.h"
#include "core/io/container.h"

enum {
    END_BYTES = 22,
    MAX_COMMENT_BYTES = 0xffff,
    LOCATOR_BYTES = 20,
    END64_BYTES = 56,
    LOCAL_HEADER_BYTES = 30,
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    FLAG_ENCRYPTED = 1,
    EXTRA_ZIP64 = 1,
};

struct directory {
    uint64_t offset, size;
};

static void read_end64(struct pc_context *ctx, const struct pc_byte_range *range, const uint8_t *locator,
                       struct directory *out) {
    uint8_t end[END64_BYTES];
    if (memcmp(locator, "PK\6\7", 4) == 0 &&
        pc_byte_range_read(ctx, range, pc_load_le64(locator + 8), end, sizeof end) &&
        memcmp(end, "PK\6\6", 4) == 0)
        *out = (struct directory){.offset = pc_load_le64(end + 48), .size = pc_load_le64(end + 40)};
}

static bool find_directory(struct pc_arena *scratch, const struct pc_byte_range *range,
                           struct directory *out) {
    uint64_t tail_bytes = PC_MIN(range->size, LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
    struct pc_bytes tail = pc_byte_range_load(scratch, range, range->size - tail_bytes, tail_bytes);
    for (size_t stop = tail.size; stop >= END_BYTES; stop--) {
        const uint8_t *end = tail.data + stop - END_BYTES;
        if (memcmp(end, "PK\5\6", 4) != 0 || pc_load_le16(end + 20) > tail.size - stop)
            continue;
        *out = (struct directory){.offset = pc_load_le32(end + 16), .size = pc_load_le32(end + 12)};
        if (stop >= END_BYTES + LOCATOR_BYTES)
            read_end64(scratch->ctx, range, end - LOCATOR_BYTES, out);
        return true;
    }
    return false;
}

/** The extra field that holds, in order, each value that did not fit in 32 bits. */
static struct pc_cursor wide_values(struct pc_cursor extra) {
    while (extra.left) {
        uint16_t id = pc_cursor_u16(&extra);
        struct pc_cursor field = pc_cursor_sub(&extra, pc_cursor_u16(&extra));
        if (id == EXTRA_ZIP64)
            return field;
    }
    return extra;
}

static uint64_t widen(uint32_t value, struct pc_cursor *wide) {
    return value == UINT32_MAX ? pc_cursor_u64(wide) : value;
}

static bool read_entry(struct pc_zip *zip, struct pc_cursor *c) {
    struct pc_bytes fixed = pc_cursor_bytes(c, 46);
    if (!pc_bytes_starts(fixed, "PK\1\2"))
        return false;
    struct pc_bytes name = pc_cursor_bytes(c, pc_load_le16(fixed.data + 28));
    struct pc_cursor wide = wide_values(pc_cursor_sub(c, pc_load_le16(fixed.data + 30)));
    pc_cursor_bytes(c, pc_load_le16(fixed.data + 32)); // The comment.
    const uint16_t method = pc_load_le16(fixed.data + 10);
    struct pc_zip_entry entry = {.is_deflated = method == METHOD_DEFLATED,
                                 .crc = pc_load_le32(fixed.data + 16)};
    entry.size = widen(pc_load_le32(fixed.data + 24), &wide);
    entry.stored_size = widen(pc_load_le32(fixed.data + 20), &wide);
    entry.header_offset = widen(pc_load_le32(fixed.data + 42), &wide);
    if (c->failed || wide.failed || entry.size == 0 || pc_load_le16(fixed.data + 8) & FLAG_ENCRYPTED ||
        (method != METHOD_STORED && !entry.is_deflated))
        return !c->failed;
    entry.name = pc_arena_text(zip->arena, name.data, name.size);
    struct pc_table_row row = {
        .address = entry.header_offset, .size = entry.stored_size, .value = (uint32_t)zip->entries.count};
    return pc_symbols_can_afford(zip->arena->ctx, zip->entries.count * sizeof entry) &&
           PC_VEC_PUSH(zip->arena, &zip->entries, entry) && pc_table_add(zip->arena, &zip->by_offset, row);
}

/** Entries that share their bytes would each be loaded, which is how a zip bomb grows. */
static void drop_overlaps(struct pc_table *by_offset) {
    size_t kept = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < by_offset->rows.count; i++) {
        const struct pc_table_row row = by_offset->rows.at[i];
        if (row.address >= end) {
            by_offset->rows.at[kept++] = row;
            end = pc_saturating_add(pc_saturating_add(row.address, LOCAL_HEADER_BYTES), row.size);
        }
    }
    by_offset->rows.count = kept;
}

static void index_names(struct pc_zip *zip) {
    for (size_t i = pc_zip_count(zip); i-- && pc_ok(zip->arena->ctx);) {
        const uint32_t index = zip->by_offset.rows.at[i].value;
        struct pc_zip_entry *entry = &zip->entries.at[index];
        if (entry->is_deflated)
            continue;
        struct pc_bytes name = pc_bytes_str(entry->name);
        uint32_t base = pc_strings_intern(zip->arena, &zip->names, pc_text_basename(name));
        entry->next_namesake = pc_map_get(&zip->first_named, base, false);
        pc_map_put(zip->arena, &zip->first_named, base, false, index + 1);
        pc_map_put(zip->arena, &zip->first_named, pc_strings_intern(zip->arena, &zip->names, name), true,
                   index + 1);
    }
}

static const struct pc_zip_entry *entry_numbered(const struct pc_zip *zip, uint32_t number) {
    return number ? &zip->entries.at[number - 1] : NULL;
}

const struct pc_zip_entry *pc_zip_first_named(const struct pc_zip *zip, struct pc_bytes name,
                                              bool whole_name) {
    uint32_t id = pc_strings_find(zip->arena, &zip->names, name);
    return id ? entry_numbered(zip, pc_map_get(&zip->first_named, id, whole_name)) : NULL;
}

const struct pc_zip_entry *pc_zip_next_namesake(const struct pc_zip *zip, const struct pc_zip_entry *entry) {
    return entry_numbered(zip, entry->next_namesake);
}

struct pc_zip *pc_zip_open(struct pc_arena *arena, struct pc_byte_range range) {
    struct pc_arena scratch = {.ctx = arena->ctx};
    struct directory directory;
    struct pc_zip *zip = find_directory(&scratch, &range, &directory) ? PC_NEW(arena, struct pc_zip) : NULL;
    if (zip) {
        *zip = (struct pc_zip){.range = range, .arena = arena};
        struct pc_cursor c =
            pc_cursor_over(pc_byte_range_load(&scratch, &range, directory.offset, directory.size), false);
        while (read_entry(zip, &c)) {
        }
        pc_table_finish(arena->ctx, &zip->by_offset, PC_ALIASES_FIRST);
        drop_overlaps(&zip->by_offset);
        index_names(zip);
    }
    pc_arena_release(&scratch);
    return zip;
}

bool pc_zip_stored_bytes(struct pc_context *ctx, const struct pc_zip *zip, const struct pc_zip_entry *entry,
                         struct pc_byte_range *out) {
    // The local header has an extra field of its own, which is how zipalign aligns.
    uint8_t header[LOCAL_HEADER_BYTES];
    if (!pc_byte_range_read(ctx, &zip->range, entry->header_offset, header, sizeof header) ||
        memcmp(header, "PK\3\4", 4) != 0)
        return false;
    uint64_t offset =
        entry->header_offset + sizeof header + pc_load_le16(header + 26) + pc_load_le16(header + 28);
    return pc_byte_range_part(&zip->range, offset, entry->stored_size, out);
}

const struct pc_zip_entry *pc_zip_entry_at(struct pc_context *ctx, const struct pc_zip *zip, uint64_t offset,
                                           struct pc_byte_range *content_out) {
    const struct pc_table_row *row = pc_table_floor(&zip->by_offset, offset);
    const struct pc_zip_entry *entry = row ? &zip->entries.at[row->value] : NULL;
    if (!entry || entry->is_deflated || !pc_zip_stored_bytes(ctx, zip, entry, content_out))
        return NULL;
    return offset - (content_out->offset - zip->range.offset) < content_out->size ? entry : NULL;
}

bool pc_zip_is_package_name(struct pc_bytes path) {
    static const char *const endings[] = {".apk", ".hap", ".hsp", ".hqf", ".jar", ".zip"};
    for (size_t i = 0; i < PC_COUNT(endings); i++)
        if (pc_bytes_ends(path, endings[i]))
            return true;
    return false;
}

/* ---- Inflating ---- */

static ptrdiff_t give(struct pc_bytes *rest, void *data, size_t size) {
    struct pc_bytes given = pc_bytes_first(*rest, size);
    memcpy(data, given.data, given.size);
    *rest = pc_bytes_after(*rest, given.size);
    return (ptrdiff_t)given.size;
}

static ptrdiff_t read_as_gzip(void *user, void *data, size_t size) {
    struct pc_zip_inflater *inflater = user;
    if (inflater->header.size)
        return give(&inflater->header, data, size);
    const struct pc_input *stored = &inflater->stored.input;
    ptrdiff_t got = stored->read(stored->user, data, size);
    return got ? got : give(&inflater->trailer, data, size);
}

// A deflated entry is a gzip member without its header and trailer. With those put back, the gzip layer
// inflates it within the limits, and checks its size and checksum.
void pc_zip_inflater_init(struct pc_zip_inflater *inflater, struct pc_context *ctx,
                          const struct pc_byte_range *stored, const struct pc_zip_entry *entry) {
    static const uint8_t header[10] = {0x1f, 0x8b, METHOD_DEFLATED};
    *inflater = (struct pc_zip_inflater){
        .header = pc_bytes_of(header, sizeof header),
        .trailer = pc_bytes_of(inflater->trailer_bytes, sizeof inflater->trailer_bytes)};
    pc_store_le32(inflater->trailer_bytes, entry->crc);
    pc_store_le32(inflater->trailer_bytes + 4, (uint32_t)entry->size);
    pc_range_input_init(&inflater->stored, ctx, stored);
    const struct pc_input input = {.kind = PC_INPUT_CALLBACK,
                                   .name = inflater->stored.input.name,
                                   .read = read_as_gzip,
                                   .user = inflater};
    inflater->source = pc_source_open_unwrapped(ctx, &input, PC_UNVERIFIED_REFUSE);
}

void pc_zip_inflater_deinit(struct pc_zip_inflater *inflater) {
    pc_source_close(inflater->source);
    pc_range_input_deinit(&inflater->stored);
}
