// Names for the slots of a procedure linkage table (PLT), such as `memcpy@plt`.
//
// A call into another library goes through such a slot, and no symbol table names it. But each slot jumps
// through an entry of the global offset table (GOT), and the relocation of that entry names the function.
#pragma once

#include "core/symbols/binary/elf_symbols.h"

/** Fills a table of its own with the slots. A row's name is that of the function that the slot leads to. */
void pc_plt_read(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf);
