#include "core/symbols/dwarf/reader.h"

enum {
    // Real binaries take less than three times their size, even if every address is looked up.
    WORK_A_BYTE = 32,
    WORK_FOR_FREE = 256 << 10,
    FIRST_LIVE_ADDRESS = 2,
    OFFSET_BITS = 56,
};

#define NO_DAMAGE UINT64_MAX
#define OFFSET_MASK ((UINT64_C(1) << OFFSET_BITS) - 1)

const char *pc_dwarf_section_name(enum pc_dwarf_section section) {
    static const char *const names[PC_DEBUG_SECTIONS] = {
        [PC_DEBUG_INFO] = ".debug_info",         [PC_DEBUG_LINE] = ".debug_line",
        [PC_DEBUG_ABBREV] = ".debug_abbrev",     [PC_DEBUG_STR] = ".debug_str",
        [PC_DEBUG_LINE_STR] = ".debug_line_str", [PC_DEBUG_STR_OFFSETS] = ".debug_str_offsets",
        [PC_DEBUG_ADDR] = ".debug_addr",         [PC_DEBUG_RANGES] = ".debug_ranges",
        [PC_DEBUG_RNGLISTS] = ".debug_rnglists", [PC_DEBUG_ARANGES] = ".debug_aranges",
        [PC_DEBUG_CU_INDEX] = ".debug_cu_index",
    };
    return names[section];
}

static void find_code(struct pc_dwarf_reader *reader, const struct pc_elf *elf) {
    reader->code_start = UINT64_MAX;
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct pc_elf_section *section = &elf->sections.at[i];
        if (section->flags & PC_SHF_EXECINSTR && section->size) {
            reader->code_start = PC_MIN(reader->code_start, PC_MAX(section->address, FIRST_LIVE_ADDRESS));
            reader->code_end = PC_MAX(reader->code_end, pc_saturating_add(section->address, section->size));
        }
    }
}

void pc_dwarf_reader_init(struct pc_dwarf_reader *reader, struct pc_elf *elf,
                          const uint64_t *section_addresses) {
    *reader = (struct pc_dwarf_reader){.ctx = elf->arena->ctx,
                                       .big_endian = elf->big_endian,
                                       .is_from_gold = pc_elf_find(elf, ".note.gnu.gold-version") != NULL,
                                       .section_addresses = section_addresses,
                                       .work_allowed = WORK_FOR_FREE,
                                       .damage = NO_DAMAGE};
    if (elf->type == PC_ET_REL) {
        reader->bias = reader->code_start = PC_DWARF_MODULE_BASE;
        reader->code_end = UINT64_MAX;
    } else {
        find_code(reader, elf);
    }
}

void pc_dwarf_allow(struct pc_dwarf_reader *reader, uint64_t section_bytes) {
    if (pc_dwarf_may_go_on(reader)) // A binary that was given up stays so.
        reader->work_allowed += section_bytes * WORK_A_BYTE;
}

bool pc_dwarf_spend(struct pc_dwarf_reader *reader, uint64_t bytes, enum pc_dwarf_section section,
                    uint64_t offset) {
    reader->work_done += bytes;
    return reader->work_done <= reader->work_allowed ? pc_ok(reader->ctx)
                                                     : pc_dwarf_damaged(reader, section, offset);
}

bool pc_dwarf_damaged(struct pc_dwarf_reader *reader, enum pc_dwarf_section section, uint64_t offset) {
    uint64_t place = (uint64_t)section << OFFSET_BITS | PC_MIN(offset, OFFSET_MASK);
    reader->damage = PC_MIN(reader->damage, place);
    atomic_fetch_or(&reader->ctx->went_without, PC_WITHOUT_UNSAFE);
    return false;
}

bool pc_dwarf_reader_damage(const struct pc_dwarf_reader *reader, enum pc_dwarf_section *section_out,
                            uint64_t *offset_out) {
    uint64_t place = reader->damage;
    if (place == NO_DAMAGE)
        return false;
    *section_out = (enum pc_dwarf_section)(place >> OFFSET_BITS);
    *offset_out = place & OFFSET_MASK;
    return true;
}
