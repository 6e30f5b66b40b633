// Finds the table of functions in a Go binary, without symbols.
//
// The table need not have a section of its own: a C linker merges it with others. And since Go 1.26 its
// header no longer says where the code begins. Both are in the runtime's `moduledata` (runtime/symtab.go),
// which is found by its shape: a pointer to the table's header, and then slices of the table's parts, which
// the header has to confirm. In a position-independent binary those pointers may be filled in only by dynamic
// relocations.
#pragma once

#include "core/symbols/binary/elf.h"

/** The layouts of the table, by the first release that wrote each. */
enum pc_go_version { PC_GO_1_16, PC_GO_1_18, PC_GO_1_20 };

struct pc_go_module {
    enum pc_go_version version;
    uint8_t instruction_bytes; // What a step in a table of values is multiplied by.
    uint64_t function_count;
    uint64_t text;           // What the functions' addresses count from. 0 before Go 1.18.
    uint64_t min_pc, max_pc; // Around all functions.
    uint64_t func_data;      // What the addresses of inline trees count from. 0 before Go 1.18.
    /* The parts, under the runtime's names. Those of strings end in a NUL. */
    struct pc_bytes funcnametab, cutab, filetab, pctab, pclntable;
};

/** Loads the table into `arena`. False if there is none that is sound and of a known version. */
bool pc_go_find_module(struct pc_arena *arena, struct pc_elf *elf, struct pc_go_module *out);

/** The section whose bytes in the file hold an address, or NULL. */
struct pc_elf_section *pc_go_section_at(struct pc_elf *elf, uint64_t vaddr);
