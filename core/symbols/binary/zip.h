// Zip files: an app's package (APK, AAB, AAR, HAP, JAR), or an archive of symbols.
//
// Android and OpenHarmony map a library straight out of its package, so a recording may name it by the
// package's path and an offset. Such entries are stored as they are, and are read in place. Deflated entries
// cannot have been mapped, so the lookups by name and offset pass over them; a --symdir inflates them.
#pragma once

#include "core/base/strings.h"
#include "core/io/zip.h"
#include "core/symbols/binary/byte_range.h"
#include "core/symbols/binary/table.h"

struct pc_zip {
    struct pc_arena *arena;
    struct pc_byte_range range;
    PC_VEC(struct pc_zip_entry) entries; // Use pc_zip_entry().
    struct pc_table by_offset;           // A row's value is the index of its entry. None overlaps another.
    struct pc_strings names;             // Of the entries, with and without their folders.
    struct pc_map first_named;           // By name and whether it has its folder: 1 + the index.
};

/** NULL if it is no zip file. Borrows the range's memory or path. */
struct pc_zip *pc_zip_open(struct pc_arena *arena, struct pc_byte_range range);

/** The entries that are not empty and that can be read, in the order of the file. */
static inline size_t pc_zip_count(const struct pc_zip *zip) {
    return zip->by_offset.rows.count;
}
static inline const struct pc_zip_entry *pc_zip_entry(const struct pc_zip *zip, size_t index) {
    return &zip->entries.at[zip->by_offset.rows.at[index].value];
}

/** Where an entry's bytes are, which may be deflated. */
bool pc_zip_stored_bytes(struct pc_context *ctx, const struct pc_zip *zip, const struct pc_zip_entry *entry,
                         struct pc_byte_range *out);
/** The entry whose bytes hold `offset`, or NULL. */
const struct pc_zip_entry *pc_zip_entry_at(struct pc_context *ctx, const struct pc_zip *zip, uint64_t offset,
                                           struct pc_byte_range *content_out);
/** The first entry of that name, or with that name in any folder; or NULL. */
const struct pc_zip_entry *pc_zip_first_named(const struct pc_zip *zip, struct pc_bytes name,
                                              bool whole_name);
/** The next whose name differs at most in its folder, or NULL. */
const struct pc_zip_entry *pc_zip_next_namesake(const struct pc_zip *zip, const struct pc_zip_entry *entry);

/** Whether a name ends as those of the packages that a device maps code from. */
bool pc_zip_is_package_name(struct pc_bytes path);

/** The content of a deflated entry, as a source. It must not move. */
struct pc_zip_inflater {
    struct pc_source *source; // NULL if the context failed.
    struct pc_range_input stored;
};

/** `stored` is from pc_zip_stored_bytes(). */
void pc_zip_inflater_init(struct pc_zip_inflater *inflater, struct pc_context *ctx,
                          const struct pc_byte_range *stored, const struct pc_zip_entry *entry);
void pc_zip_inflater_deinit(struct pc_zip_inflater *inflater);
