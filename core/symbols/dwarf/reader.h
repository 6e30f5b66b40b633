// What all parts of the DWARF reader share while they read one binary.
//
// DWARF is full of offsets, and a hostile file can point a million entries at one long list or table. So
// whatever goes through bytes that others might go through again counts them here. The allowance is a
// multiple of the sections' size; a binary that overdraws it is given up as a whole, which keeps the time
// linear.
#pragma once

#include "core/symbols/binary/elf.h"

enum pc_dwarf_section {
    PC_DEBUG_INFO,
    PC_DEBUG_LINE,
    PC_DEBUG_ABBREV,
    PC_DEBUG_STR,
    PC_DEBUG_LINE_STR,
    PC_DEBUG_STR_OFFSETS,
    PC_DEBUG_ADDR,
    PC_DEBUG_RANGES,
    PC_DEBUG_RNGLISTS,
    PC_DEBUG_ARANGES,
    PC_DEBUG_CU_INDEX,
    PC_DEBUG_SECTIONS
};

/** Such as ".debug_info". */
const char *pc_dwarf_section_name(enum pc_dwarf_section section);

/** A kernel module's code is given addresses from here on, so that 0 can still mean "dropped". */
enum { PC_DWARF_MODULE_BASE = 0x1000 };

struct pc_dwarf_reader {
    struct pc_context *ctx;
    bool big_endian;
    /** gold gives what is in a dropped section its offset there as its address, which may be that of other
     * code. */
    bool is_from_gold;
    const uint64_t *section_addresses; // Of a relocatable binary.
    uint64_t bias;                     // What DWARF's addresses are above the caller's.
    uint64_t code_start, code_end;     // Around all sections of code.
    uint64_t work_allowed;
    uint64_t work_done;
    uint64_t damage; // The section in the top byte and the offset below, or UINT64_MAX.
};

void pc_dwarf_reader_init(struct pc_dwarf_reader *reader, struct pc_elf *elf,
                          const uint64_t *section_addresses);

/** A linker that drops a function keeps its debug information, and puts 0, 1, -2 or -1 for its address. */
static inline bool pc_dwarf_is_code(const struct pc_dwarf_reader *reader, uint64_t address) {
    return address >= reader->code_start && address < reader->code_end;
}

/** Raises the allowance for a section of that size. */
void pc_dwarf_allow(struct pc_dwarf_reader *reader, uint64_t section_bytes);
/** Counts bytes that were gone through for something at that place, and returns pc_dwarf_may_go_on(). */
bool pc_dwarf_spend(struct pc_dwarf_reader *reader, uint64_t bytes, enum pc_dwarf_section section,
                    uint64_t offset);

static inline bool pc_dwarf_may_go_on(const struct pc_dwarf_reader *reader) {
    return reader->work_done <= reader->work_allowed && pc_ok(reader->ctx);
}

/** Notes damage, and returns false. The lowest place is kept, as that does not depend on the order of
 * lookups. */
bool pc_dwarf_damaged(struct pc_dwarf_reader *reader, enum pc_dwarf_section section, uint64_t offset);
/** Whether there was damage, and where. */
bool pc_dwarf_reader_damage(const struct pc_dwarf_reader *reader, enum pc_dwarf_section *section_out,
                            uint64_t *offset_out);
