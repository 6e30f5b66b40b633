// The ELF files anywhere below a folder, those inside an app's packages included, by build id.
#pragma once

#include "core/symbols/binary/byte_range.h"

struct pc_symdir;

struct pc_symdir_file {
    struct pc_byte_range range;
    const struct pc_symdir_file *next; // With the same build id.
};

/** NULL on failure. Follows links, but enters no folder twice. */
struct pc_symdir *pc_symdir_scan(struct pc_arena *arena, const char *folder);
/** The first file with that build id, or NULL. */
const struct pc_symdir_file *pc_symdir_find(const struct pc_symdir *symdir, const char *build_id);
/** The first file with that base name, or NULL: to tell the user about another build. */
const struct pc_symdir_file *pc_symdir_namesake(const struct pc_symdir *symdir, struct pc_bytes name);
