// The directory of a zip file: an APK, HAP or JAR.
#pragma once

#include "core/base/strings.h"
#include "core/symbols/binary/byte_range.h"
#include "core/symbols/binary/table.h"

/** Only the entries that are stored as they are, since no other can be mapped. */
struct pc_zip {
    struct pc_byte_range range;
    struct pc_table entries; // The address is the offset of the entry's header. None overlaps another.
    struct pc_arena *arena;
    struct pc_strings names;   // Of the entries, and without their folders.
    struct pc_map first_named; // By name and whether it is whole: 1 + the index.
};

/** NULL if it is no zip file. Borrows the range's memory or path. */
struct pc_zip *pc_zip_open(struct pc_arena *arena, struct pc_byte_range range);
/** Where an entry's bytes are. */
bool pc_zip_content(struct pc_context *ctx, const struct pc_zip *zip, const struct pc_table_row *entry,
                    struct pc_byte_range *out);
/** The entry whose bytes hold `offset`, or NULL. */
const struct pc_table_row *pc_zip_entry_at(struct pc_context *ctx, const struct pc_zip *zip, uint64_t offset,
                                           struct pc_byte_range *content_out);

/** The first entry of that name, or with that name in any folder; or NULL. */
const struct pc_table_row *pc_zip_first_named(const struct pc_zip *zip, struct pc_bytes name,
                                              bool whole_name);
/** The next whose name differs at most in its folder, or NULL. */
const struct pc_table_row *pc_zip_next_namesake(const struct pc_zip *zip, const struct pc_table_row *entry);

/** Whether a name ends as those of an app's packages do. */
bool pc_zip_is_package_name(struct pc_bytes path);
