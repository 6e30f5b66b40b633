// The slots of a procedure linkage table, which no symbol table names.
#pragma once

#include "core/symbols/binary/elf_symbols.h"

/** Fills a table of its own with the slots. A row's name is that of the function that the slot leads to. */
void pc_plt_read(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf);
