// Source lines and inlined calls from DWARF 2 to 5.
//
// Debug information is often ten times as large as the code, and a profile touches little of it. So opening a
// binary reads only the first entry of each compilation unit, which says what addresses the unit covers. The
// first address in a unit has its line table decoded and its functions listed; the first address in a
// function has its inlined calls decoded. Types and variables are stepped over.
//
// The files of this folder, each of which uses only those above it:
//
//     source_frame, range_map    the result, and a map of ranges; the readers for Go and Breakpad use them
//     too reader      what all parts share: where code can be, the allowance of work, the first damage
//     relocate    the relocations of a kernel module's debug sections
//     sections    the debug sections of one ELF file
//     form        how a value is encoded
//     abbrev      abbreviations, turned into plans for reading entries
//     entry       one debugging information entry (DIE)
//     unit        units, and the strings and addresses that their entries refer to
//     ranges      the code that an entry covers
//     line_header, lines    line tables
//     functions   a unit's functions, and the calls that were inlined into each
//     names       a function's name, which is often in another entry, unit or file
//     split       .dwo and .dwp files
//     supplement  the link to the file into which dwz moved what binaries share
//     dwarf       the index of units, and lookups
//
// A pc_dwarf is for one thread at a time. Damage never fails the context: what is damaged is absent.
#pragma once

#include "core/symbols/dwarf/source_frame.h"
#include "core/symbols/dwarf/split.h"

struct pc_dwarf;

/** What the reader works from. All of it is borrowed, and only `elf` has to be set. */
struct pc_dwarf_files {
    struct pc_elf *elf;
    struct pc_elf *supplement; // The file that `elf` links to; see supplement.h.
    /** For a relocatable file: the address of each section, or UINT64_MAX for one that is not loaded. */
    const uint64_t *section_addresses;
    struct pc_dwarf_finder finder; // Without one, split DWARF gives lines alone.
};

/** What opening the file loads, judged by its section headers. Units take more as they are used. */
uint64_t pc_dwarf_memory_needed(struct pc_elf *elf);

/** NULL if there is no debug information. */
struct pc_dwarf *pc_dwarf_create(const struct pc_dwarf_files *files);
void pc_dwarf_destroy(struct pc_dwarf *dwarf);

/** Whether a lookup may call the finder. */
bool pc_dwarf_has_split_units(const struct pc_dwarf *dwarf);
/** Gives the frames at an address, and returns how many. */
size_t pc_dwarf_frames(struct pc_dwarf *dwarf, uint64_t vaddr,
                       struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]);

/** Whether the lookups so far have met damage. If so, gives the name of a section and an offset in it. */
bool pc_dwarf_damage(const struct pc_dwarf *dwarf, const char **section_out, uint64_t *offset_out);
/** The bytes that were gone through so far. Tests count them to show that the reader is lazy and linear. */
uint64_t pc_dwarf_work_done(const struct pc_dwarf *dwarf);
