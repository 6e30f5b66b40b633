// What a converter has loaded, so that a binary that many inputs map is read once. After a failure
// something in it may be half loaded, so it must not serve another job.
#pragma once

#include "core/symbols/binary.h"
#include "core/symbols/symdir.h"
#include "core/symbols/zip.h"

/** These two copy the extent's path or memory, and give NULL for another kind of file. */
struct pc_elf *pc_binaries_elf(struct pc_binaries *binaries, const struct pc_extent *extent);
struct pc_zip *pc_binaries_zip(struct pc_binaries *binaries, const struct pc_extent *extent);
/** The one binary that is made of these files, which are from pc_binaries_elf. */
struct pc_binary *pc_binaries_combine(struct pc_binaries *binaries, struct pc_elf *elf, struct pc_elf *debug,
                                      struct pc_elf *shared);
/** The index of a folder, made on first use; NULL on failure. */
const struct pc_symdir *pc_binaries_symdir(struct pc_binaries *binaries, const char *folder);
