#include "core/symbols/dwarf/libdw_image.h"

static const char *const wanted[PC_DEBUG_SECTIONS] = {
    [PC_DEBUG_INFO] = ".debug_info",        [PC_DEBUG_ABBREV] = ".debug_abbrev",
    [PC_DEBUG_LINE] = ".debug_line",        [PC_DEBUG_LINE_STR] = ".debug_line_str",
    [PC_DEBUG_STR] = ".debug_str",          [PC_DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [PC_DEBUG_ADDR] = ".debug_addr",        [PC_DEBUG_RANGES] = ".debug_ranges",
    [PC_DEBUG_RNGLISTS] = ".debug_rnglists"};

/* The image is: the header, the section table, the sections' names, and their contents. */
enum {
    FIRST_WANTED = 2, // After the null section and the names.
    SECTIONS = FIRST_WANTED + PC_COUNT(wanted),
    TABLE_AT = 64,
    NAMES_AT = TABLE_AT + SECTIONS * 64,
    NAME_BYTES = 24,
    CONTENTS_AT = NAMES_AT + SECTIONS * NAME_BYTES,
    GAP_BYTES = 16, // Zeros after each section, which end a string that its section does not end.
    SHT_PROGBITS = 1,
    SHT_STRTAB = 3,
};

struct image {
    const struct pc_elf *elf; // Of whose class and byte order the image is.
    uint8_t *data;
};

static size_t entry_bytes(const struct image *image) {
    return image->elf->is_64 ? 64 : 40;
}

static void store_word(const struct image *image, uint8_t *at, uint64_t value) {
    if (image->elf->is_64)
        pc_store64(at, value, image->elf->big_endian);
    else
        pc_store32(at, (uint32_t)value, image->elf->big_endian);
}

static void write_header(const struct image *image) {
    bool big_endian = image->elf->big_endian;
    size_t word = image->elf->is_64 ? 8 : 4;
    const uint8_t ident[] = {0x7f, 'E', 'L', 'F', image->elf->is_64 ? 2 : 1, big_endian ? 2 : 1, 1};
    memcpy(image->data, ident, sizeof ident);
    pc_store16(image->data + 16, PC_ET_DYN, big_endian);
    pc_store16(image->data + 18, image->elf->machine, big_endian);
    pc_store32(image->data + 20, 1, big_endian);              // e_version
    store_word(image, image->data + 24 + 2 * word, TABLE_AT); // e_shoff
    uint8_t *e_shentsize = image->data + 34 + 3 * word;
    pc_store16(e_shentsize, (uint16_t)entry_bytes(image), big_endian);
    pc_store16(e_shentsize + 2, SECTIONS, big_endian);
    pc_store16(e_shentsize + 4, 1, big_endian); // e_shstrndx
}

static void write_section(const struct image *image, size_t index, const char *name, uint64_t offset,
                          uint64_t size) {
    size_t word = image->elf->is_64 ? 8 : 4;
    uint8_t *entry = image->data + TABLE_AT + index * entry_bytes(image);
    memcpy(image->data + NAMES_AT + index * NAME_BYTES, name, strlen(name) + 1);
    pc_store32(entry, (uint32_t)(index * NAME_BYTES), image->elf->big_endian);
    pc_store32(entry + 4, index < FIRST_WANTED ? SHT_STRTAB : SHT_PROGBITS, image->elf->big_endian);
    store_word(image, entry + 8 + 2 * word, offset);
    store_word(image, entry + 8 + 3 * word, size);
}

static uint64_t padded(uint64_t size) {
    return pc_saturating_add(size, GAP_BYTES + (0 - size) % 8);
}

struct pc_dwarf_image pc_dwarf_image(struct pc_arena *arena, struct pc_elf *elf) {
    uint64_t sizes[PC_COUNT(wanted)];
    uint64_t total = CONTENTS_AT;
    for (size_t i = 0; i < PC_COUNT(wanted); i++) {
        sizes[i] = pc_elf_content_size(elf, pc_elf_find(elf, wanted[i]));
        total = pc_saturating_add(total, sizes[i] ? padded(sizes[i]) : 0);
    }
    const struct image image = {elf, total > CONTENTS_AT ? pc_symbols_allocate(arena, total, 1) : NULL};
    struct pc_dwarf_image out = {.data = image.data, .big_endian = elf->big_endian};
    if (!image.data)
        return out;
    memset(image.data, 0, CONTENTS_AT);
    write_header(&image);
    write_section(&image, 1, ".shstrtab", NAMES_AT, CONTENTS_AT - NAMES_AT);
    out.size = CONTENTS_AT;
    for (size_t i = 0; i < PC_COUNT(wanted); i++) {
        uint8_t *content = image.data + out.size;
        if (!sizes[i] || !pc_elf_read_content(elf, pc_elf_find(elf, wanted[i]), sizes[i], content))
            continue;
        memset(content + sizes[i], 0, (size_t)(padded(sizes[i]) - sizes[i]));
        write_section(&image, FIRST_WANTED + i, wanted[i], out.size, sizes[i]);
        out.sections[i] = pc_bytes_of(content, (size_t)sizes[i]);
        out.size += (size_t)padded(sizes[i]);
    }
    return out;
}
