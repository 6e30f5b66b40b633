// The debug sections of one ELF file.
//
// .debug_info and .debug_line are the large ones, and are made of units that stand alone. They stay in the
// file, and each unit is read when it is needed. The other sections are reached by offsets from everywhere,
// so they are loaded whole. So is any section that has to be decompressed or relocated.
#pragma once

#include "core/symbols/dwarf/reader.h"

enum pc_dwarf_role {
    PC_DWARF_BINARY,     // Or its debug file.
    PC_DWARF_SUPPLEMENT, // What dwz moved out of it.
    PC_DWARF_SPLIT,      // A .dwo or .dwp file, whose sections have names that end in ".dwo".
};

struct pc_dwarf_sections {
    struct pc_byte_range info, line;
    /** The others. String sections end in a NUL, so any offset within them gives a whole string. */
    struct pc_bytes bytes[PC_DEBUG_SECTIONS];
};

/** Loads into `arena`. Returns false if a section is damaged or too large; one that is absent is empty. */
bool pc_dwarf_sections_init(struct pc_dwarf_sections *sections, struct pc_dwarf_reader *reader,
                            struct pc_arena *arena, struct pc_elf *elf, enum pc_dwarf_role role);
/** What that would load of a binary. */
uint64_t pc_dwarf_sections_memory(const struct pc_elf *elf);

/** Exactly `size` bytes of `info` or `line`, as a view or a copy in `arena`. Empty if they are too many for
 * the budget, and if they cannot be read, which is noted as damage. */
struct pc_bytes pc_dwarf_section_part(struct pc_dwarf_reader *reader, struct pc_arena *arena,
                                      const struct pc_dwarf_sections *sections, enum pc_dwarf_section which,
                                      uint64_t offset, uint64_t size);
