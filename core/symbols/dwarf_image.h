// What libdw is given in place of a file: an ELF image in memory, with only the sections that lines and
// inlined calls need, already decompressed. So those count against the budget, may come from an APK or from
// zstd, and cannot shrink under libdw; and no path in a binary makes libdw open anything.
#pragma once

#include "core/symbols/elf.h"

/** Returns a block of `arena`, or NULL if there is no such section or they are too large. */
uint8_t *pc_dwarf_image(struct pc_arena *arena, struct pc_elf *elf, size_t *size_out);
