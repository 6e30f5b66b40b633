// What libdw is given in place of a file: an ELF image in memory, with only the sections that lines and
// inlined calls need, already decompressed. So those count against the budget, may come from an APK or from
// zstd, and cannot shrink under libdw; and no path in a binary makes libdw open anything.
#pragma once

#include "core/symbols/binary/elf.h"

enum pc_dwarf_section {
    PC_DEBUG_INFO,
    PC_DEBUG_ABBREV,
    PC_DEBUG_LINE,
    PC_DEBUG_LINE_STR,
    PC_DEBUG_STR,
    PC_DEBUG_STR_OFFSETS,
    PC_DEBUG_ADDR,
    PC_DEBUG_RANGES,
    PC_DEBUG_RNGLISTS,
    PC_DEBUG_SECTIONS
};

struct pc_dwarf_image {
    uint8_t *data; // A block of the arena; NULL if there is no such section or they are too large.
    size_t size;
    bool big_endian;
    struct pc_bytes sections[PC_DEBUG_SECTIONS]; // Within `data`.
};

struct pc_dwarf_image pc_dwarf_image(struct pc_arena *arena, struct pc_elf *elf);
