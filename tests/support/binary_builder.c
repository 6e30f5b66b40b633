#include "tests/support/binary_builder.h"

void test_put(struct pc_buffer *out, uint64_t value, size_t bytes, bool big_endian) {
    for (size_t i = 0; i < bytes; i++)
        pc_buffer_char(out, (char)(value >> 8 * (big_endian ? bytes - 1 - i : i)));
}

struct builder {
    struct test_elf elf;
    size_t word;
    struct pc_buffer body, headers, names; // The body begins at TEST_TEXT_OFFSET.
    uint32_t sections;
};

static struct pc_buffer empty(void) {
    return (struct pc_buffer){.arena = pc_test_arena()};
}

static void put(const struct builder *b, struct pc_buffer *out, uint64_t value, size_t bytes) {
    test_put(out, value, bytes, b->elf.big_endian);
}

static size_t add_string(struct pc_buffer *table, const char *text) {
    size_t at = table->size;
    pc_buffer_add(table, text, strlen(text) + 1);
    return at;
}

static void add_section(struct builder *b, struct test_section section, uint32_t link) {
    put(b, &b->headers, add_string(&b->names, section.name), 4);
    if (strcmp(section.name, ".shstrtab") == 0)
        section.content = pc_buffer_view(&b->names);
    put(b, &b->headers, section.type, 4);
    put(b, &b->headers, section.flags, b->word);
    put(b, &b->headers, section.address, b->word);
    put(b, &b->headers, b->elf.kind == TEST_STUB && b->sections == 1 ? 0 : TEST_TEXT_OFFSET + b->body.size,
        b->word);
    put(b, &b->headers, section.content.size, b->word);
    put(b, &b->headers, link, 4);
    put(b, &b->headers, 0, 4);
    put(b, &b->headers, 16, b->word);
    put(b, &b->headers, 0, b->word);
    pc_buffer_bytes(&b->body, section.content);
    b->sections++;
}

static void add_symbols(struct builder *b, const char *name, uint32_t type,
                        const struct test_symbol *symbol) {
    if (!symbol)
        return;
    struct pc_buffer table = empty();
    struct pc_buffer names = empty();
    add_string(&names, "");
    pc_buffer_fill(&table, 0, b->elf.is_32 ? 16 : 24);
    for (; symbol->name; symbol++) {
        put(b, &table, add_string(&names, symbol->name), 4);
        put(b, &table, symbol->value, b->elf.is_32 ? 4 : 0);
        put(b, &table, symbol->size, b->elf.is_32 ? 4 : 0);
        put(b, &table, symbol->info, 1);
        put(b, &table, 0, 1);
        put(b, &table, symbol->section, 2);
        put(b, &table, symbol->value, b->elf.is_32 ? 0 : 8);
        put(b, &table, symbol->size, b->elf.is_32 ? 0 : 8);
    }
    add_section(b, (struct test_section){.name = name, .type = type, .content = pc_buffer_view(&table)},
                b->sections + 1);
    add_section(b, (struct test_section){.name = ".strtab", .type = 3, .content = pc_buffer_view(&names)}, 0);
}

static void add_build_id(struct builder *b) {
    struct pc_buffer note = empty();
    put(b, &note, 4, 4);
    put(b, &note, strlen(b->elf.build_id), 4);
    put(b, &note, 3, 4);
    add_string(&note, "GNU");
    pc_buffer_str(&note, b->elf.build_id);
    add_section(b,
                (struct test_section){
                    .name = ".note.gnu.build-id", .type = 7, .flags = 2, .content = pc_buffer_view(&note)},
                0);
}

static bool has_segment(const struct builder *b) {
    return b->elf.kind == TEST_BINARY || b->elf.kind == TEST_DEBUG_FILE;
}

static void add_sections(struct builder *b) {
    struct test_section text = {
        .name = ".text",
        .type = b->elf.kind == TEST_DEBUG_FILE || b->elf.kind == TEST_STUB ? 8 : 1,
        .flags = 6,
        .address = has_segment(b) ? TEST_TEXT_VADDR : 0,
        .content = pc_bytes_of(pc_arena_array(pc_test_arena(), TEST_TEXT_BYTES, 1), TEST_TEXT_BYTES)};
    add_section(b, (struct test_section){.name = ""}, 0);
    add_section(b, text, 0);
    for (const struct test_section *section = b->elf.sections; section && section->name; section++)
        add_section(b, *section, 0);
    add_symbols(b, ".symtab", 2, b->elf.symtab);
    add_symbols(b, ".dynsym", 11, b->elf.dynsym);
    if (b->elf.build_id)
        add_build_id(b);
    add_section(b, (struct test_section){.name = ".shstrtab", .type = 3}, 0);
}

static void put_segment(const struct builder *b, struct pc_buffer *out) {
    bool has_bytes = b->elf.kind == TEST_BINARY;
    put(b, out, 1, 4);
    put(b, out, 5, b->elf.is_32 ? 0 : 4);
    put(b, out, has_bytes ? TEST_TEXT_OFFSET : 0, b->word);
    put(b, out, TEST_TEXT_VADDR, b->word);
    put(b, out, TEST_TEXT_VADDR, b->word);
    put(b, out, has_bytes ? TEST_TEXT_BYTES : 0, b->word);
    put(b, out, TEST_TEXT_BYTES, b->word);
    put(b, out, 5, b->elf.is_32 ? 4 : 0);
}

struct pc_bytes test_elf(struct test_elf description) {
    struct builder b = {.elf = description,
                        .word = description.is_32 ? 4 : 8,
                        .body = empty(),
                        .headers = empty(),
                        .names = empty()};
    add_sections(&b);
    struct pc_buffer out = empty();
    const uint8_t ident[16] = {0x7f, 'E', 'L', 'F', description.is_32 ? 1 : 2, description.big_endian ? 2 : 1,
                               1};
    pc_buffer_add(&out, ident, sizeof ident);
    put(&b, &out, description.kind == TEST_KERNEL_MODULE ? 1 : 3, 2);
    put(&b, &out, description.machine, 2);
    put(&b, &out, 1, 4);
    put(&b, &out, 0, b.word);
    put(&b, &out, 40 + 3 * b.word, b.word);
    put(&b, &out, TEST_TEXT_OFFSET + b.body.size, b.word);
    put(&b, &out, 0, 4);
    put(&b, &out, 40 + 3 * b.word, 2);
    put(&b, &out, 8 + 6 * b.word, 2);
    put(&b, &out, has_segment(&b), 2);
    put(&b, &out, 16 + 6 * b.word, 2);
    put(&b, &out, b.sections, 2);
    put(&b, &out, b.sections - 1, 2);
    put_segment(&b, &out);
    pc_buffer_fill(&out, 0, TEST_TEXT_OFFSET - out.size);
    pc_buffer_bytes(&out, pc_buffer_view(&b.body));
    pc_buffer_bytes(&out, pc_buffer_view(&b.headers));
    return pc_buffer_view(&out);
}

/** From the method to the length of the extra field, which both of an entry's headers have. */
static void put_entry_fields(struct pc_buffer *out, const struct test_zip_entry *entry, bool zip64,
                             size_t extra_bytes) {
    pc_buffer_le16(out, entry->deflated ? 8 : 0);
    pc_buffer_fill(out, 0, 8);
    pc_buffer_le32(out, zip64 ? UINT32_MAX : (uint32_t)entry->content.size);
    pc_buffer_le32(out, zip64 ? UINT32_MAX : (uint32_t)entry->content.size);
    pc_buffer_le16(out, (uint16_t)strlen(entry->name));
    pc_buffer_le16(out, (uint16_t)extra_bytes);
}

static void list_entry(struct pc_buffer *directory, const struct test_zip_entry *entry, size_t header_at,
                       bool zip64) {
    pc_buffer_add(directory, "PK\1\2\0\0\0\0\0", 10);
    put_entry_fields(directory, entry, zip64, zip64 ? 28 : 0);
    pc_buffer_fill(directory, 0, 10);
    pc_buffer_le32(directory, zip64 ? UINT32_MAX : (uint32_t)header_at);
    pc_buffer_str(directory, entry->name);
    if (zip64) {
        pc_buffer_le32(directory, 1 | 24 << 16);
        pc_buffer_le64(directory, entry->content.size);
        pc_buffer_le64(directory, entry->content.size);
        pc_buffer_le64(directory, header_at);
    }
}

static void put_end(struct pc_buffer *out, size_t directory_at, bool zip64) {
    size_t end_at = out->size;
    if (zip64) {
        pc_buffer_str(out, "PK\6\6");
        pc_buffer_fill(out, 0, 36);
        pc_buffer_le64(out, end_at - directory_at);
        pc_buffer_le64(out, directory_at);
        pc_buffer_add(out, "PK\6\7\0\0\0", 8);
        pc_buffer_le64(out, end_at);
        pc_buffer_le32(out, 1);
    }
    pc_buffer_str(out, "PK\5\6");
    pc_buffer_fill(out, 0, 8);
    pc_buffer_le32(out, zip64 ? UINT32_MAX : (uint32_t)(end_at - directory_at));
    pc_buffer_le32(out, zip64 ? UINT32_MAX : (uint32_t)directory_at);
    pc_buffer_le16(out, 7);
    pc_buffer_str(out, "comment");
}

struct pc_bytes test_zip(struct test_zip_entry *entries, size_t count, bool zip64) {
    struct pc_buffer out = empty();
    struct pc_buffer directory = empty();
    for (struct test_zip_entry *entry = entries; entry < entries + count; entry++) {
        list_entry(&directory, entry, out.size, zip64);
        size_t padding = (0 - (out.size + 30 + strlen(entry->name))) % 4096;
        pc_buffer_add(&out, "PK\3\4\0\0\0", 8);
        put_entry_fields(&out, entry, false, padding);
        pc_buffer_str(&out, entry->name);
        pc_buffer_fill(&out, 0, padding);
        entry->offset = out.size;
        pc_buffer_bytes(&out, entry->content);
    }
    size_t directory_at = out.size;
    pc_buffer_bytes(&out, pc_buffer_view(&directory));
    put_end(&out, directory_at, zip64);
    return pc_buffer_view(&out);
}
