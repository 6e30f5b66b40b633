#include "core/symbols/dwarf/sections.h"

#include "core/symbols/dwarf/relocate.h"

enum { SHF_GROUP = 0x200 };

static bool is_called(const char *name, enum pc_dwarf_section which, bool is_split) {
    const char *wanted = pc_dwarf_section_name(which) + 1;
    size_t prefix = strncmp(name, ".z", 2) == 0 ? 2 : name[0] == '.';
    return prefix && strncmp(name + prefix, wanted, strlen(wanted)) == 0 &&
           strcmp(name + prefix + strlen(wanted), is_split && which != PC_DEBUG_CU_INDEX ? ".dwo" : "") == 0;
}

/** Before linking, -fdebug-types-section gives each type a .debug_info of its own. Those are in groups or, in
 * a .dwo file, come before the one with the code. */
static const struct pc_elf_section *find(const struct pc_elf *elf, enum pc_dwarf_section which,
                                         bool is_split) {
    for (size_t i = elf->sections.count; i--;) {
        const struct pc_elf_section *section = &elf->sections.at[i];
        if (section->type != PC_SHT_NOBITS && section->size && !(section->flags & SHF_GROUP) &&
            is_called(section->name, which, is_split))
            return section;
    }
    return NULL;
}

static bool is_packed(const struct pc_elf_section *section) {
    return section->flags & PC_SHF_COMPRESSED || section->name[1] == 'z';
}

static bool is_read_by_unit(enum pc_dwarf_section which) {
    return which == PC_DEBUG_INFO || which == PC_DEBUG_LINE;
}

/** The ELF reader fails in the same way for damage and for a limit, but notes the limit. */
static bool could_not_load(struct pc_dwarf_reader *reader, enum pc_dwarf_section which) {
    return !(reader->ctx->went_without & PC_WITHOUT_TOO_LARGE) && pc_dwarf_damaged(reader, which, 0);
}

static bool load(struct pc_dwarf_reader *reader, struct pc_arena *arena, struct pc_elf *elf,
                 enum pc_dwarf_section which, enum pc_dwarf_role role, struct pc_byte_range *out) {
    *out = pc_byte_range_of(pc_bytes_str(""));
    const struct pc_elf_section *section = find(elf, which, role == PC_DWARF_SPLIT);
    if (!section)
        return true;
    bool relocates = role == PC_DWARF_BINARY && elf->type == PC_ET_REL;
    if (!relocates && !is_packed(section) && (is_read_by_unit(which) || !elf->range.path))
        return pc_byte_range_part(&elf->range, section->offset, section->size, out) ||
               pc_dwarf_damaged(reader, which, 0);

    uint64_t size = pc_elf_content_size(elf, section);
    if (size == 0)
        return could_not_load(reader, which);
    uint8_t *content = pc_symbols_allocate(arena, size, 1);
    if (!content)
        return false;
    *out = pc_byte_range_of(pc_bytes_of(content, (size_t)size));
    return (pc_elf_read_content(elf, section, size, content) &&
            (!relocates ||
             pc_dwarf_relocate(elf, reader->section_addresses, section, content, (size_t)size))) ||
           could_not_load(reader, which);
}

static void cut_after_last_string(struct pc_bytes *strings) {
    while (strings->size && strings->data[strings->size - 1])
        strings->size--;
}

bool pc_dwarf_sections_init(struct pc_dwarf_sections *sections, struct pc_dwarf_reader *reader,
                            struct pc_arena *arena, struct pc_elf *elf, enum pc_dwarf_role role) {
    *sections = (struct pc_dwarf_sections){0};
    if (elf->big_endian != reader->big_endian)
        return false;
    for (enum pc_dwarf_section which = 0; which < PC_DEBUG_SECTIONS; which++) {
        struct pc_byte_range range;
        if (!load(reader, arena, elf, which, role, &range))
            return false;
        pc_dwarf_allow(reader, range.size);
        if (is_read_by_unit(which))
            *(which == PC_DEBUG_INFO ? &sections->info : &sections->line) = range;
        else
            sections->bytes[which] = pc_byte_range_load(arena, &range, 0, range.size);
    }
    cut_after_last_string(&sections->bytes[PC_DEBUG_STR]);
    cut_after_last_string(&sections->bytes[PC_DEBUG_LINE_STR]);
    return true;
}

uint64_t pc_dwarf_sections_memory(const struct pc_elf *elf) {
    uint64_t bytes = 0;
    for (enum pc_dwarf_section which = 0; which < PC_DEBUG_SECTIONS; which++) {
        const struct pc_elf_section *section = find(elf, which, false);
        if (section && (!is_read_by_unit(which) || is_packed(section) || elf->type == PC_ET_REL))
            bytes = pc_saturating_add(bytes, pc_elf_content_size(elf, section));
    }
    return bytes;
}

struct pc_bytes pc_dwarf_section_part(struct pc_dwarf_reader *reader, struct pc_arena *arena,
                                      const struct pc_dwarf_sections *sections, enum pc_dwarf_section which,
                                      uint64_t offset, uint64_t size) {
    const struct pc_byte_range *section = which == PC_DEBUG_INFO ? &sections->info : &sections->line;
    struct pc_byte_range part;
    bool is_inside = size && pc_byte_range_part(section, offset, size, &part);
    if (is_inside && part.path && !pc_symbols_can_afford(reader->ctx, size))
        return pc_bytes_str("");
    struct pc_bytes bytes = is_inside ? pc_byte_range_load(arena, &part, 0, size) : pc_bytes_str("");
    if (bytes.size == 0)
        pc_dwarf_damaged(reader, which, offset);
    return bytes;
}
