// The symbol tables of an ELF file, and which of their symbols can name an address.
//
// A table also holds data, undefined symbols, labels and several aliases for one address. Those that can name
// code are ranked, so that of `read`, `__read` and `__libc_read` the one that a programmer wrote is shown.
#pragma once

#include "core/symbols/binary/elf.h"
#include "core/symbols/binary/table.h"

struct pc_elf_symbol {
    const char *name;
    uint64_t value, size;
    uint8_t type, binding;
    uint16_t section;
};

struct pc_elf_symtab {
    const struct pc_elf *elf;
    struct pc_bytes entries, names;
    size_t count;
};

/** The first table of that section type; an empty one if there is none, or `elf` is NULL. */
struct pc_elf_symtab pc_elf_symtab(struct pc_elf *elf, uint32_t type);
/** One without a name if `index` is out of range. */
struct pc_elf_symbol pc_elf_symbol_at(const struct pc_elf_symtab *symtab, uint64_t index);
/** Searches all of .symtab. */
bool pc_elf_symbol_address(struct pc_elf *elf, const char *name, uint64_t *address_out);

/** For each section of a kernel module, its offset from where the kernel loads the module, or UINT64_MAX if
 *  that is unknown. NULL on failure. */
uint64_t *pc_elf_module_layout(struct pc_arena *arena, const struct pc_elf *elf);

/** Adds the symbols that can name an address, ranked. Those of a relocatable file, which is a kernel
 *  module, get their offset from where the kernel loads it. */
void pc_elf_add_symbols(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf, uint32_t type);
/** Makes a table of what was added ready for lookups. */
void pc_elf_finish_symbols(struct pc_context *ctx, struct pc_table *table);
