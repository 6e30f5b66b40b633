// Applies the relocations of a relocatable file's debug sections. A kernel module is such a file: no linker
// has filled in its addresses, nor the offsets from one debug section into another.
//
// Code gets the address of its section that the caller gave, plus PC_DWARF_MODULE_BASE. Code that has
// no address, like that of the module's initialisation, is marked as a linker marks what it drops.
#pragma once

#include "core/symbols/dwarf/reader.h"

/** Changes `content`, which is that of `section`. Returns false if the relocations are damaged, too large or
 *  of an unknown machine. */
bool pc_dwarf_relocate(struct pc_elf *elf, const uint64_t *section_addresses,
                       const struct pc_elf_section *section, uint8_t *content, size_t size);
