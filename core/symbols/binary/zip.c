#include "core/symbols/binary/zip.h"

#include "core/base/cursor.h"
#include "core/base/text.h"

enum {
    END_BYTES = 22,
    MAX_COMMENT_BYTES = 0xffff,
    LOCATOR_BYTES = 20,
    END64_BYTES = 56,
    LOCAL_HEADER_BYTES = 30,
    METHOD_STORED = 0,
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

static bool read_entry(struct pc_arena *arena, struct pc_zip *zip, struct pc_cursor *c) {
    struct pc_bytes fixed = pc_cursor_bytes(c, 46);
    if (!pc_bytes_starts(fixed, "PK\1\2"))
        return false;
    struct pc_bytes name = pc_cursor_bytes(c, pc_load_le16(fixed.data + 28));
    struct pc_cursor wide = wide_values(pc_cursor_sub(c, pc_load_le16(fixed.data + 30)));
    pc_cursor_bytes(c, pc_load_le16(fixed.data + 32)); // The comment.
    struct pc_table_row entry = {.size = widen(pc_load_le32(fixed.data + 24), &wide)};
    widen(pc_load_le32(fixed.data + 20), &wide); // The compressed size.
    entry.address = widen(pc_load_le32(fixed.data + 42), &wide);
    if (c->failed || wide.failed || pc_load_le16(fixed.data + 10) != METHOD_STORED || entry.size == 0)
        return !c->failed;
    entry.name = pc_arena_text(arena, name.data, name.size);
    return pc_table_add(arena, &zip->entries, entry);
}

/** Entries that share their bytes would each be loaded. */
static void drop_overlaps(struct pc_table *entries) {
    size_t kept = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < entries->rows.count; i++) {
        const struct pc_table_row entry = entries->rows.at[i];
        if (entry.address >= end) {
            entries->rows.at[kept++] = entry;
            end = pc_saturating_add(entry.address, entry.size);
        }
    }
    entries->rows.count = kept;
}

/** An entry's value becomes 1 + the index of its next namesake. */
static void index_names(struct pc_zip *zip) {
    for (uint32_t number = (uint32_t)zip->entries.rows.count; number && pc_ok(zip->arena->ctx); number--) {
        struct pc_table_row *entry = &zip->entries.rows.at[number - 1];
        struct pc_bytes name = pc_bytes_str(entry->name);
        uint32_t base = pc_strings_intern(zip->arena, &zip->names, pc_text_basename(name));
        entry->value = pc_map_get(&zip->first_named, base, false);
        pc_map_put(zip->arena, &zip->first_named, base, false, number);
        pc_map_put(zip->arena, &zip->first_named, pc_strings_intern(zip->arena, &zip->names, name), true,
                   number);
    }
}

static const struct pc_table_row *entry_numbered(const struct pc_zip *zip, uint32_t number) {
    return number ? &zip->entries.rows.at[number - 1] : NULL;
}

const struct pc_table_row *pc_zip_first_named(const struct pc_zip *zip, struct pc_bytes name,
                                              bool whole_name) {
    uint32_t id = pc_strings_find(zip->arena, &zip->names, name);
    return id ? entry_numbered(zip, pc_map_get(&zip->first_named, id, whole_name)) : NULL;
}

const struct pc_table_row *pc_zip_next_namesake(const struct pc_zip *zip, const struct pc_table_row *entry) {
    return entry_numbered(zip, entry->value);
}

struct pc_zip *pc_zip_open(struct pc_arena *arena, struct pc_byte_range range) {
    struct pc_arena scratch = {.ctx = arena->ctx};
    struct directory directory;
    struct pc_zip *zip = find_directory(&scratch, &range, &directory) ? PC_NEW(arena, struct pc_zip) : NULL;
    if (zip) {
        zip->range = range;
        zip->arena = arena;
        struct pc_cursor c =
            pc_cursor_over(pc_byte_range_load(&scratch, &range, directory.offset, directory.size), false);
        while (read_entry(arena, zip, &c)) {
        }
        pc_table_finish(arena->ctx, &zip->entries, PC_ALIASES_FIRST);
        drop_overlaps(&zip->entries);
        index_names(zip);
    }
    pc_arena_release(&scratch);
    return zip;
}

bool pc_zip_content(struct pc_context *ctx, const struct pc_zip *zip, const struct pc_table_row *entry,
                    struct pc_byte_range *out) {
    // The local header has an extra field of its own, which is how zipalign aligns.
    uint8_t header[LOCAL_HEADER_BYTES];
    if (!pc_byte_range_read(ctx, &zip->range, entry->address, header, sizeof header) ||
        memcmp(header, "PK\3\4", 4) != 0)
        return false;
    uint64_t offset = entry->address + sizeof header + pc_load_le16(header + 26) + pc_load_le16(header + 28);
    return pc_byte_range_part(&zip->range, offset, entry->size, out);
}

const struct pc_table_row *pc_zip_entry_at(struct pc_context *ctx, const struct pc_zip *zip, uint64_t offset,
                                           struct pc_byte_range *content_out) {
    const struct pc_table_row *entry = pc_table_floor(&zip->entries, offset);
    if (!entry || !pc_zip_content(ctx, zip, entry, content_out))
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
