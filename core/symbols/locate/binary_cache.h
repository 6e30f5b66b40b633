// What a converter has loaded, so that a binary that many inputs map is read once. After a failure
// something in it may be half loaded, so it must not serve another job.
#pragma once

#include "core/symbols/binary/binary.h"
#include "core/symbols/binary/zip.h"
#include "core/symbols/locate/symdir.h"

/** These two copy the range's path or memory, and give NULL for another kind of file. */
struct pc_elf *pc_binary_cache_elf(struct pc_binary_cache *binaries, const struct pc_byte_range *range);
struct pc_zip *pc_binary_cache_zip(struct pc_binary_cache *binaries, const struct pc_byte_range *range);
/** The one binary that is made of these files, which are from pc_binary_cache_elf. */
struct pc_binary *pc_binary_cache_combine(struct pc_binary_cache *binaries, struct pc_elf *elf,
                                          struct pc_elf *debug, struct pc_elf *shared);
/** The index of a folder, made on first use; NULL on failure. */
const struct pc_symdir *pc_binary_cache_symdir(struct pc_binary_cache *binaries, const char *folder);
