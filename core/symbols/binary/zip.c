#include "core/symbols/binary/zip.h"

#include "core/base/cursor.h"
#include "core/base/text.h"
#include "core/io/container.h"

struct range_reader {
    struct pc_context *ctx;
    const struct pc_byte_range *range;
};

static bool read_part(void *user, uint64_t offset, void *data, size_t size) {
    const struct range_reader *reader = user;
    return pc_byte_range_read(reader->ctx, reader->range, offset, data, size);
}

static struct pc_zip_file file_of(struct range_reader *reader) {
    return (struct pc_zip_file){.size = reader->range->size, .read = read_part, .user = reader};
}

static bool read_entry(struct pc_zip *zip, struct pc_cursor *directory) {
    struct pc_zip_entry entry;
    struct pc_bytes name;
    if (!pc_zip_next_entry(directory, &entry, &name))
        return false;
    if (entry.size == 0 || entry.refusal)
        return true;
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
            end = pc_saturating_add(pc_saturating_add(row.address, PC_ZIP_LOCAL_HEADER_BYTES), row.size);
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
    struct range_reader reader = {.ctx = arena->ctx, .range = &range};
    const struct pc_zip_file file = file_of(&reader);
    struct pc_zip_directory directory;
    struct pc_zip *zip =
        pc_zip_find_directory(arena->ctx, &file, &directory) ? PC_NEW(arena, struct pc_zip) : NULL;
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
    struct range_reader reader = {.ctx = ctx, .range = &zip->range};
    const struct pc_zip_file file = file_of(&reader);
    uint64_t offset = 0;
    return pc_zip_content_offset(&file, entry, &offset) &&
           pc_byte_range_part(&zip->range, offset, entry->stored_size, out);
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

void pc_zip_inflater_init(struct pc_zip_inflater *inflater, struct pc_context *ctx,
                          const struct pc_byte_range *stored, const struct pc_zip_entry *entry) {
    pc_range_input_init(&inflater->stored, ctx, stored);
    struct pc_source *content = pc_zip_inflate(pc_source_open(ctx, &inflater->stored.input), entry, false);
    inflater->source = pc_source_unwrap(content, PC_UNVERIFIED_REFUSE);
}

void pc_zip_inflater_deinit(struct pc_zip_inflater *inflater) {
    pc_source_close(inflater->source);
    pc_range_input_deinit(&inflater->stored);
}
