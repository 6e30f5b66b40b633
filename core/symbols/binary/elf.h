// ELF files of any class, machine and byte order.
//
// Opening a file reads only its headers, and a section is read when it is first asked for. Nothing is mapped,
// so a file that shrinks meanwhile cannot raise SIGBUS. Damage never fails the context: what is damaged is
// absent.
#pragma once

#include "core/base/cursor.h"
#include "core/base/strings.h"
#include "core/symbols/binary/byte_range.h"

/* The constants that are in use, since not every system has <elf.h>. */
enum { PC_ET_REL = 1, PC_ET_EXEC = 2, PC_ET_DYN = 3 };
enum { PC_EM_386 = 3, PC_EM_ARM = 40, PC_EM_X86_64 = 62, PC_EM_AARCH64 = 183, PC_EM_RISCV = 243 };
enum { PC_PT_LOAD = 1, PC_PT_NOTE = 4, PC_PT_GNU_EH_FRAME = 0x6474e550, PC_PT_ARM_EXIDX = 0x70000001 };
enum { PC_PF_X = 1 };
enum { PC_SHT_SYMTAB = 2, PC_SHT_RELA = 4, PC_SHT_NOTE = 7, PC_SHT_NOBITS = 8, PC_SHT_DYNSYM = 11 };
enum { PC_SHF_ALLOC = 2, PC_SHF_EXECINSTR = 4, PC_SHF_COMPRESSED = 0x800 };

struct pc_elf_segment {
    uint32_t type, flags;
    uint64_t offset, vaddr, filesz, memsz;
};

struct pc_elf_section {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, address, offset, size; // As stored, so perhaps compressed.
    uint64_t alignment, entsize;
    bool loaded;
    struct pc_bytes content; // Use pc_elf_content().
};

struct pc_elf {
    struct pc_arena *arena;
    struct pc_byte_range range;
    bool is_64, big_endian;
    uint16_t type, machine;
    PC_VEC(struct pc_elf_segment) segments;
    PC_VEC(struct pc_elf_section) sections;
    const char *build_id; // Lower-case hex; "" if it has none.

    /* With many sections, pc_elf_find() caches its results. */
    struct pc_strings asked_names;
    pc_u32_vec answers; // For each of those names, 1 + the index of the section.

    bool has_checksum;
    uint32_t checksum; // The CRC-32 of the file, once a debug link has asked for it.
};

/** NULL if it is no ELF file. It lives in `arena`, as does all that is read from it later; the range's
 *  memory or path is borrowed. From memory: pc_elf_open(arena, pc_byte_range_of(bytes)). */
struct pc_elf *pc_elf_open(struct pc_arena *arena, struct pc_byte_range range);

/** The first section of that name, or NULL; also NULL if `elf` is. ".debug_x" finds ".zdebug_x" too. */
struct pc_elf_section *pc_elf_find(struct pc_elf *elf, const char *name);
/** The section's bytes, decompressed, and read only once. Empty if `section` is NULL, NOBITS, damaged
 *  or too large for the memory budget. */
struct pc_bytes pc_elf_content(struct pc_elf *elf, struct pc_elf_section *section);
/** The same in two steps, for a caller that has a place for the bytes. A size of 0 means as above. */
uint64_t pc_elf_content_size(const struct pc_elf *elf, const struct pc_elf_section *section);
bool pc_elf_read_content(const struct pc_elf *elf, const struct pc_elf_section *section, uint64_t size,
                         uint8_t *out);
/** A string table's bytes up to its last NUL, so that any offset within them is a whole string. */
struct pc_bytes pc_elf_strings(struct pc_elf *elf, uint32_t section_index);
/** Whether the section is there, with bytes in the file. */
bool pc_elf_has(struct pc_elf *elf, const char *name);

/** The first segment of that type, or NULL. */
const struct pc_elf_segment *pc_elf_find_segment(const struct pc_elf *elf, uint32_t type);
/** What is loaded at `vaddr`: `size` bytes, or fewer if the PT_LOAD ends first. For files without
 *  section headers. Every call reads anew into the arena, so keep the result. */
struct pc_bytes pc_elf_load_vaddr(struct pc_elf *elf, uint64_t vaddr, uint64_t size);

/** The address at which the first PT_LOAD begins: 0, unless the file is linked for a fixed address. */
uint64_t pc_elf_base_address(const struct pc_elf *elf);
/** By the PT_LOAD that holds the offset or, in a file without any, by its sections. */
bool pc_elf_offset_to_vaddr(const struct pc_elf *elf, uint64_t offset, uint64_t *vaddr_out);

/** An address or offset, of the file's class. */
static inline uint64_t pc_elf_word(const struct pc_elf *elf, struct pc_cursor *c) {
    return elf->is_64 ? pc_cursor_u64(c) : pc_cursor_u32(c);
}

/** The GNU build id among ELF notes, in hex; "" if there is none. */
const char *pc_elf_notes_build_id(struct pc_arena *arena, struct pc_bytes notes, bool big_endian);
/** What identifies a build in a hex id: recorders cut it at 20 bytes, and fill a shorter one with zeros. */
struct pc_bytes pc_build_id_key(const char *build_id);
