// The file is ELF64 for no machine, which keeps perf from applying Arm's rules to odd addresses and `$`
// (dso__load_sym in symbol-elf.c).
// Its .text has address and offset 0, so a symbol's value is the file offset that perf looks up.
#include "formats/perf/writer_stub.h"

#include "formats/perfdata/write/encode.h"

enum { TEXT = 1, SYMTAB, STRTAB, NOTE, SECTION_COUNT };

enum {
    HEADER_BYTES = 64,
    SECTION_HEADER_BYTES = 64,
    SYMBOL_BYTES = 24,
    TYPE_SHARED_OBJECT = 3,
    TYPE_SYMTAB = 2,
    TYPE_STRTAB = 3,
    TYPE_NOTE = 7,
    TYPE_NOBITS = 8,
    FLAG_ALLOC = 2,
    FLAG_EXECUTABLE = 4,
    GLOBAL_FUNCTION = 0x12,
    NOTE_BUILD_ID = 3,
};

struct section {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, offset, size, entry_bytes;
};

static void write_header(struct pc_buffer *out, unsigned sections) {
    pc_buffer_add(out, "\177ELF\2\1\1", 7); // 64 bits, little-endian, version 1.
    pc_buffer_fill(out, 0, 9);
    pc_buffer_le16(out, TYPE_SHARED_OBJECT);
    pc_buffer_le16(out, 0);     // The machine.
    pc_buffer_le32(out, 1);     // The version.
    pc_buffer_fill(out, 0, 16); // No entry point, and no program headers.
    pc_buffer_le64(out, HEADER_BYTES);
    pc_buffer_le32(out, 0); // Flags.
    pc_buffer_le16(out, HEADER_BYTES);
    pc_buffer_le32(out, 0); // The size and number of program headers.
    pc_buffer_le16(out, SECTION_HEADER_BYTES);
    pc_buffer_le16(out, (uint16_t)sections);
    pc_buffer_le16(out, STRTAB);
}

static void write_section_header(struct pc_buffer *out, const struct section *section, size_t name) {
    pc_buffer_le32(out, (uint32_t)name);
    pc_buffer_le32(out, section->type);
    pc_buffer_le64(out, section->flags);
    pc_buffer_le64(out, 0); // The address.
    pc_buffer_le64(out, section->offset);
    pc_buffer_le64(out, section->size);
    pc_buffer_le32(out, section->link);
    pc_buffer_le32(out, section->info);
    pc_buffer_le64(out, section->type == TYPE_SYMTAB ? 8 : section->type == TYPE_NOTE ? 4 : 1);
    pc_buffer_le64(out, section->entry_bytes);
}

/** `name` is where the first symbol's name is in the string table. */
static void write_symbols(struct pc_buffer *out, const pc_placed_symbol_vec *symbols, uint64_t base,
                          size_t name) {
    pc_buffer_fill(out, 0, SYMBOL_BYTES);
    for (size_t i = 0; i < symbols->count; i++) {
        const struct pc_placed_symbol *symbol = &symbols->at[i];
        uint64_t start = PC_MAX(symbol->offset, base);
        pc_buffer_le32(out, (uint32_t)name);
        pc_buffer_le16(out, GLOBAL_FUNCTION);
        pc_buffer_le16(out, TEXT);
        pc_buffer_le64(out, start - base);
        pc_buffer_le64(out, symbol->size - (start - symbol->offset));
        name += symbol->name.size + 1;
    }
}

static void write_note(struct pc_buffer *out, struct pc_bytes build_id) {
    size_t start = out->size;
    pc_buffer_le32(out, sizeof "GNU");
    pc_buffer_le32(out, (uint32_t)build_id.size);
    pc_buffer_le32(out, NOTE_BUILD_ID);
    pc_write_cstring(out, pc_bytes_str("GNU"));
    pc_buffer_bytes(out, build_id);
    pc_write_padding(out, start, 4);
}

void pc_perf_write_stub(struct pc_buffer *out, const pc_placed_symbol_vec *symbols, uint64_t base,
                        struct pc_bytes build_id) {
    struct section sections[SECTION_COUNT] = {
        [0] = {.name = ""},
        [TEXT] = {.name = ".text", .type = TYPE_NOBITS, .flags = FLAG_ALLOC | FLAG_EXECUTABLE},
        [SYMTAB] =
            {.name = ".symtab", .type = TYPE_SYMTAB, .link = STRTAB, .info = 1, .entry_bytes = SYMBOL_BYTES},
        [STRTAB] = {.name = ".strtab", .type = TYPE_STRTAB},
        [NOTE] = {.name = ".note.gnu.build-id", .type = TYPE_NOTE},
    };
    unsigned count = build_id.size ? SECTION_COUNT : NOTE;
    sections[SYMTAB].offset = HEADER_BYTES + (uint64_t)count * SECTION_HEADER_BYTES;
    sections[SYMTAB].size = ((uint64_t)symbols->count + 1) * SYMBOL_BYTES;
    sections[NOTE].offset = sections[SYMTAB].offset + sections[SYMTAB].size;
    sections[NOTE].size = build_id.size ? 16 + (build_id.size + 3) / 4 * 4 : 0;
    sections[STRTAB].offset = sections[NOTE].offset + sections[NOTE].size;
    for (unsigned i = 0; i < count; i++)
        sections[STRTAB].size += strlen(sections[i].name) + 1;
    for (size_t i = 0; i < symbols->count; i++) {
        sections[STRTAB].size += symbols->at[i].name.size + 1;
        sections[TEXT].size = symbols->at[i].offset + symbols->at[i].size - base;
    }

    write_header(out, count);
    pc_buffer_fill(out, 0, SECTION_HEADER_BYTES);
    size_t name = 1;
    for (unsigned i = 1; i < count; name += strlen(sections[i++].name) + 1)
        write_section_header(out, &sections[i], name);
    write_symbols(out, symbols, base, name);
    if (build_id.size)
        write_note(out, build_id);
    for (unsigned i = 0; i < count; i++)
        pc_write_cstring(out, pc_bytes_str(sections[i].name));
    for (size_t i = 0; i < symbols->count; i++)
        pc_write_cstring(out, symbols->at[i].name);
}
