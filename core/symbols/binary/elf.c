#include "core/symbols/binary/elf.h"

#include "core/io/gzip.h"
#include "core/symbols/binary/unpack.h"

enum {
    HEADER_BYTES = 64,
    SECTION_INDEX_ESCAPE = 0xffff,
    NOTE_GNU_BUILD_ID = 3,
    MAX_NOTES = 32,
    MAX_NOTE_BYTES = 64 << 10,
    MAX_BUILD_ID_BYTES = 64,
    BUILD_ID_KEY_DIGITS = 40,
    MAX_SEGMENTS = 256, // They are searched one by one.
    MAX_PACKING_RATIO = 1100,
    USUAL_SECTIONS = 64, // With more, the result of each search by name is cached.
};

/** Where the header says that a table is. */
struct table {
    uint64_t offset, count;
    uint16_t entry_bytes;
};

static struct pc_cursor load_table(const struct pc_elf *elf, struct pc_arena *scratch, struct table table,
                                   size_t least_entry_bytes) {
    bool sound = table.offset && table.entry_bytes >= least_entry_bytes && table.count <= UINT32_MAX;
    uint64_t size = sound ? table.count * table.entry_bytes : 0;
    return pc_cursor_over(pc_byte_range_load(scratch, &elf->range, table.offset, size), elf->big_endian);
}

static void read_segments(struct pc_elf *elf, struct pc_arena *scratch, struct table table) {
    table.count = PC_MIN(table.count, MAX_SEGMENTS);
    struct pc_cursor all = load_table(elf, scratch, table, elf->is_64 ? 56 : 32);
    while (all.left) {
        struct pc_cursor c = pc_cursor_sub(&all, table.entry_bytes);
        struct pc_elf_segment segment = {.type = pc_cursor_u32(&c)};
        if (elf->is_64)
            segment.flags = pc_cursor_u32(&c);
        segment.offset = pc_elf_word(elf, &c);
        segment.vaddr = pc_elf_word(elf, &c);
        pc_elf_word(elf, &c); // p_paddr
        segment.filesz = pc_elf_word(elf, &c);
        segment.memsz = pc_elf_word(elf, &c);
        if (!elf->is_64)
            segment.flags = pc_cursor_u32(&c);
        if (!PC_VEC_PUSH(elf->arena, &elf->segments, segment))
            return;
    }
}

static struct pc_elf_section read_section(const struct pc_elf *elf, struct pc_cursor c) {
    struct pc_elf_section section = {.name = ""};
    pc_cursor_u32(&c); // sh_name
    section.type = pc_cursor_u32(&c);
    section.flags = pc_elf_word(elf, &c);
    section.address = pc_elf_word(elf, &c);
    section.offset = pc_elf_word(elf, &c);
    section.size = pc_elf_word(elf, &c);
    section.link = pc_cursor_u32(&c);
    section.info = pc_cursor_u32(&c);
    section.alignment = pc_elf_word(elf, &c);
    section.entsize = pc_elf_word(elf, &c);
    return section;
}

static void read_sections(struct pc_elf *elf, struct pc_arena *scratch, struct table table,
                          uint32_t names_at) {
    size_t least_entry_bytes = elf->is_64 ? 64 : 40;
    if (table.count == 0 || names_at == SECTION_INDEX_ESCAPE) { // What does not fit is in section 0.
        struct table first = {.offset = table.offset, .count = 1, .entry_bytes = table.entry_bytes};
        struct pc_elf_section zero = read_section(elf, load_table(elf, scratch, first, least_entry_bytes));
        table.count = table.count ? table.count : zero.size;
        names_at = names_at == SECTION_INDEX_ESCAPE ? zero.link : names_at;
    }
    const struct pc_cursor all = load_table(elf, scratch, table, least_entry_bytes);
    if (!all.left || !pc_symbols_can_afford(scratch->ctx, table.count * sizeof(struct pc_elf_section)) ||
        !PC_VEC_RESIZE(elf->arena, &elf->sections, (size_t)table.count))
        return;
    struct pc_cursor c = all;
    for (size_t i = 0; i < elf->sections.count; i++)
        elf->sections.at[i] = read_section(elf, pc_cursor_sub(&c, table.entry_bytes));
    struct pc_bytes names = pc_elf_strings(elf, names_at);
    for (size_t i = 0; i < elf->sections.count; i++) {
        uint32_t name = pc_load32(all.pos + i * table.entry_bytes, elf->big_endian);
        if (name < names.size)
            elf->sections.at[i].name = (const char *)names.data + name;
    }
}

static struct pc_bytes take_padded(struct pc_cursor *c, uint32_t size) {
    struct pc_bytes bytes = pc_cursor_bytes(c, size);
    pc_cursor_bytes(c, PC_MIN((0U - size) % 4, c->left));
    return bytes;
}

const char *pc_elf_notes_build_id(struct pc_arena *arena, struct pc_bytes notes, bool big_endian) {
    struct pc_cursor c = pc_cursor_over(notes, big_endian);
    while (c.left) {
        uint32_t name_size = pc_cursor_u32(&c);
        uint32_t size = pc_cursor_u32(&c);
        uint32_t type = pc_cursor_u32(&c);
        struct pc_bytes name = pc_bytes_until_nul(take_padded(&c, name_size));
        struct pc_bytes id = take_padded(&c, size);
        if (!c.failed && type == NOTE_GNU_BUILD_ID && pc_bytes_is(name, "GNU") &&
            size <= MAX_BUILD_ID_BYTES) {
            struct pc_buffer hex = {.arena = arena};
            pc_buffer_hex(&hex, id);
            return pc_buffer_cstr(&hex);
        }
    }
    return "";
}

struct pc_bytes pc_build_id_key(const char *build_id) {
    struct pc_bytes key = pc_bytes_str(build_id);
    key.size = PC_MIN(key.size, BUILD_ID_KEY_DIGITS);
    while (key.size && key.data[key.size - 1] == '0')
        key.size--;
    return key;
}

static void try_notes(struct pc_elf *elf, struct pc_arena *scratch, uint64_t offset, uint64_t size) {
    struct pc_bytes notes = pc_byte_range_load(scratch, &elf->range, offset, PC_MIN(size, MAX_NOTE_BYTES));
    elf->build_id = pc_elf_notes_build_id(elf->arena, notes, elf->big_endian);
}

// Sections come first, since a debug file's segments need not point at anything.
static void read_build_id(struct pc_elf *elf, struct pc_arena *scratch) {
    const struct pc_elf_section *usual = pc_elf_find(elf, ".note.gnu.build-id");
    if (usual && usual->type == PC_SHT_NOTE)
        try_notes(elf, scratch, usual->offset, usual->size);
    unsigned tries = 0;
    for (size_t i = 0; i < elf->sections.count && !*elf->build_id; i++)
        if (elf->sections.at[i].type == PC_SHT_NOTE && tries++ < MAX_NOTES)
            try_notes(elf, scratch, elf->sections.at[i].offset, elf->sections.at[i].size);
    for (size_t i = 0; i < elf->segments.count && !*elf->build_id; i++)
        if (elf->segments.at[i].type == PC_PT_NOTE && tries++ < MAX_NOTES)
            try_notes(elf, scratch, elf->segments.at[i].offset, elf->segments.at[i].filesz);
}

static void read_tables(struct pc_elf *elf, struct pc_cursor c) {
    struct table segments;
    struct table sections;
    elf->type = pc_cursor_u16(&c);
    elf->machine = pc_cursor_u16(&c);
    pc_cursor_u32(&c);    // e_version
    pc_elf_word(elf, &c); // e_entry
    segments.offset = pc_elf_word(elf, &c);
    sections.offset = pc_elf_word(elf, &c);
    pc_cursor_bytes(&c, 6); // e_flags, e_ehsize
    segments.entry_bytes = pc_cursor_u16(&c);
    segments.count = pc_cursor_u16(&c);
    sections.entry_bytes = pc_cursor_u16(&c);
    sections.count = pc_cursor_u16(&c);
    uint16_t names_at = pc_cursor_u16(&c);

    struct pc_arena scratch = {.ctx = elf->arena->ctx};
    read_segments(elf, &scratch, segments);
    read_sections(elf, &scratch, sections, names_at);
    read_build_id(elf, &scratch);
    pc_arena_release(&scratch);
}

struct pc_elf *pc_elf_open(struct pc_arena *arena, struct pc_byte_range range) {
    uint8_t header[HEADER_BYTES];
    if (!pc_byte_range_read(arena->ctx, &range, 0, header, sizeof header) ||
        memcmp(header, "\177ELF", 4) != 0)
        return NULL;
    uint8_t class = header[4];
    uint8_t order = header[5];
    struct pc_elf *elf =
        class >= 1 && class <= 2 && order >= 1 && order <= 2 ? PC_NEW(arena, struct pc_elf) : NULL;
    if (!elf)
        return NULL;
    *elf = (struct pc_elf){
        .arena = arena, .range = range, .is_64 = class == 2, .big_endian = order == 2, .build_id = ""};
    read_tables(elf, pc_cursor_over(pc_bytes_of(header + 16, sizeof header - 16), elf->big_endian));
    return elf;
}

static bool has_old_packing(const struct pc_elf_section *section) {
    return strncmp(section->name, ".zdebug_", 8) == 0;
}

static bool is_called(const struct pc_elf_section *section, const char *name) {
    return strcmp(section->name, name) == 0 ||
           (has_old_packing(section) && name[0] == '.' && strcmp(section->name + 2, name + 1) == 0);
}

/** The number of sections if there is none. */
static size_t index_of(const struct pc_elf *elf, const char *name) {
    size_t index = 0;
    while (index < elf->sections.count && !is_called(&elf->sections.at[index], name))
        index++;
    return index;
}

static size_t remembered_index_of(struct pc_elf *elf, const char *name) {
    uint32_t id = pc_strings_intern(elf->arena, &elf->asked_names, pc_bytes_str(name));
    if (!id || !PC_VEC_COVER(elf->arena, &elf->answers, id))
        return elf->sections.count;
    if (!elf->answers.at[id])
        elf->answers.at[id] = (uint32_t)index_of(elf, name) + 1;
    return elf->answers.at[id] - 1;
}

struct pc_elf_section *pc_elf_find(struct pc_elf *elf, const char *name) {
    if (!elf)
        return NULL;
    size_t index =
        elf->sections.count > USUAL_SECTIONS ? remembered_index_of(elf, name) : index_of(elf, name);
    return index < elf->sections.count ? &elf->sections.at[index] : NULL;
}

bool pc_elf_has(struct pc_elf *elf, const char *name) {
    const struct pc_elf_section *section = pc_elf_find(elf, name);
    return section && section->type != PC_SHT_NOBITS && section->size;
}

enum packing { PACKING_NONE, PACKING_ZLIB, PACKING_ZSTD }; // As ch_type.

struct layout {
    enum packing packing;
    struct pc_byte_range stored;
    uint64_t size; // Unpacked; 0 if there is nothing sound to read.
};

static struct layout packed_layout(const struct pc_elf *elf, const struct pc_byte_range *stored, bool old) {
    uint8_t header[24];
    size_t header_bytes = elf->is_64 && !old ? 24 : 12;
    struct layout layout = {.packing = PACKING_ZLIB};
    if (!pc_byte_range_read(elf->arena->ctx, stored, 0, header, header_bytes))
        return layout;
    pc_byte_range_part(stored, header_bytes, stored->size - header_bytes, &layout.stored);
    uint64_t size = 0;
    uint32_t type = pc_load32(header, elf->big_endian);
    if (old) {
        size = memcmp(header, "ZLIB", 4) == 0 ? pc_load64(header + 4, true) : 0;
    } else if (type == PACKING_ZLIB || type == PACKING_ZSTD) {
        layout.packing = (enum packing)type;
        size = elf->is_64 ? pc_load64(header + 8, elf->big_endian) : pc_load32(header + 4, elf->big_endian);
    }
    layout.size =
        size / MAX_PACKING_RATIO <= stored->size && pc_symbols_may_unpack(elf->arena->ctx, size) ? size : 0;
    return layout;
}

static struct layout layout_of(const struct pc_elf *elf, const struct pc_elf_section *section) {
    struct layout layout = {.packing = PACKING_NONE};
    if (!section || section->type == PC_SHT_NOBITS ||
        !pc_byte_range_part(&elf->range, section->offset, section->size, &layout.stored))
        return layout;
    if (section->flags & PC_SHF_COMPRESSED || has_old_packing(section))
        return packed_layout(elf, &layout.stored, !(section->flags & PC_SHF_COMPRESSED));
    layout.size = section->size;
    return layout;
}

static bool read_layout(struct pc_context *ctx, const struct layout *layout, uint8_t *out) {
    if (layout->packing == PACKING_NONE)
        return pc_byte_range_read(ctx, &layout->stored, 0, out, (size_t)layout->size);
    struct pc_arena scratch = {.ctx = ctx};
    struct pc_bytes packed = pc_byte_range_load(&scratch, &layout->stored, 0, layout->stored.size);
    bool done = layout->packing == PACKING_ZLIB ? pc_zlib_unpack(ctx, packed, out, (size_t)layout->size)
                                                : pc_unpack_zstd(ctx, packed, out, (size_t)layout->size);
    pc_arena_release(&scratch);
    return done;
}

uint64_t pc_elf_content_size(const struct pc_elf *elf, const struct pc_elf_section *section) {
    return layout_of(elf, section).size;
}

bool pc_elf_read_content(const struct pc_elf *elf, const struct pc_elf_section *section, uint64_t size,
                         uint8_t *out) {
    struct layout layout = layout_of(elf, section);
    return layout.size == size && read_layout(elf->arena->ctx, &layout, out);
}

static struct pc_bytes load_content(struct pc_elf *elf, const struct pc_elf_section *section) {
    struct layout layout = layout_of(elf, section);
    if (layout.packing == PACKING_NONE)
        return pc_byte_range_load(elf->arena, &layout.stored, 0, layout.size);
    uint8_t *content = pc_symbols_allocate(elf->arena, layout.size, 1);
    if (content && read_layout(elf->arena->ctx, &layout, content))
        return pc_bytes_of(content, (size_t)layout.size);
    pc_arena_free(elf->arena, content);
    return pc_bytes_str("");
}

struct pc_bytes pc_elf_content(struct pc_elf *elf, struct pc_elf_section *section) {
    if (!section)
        return pc_bytes_str("");
    if (!section->loaded)
        section->content = load_content(elf, section);
    section->loaded = true;
    return section->content;
}

struct pc_bytes pc_elf_strings(struct pc_elf *elf, uint32_t section_index) {
    bool exists = section_index && section_index < elf->sections.count;
    struct pc_bytes strings = pc_elf_content(elf, exists ? &elf->sections.at[section_index] : NULL);
    while (strings.size && strings.data[strings.size - 1])
        strings.size--;
    return strings;
}

const struct pc_elf_segment *pc_elf_find_segment(const struct pc_elf *elf, uint32_t type) {
    for (size_t i = 0; i < elf->segments.count; i++)
        if (elf->segments.at[i].type == type)
            return &elf->segments.at[i];
    return NULL;
}

struct pc_bytes pc_elf_load_vaddr(struct pc_elf *elf, uint64_t vaddr, uint64_t size) {
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct pc_elf_segment *segment = &elf->segments.at[i];
        uint64_t skip = vaddr - segment->vaddr;
        if (segment->type == PC_PT_LOAD && skip < segment->filesz)
            return pc_byte_range_load(elf->arena, &elf->range, segment->offset + skip,
                                      PC_MIN(size, segment->filesz - skip));
    }
    return pc_bytes_str("");
}

uint64_t pc_elf_base_address(const struct pc_elf *elf) {
    const struct pc_elf_segment *first = pc_elf_find_segment(elf, PC_PT_LOAD);
    return first ? first->vaddr : 0;
}

// A stub has no segments, and the size of its one section means nothing. So the first section of code gives
// the difference between offsets and addresses for the whole file.
static bool offset_to_vaddr_by_section(const struct pc_elf *elf, uint64_t offset, uint64_t *vaddr_out) {
    for (size_t i = 0; i < PC_MIN(elf->sections.count, MAX_SEGMENTS); i++) {
        const struct pc_elf_section *section = &elf->sections.at[i];
        if (section->flags & PC_SHF_EXECINSTR) {
            *vaddr_out = offset - section->offset + section->address;
            return true;
        }
    }
    return false;
}

bool pc_elf_offset_to_vaddr(const struct pc_elf *elf, uint64_t offset, uint64_t *vaddr_out) {
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct pc_elf_segment *segment = &elf->segments.at[i];
        if (segment->type == PC_PT_LOAD && offset - segment->offset < segment->filesz) {
            *vaddr_out = offset - segment->offset + segment->vaddr;
            return true;
        }
    }
    return !pc_elf_find_segment(elf, PC_PT_LOAD) && offset_to_vaddr_by_section(elf, offset, vaddr_out);
}
