// Source lines and inlined calls, through libdw. Only the units that addresses fall in are read.
#pragma once

#include "core/symbols/binary/elf.h"

// These stand beside the reader in dwarf.h until that has replaced them.
#define pc_dwarf_create pc_libdw_create
#define pc_dwarf_destroy pc_libdw_destroy
#define pc_dwarf_frames pc_libdw_frames

/** A function, and where in it an address is. The strings last as long as the pc_dwarf. */
struct pc_source_frame {
    const char *function; // Perhaps mangled; NULL if unknown.
    const char *file;     // NULL if unknown.
    const char *folder;   // What `file` is relative to, or NULL.
    uint32_t line, start_line;
};

enum { PC_DWARF_MAX_FRAMES = 128 };

struct pc_dwarf;

/** `shared` is NULL, or the file of what dwz moved out of `elf`. Returns NULL if there is no usable debug
 *  information, and always in a build without libdw. */
struct pc_dwarf *pc_dwarf_create(struct pc_elf *elf, struct pc_elf *shared);
void pc_dwarf_destroy(struct pc_dwarf *dwarf);

/** Gives the frames at an address, the innermost first and the real function last, and returns how many. */
size_t pc_dwarf_frames(struct pc_dwarf *dwarf, uint64_t vaddr,
                       struct pc_source_frame out[static PC_DWARF_MAX_FRAMES]);
