#include "core/symbols/go/module_data.h"

/* The fields of moduledata, in words. Each slice is an address, a length and a capacity. */
enum {
    PC_HEADER = 0,
    FIRST_SLICE = 1,
    SLICE_WORDS = 3,
    PARTS = 5,
    MIN_PC = 20,
    MAX_PC = 21,
    TEXT = 22,
    GOFUNC_1_18 = 38,
    GOFUNC_1_20 = 40, // Two words for coverage counters came in before it.
    MODULE_WORDS = 41,
};

enum {
    MAX_SECTIONS = 256, // They are searched one by one.
    MAX_RELOCATION_SECTIONS = 4,
    MAX_CANDIDATES = 8,
    FARTHEST_FIRST_PART = 256, // From the header.
};

struct pc_elf_section *pc_go_section_at(struct pc_elf *elf, uint64_t vaddr) {
    for (size_t i = 0; i < PC_MIN(elf->sections.count, MAX_SECTIONS); i++) {
        struct pc_elf_section *section = &elf->sections.at[i];
        if (section->flags & PC_SHF_ALLOC && section->type != PC_SHT_NOBITS &&
            vaddr - section->address < section->size)
            return section;
    }
    return NULL;
}

static size_t word_bytes(const struct pc_elf *elf) {
    return elf->is_64 ? 8 : 4;
}

static bool is_relative(uint16_t machine, uint64_t info) {
    return (machine == PC_EM_X86_64 && info == 8) || (machine == PC_EM_AARCH64 && info == 1027) ||
           (machine == PC_EM_RISCV && info == 3);
}

/** lld leaves 0 where an R_*_RELATIVE has the address as its addend. 32-bit machines keep it in place. */
static void relocate(struct pc_elf *elf, uint64_t vaddr, uint8_t *content, size_t size) {
    unsigned seen = 0;
    for (size_t i = 0; elf->is_64 && size >= 8 && i < elf->sections.count; i++) {
        struct pc_elf_section *section = &elf->sections.at[i];
        if (section->type != PC_SHT_RELA || !(section->flags & PC_SHF_ALLOC) ||
            seen++ >= MAX_RELOCATION_SECTIONS)
            continue;
        for (struct pc_cursor c = pc_cursor_over(pc_elf_content(elf, section), elf->big_endian); c.left;) {
            uint64_t offset = pc_cursor_u64(&c) - vaddr;
            uint64_t info = pc_cursor_u64(&c);
            uint64_t addend = pc_cursor_u64(&c);
            if (!c.failed && offset <= size - 8 && is_relative(elf->machine, info))
                pc_store64(content + offset, addend, elf->big_endian);
        }
    }
}

/** Exactly that range of memory as the program would see it at address 0; or nothing. */
static struct pc_bytes load(struct pc_arena *arena, struct pc_elf *elf, uint64_t vaddr, uint64_t size,
                            bool has_pointers) {
    const struct pc_elf_section *section = pc_go_section_at(elf, vaddr);
    struct pc_byte_range range;
    if (!section ||
        !pc_byte_range_part(&elf->range, section->offset + (vaddr - section->address), size, &range))
        return pc_bytes_str("");
    uint8_t *content = pc_symbols_allocate(arena, size, 1);
    if (!content || !pc_byte_range_read(arena->ctx, &range, 0, content, (size_t)size))
        return pc_bytes_str("");
    if (has_pointers)
        relocate(elf, vaddr, content, (size_t)size);
    return pc_bytes_of(content, (size_t)size);
}

static uint64_t word_at(const struct pc_elf *elf, struct pc_bytes words, size_t index) {
    struct pc_cursor c = pc_cursor_over(pc_bytes_after(words, index * word_bytes(elf)), elf->big_endian);
    return pc_elf_word(elf, &c);
}

static bool looks_like_module(const struct pc_elf *elf, struct pc_bytes words) {
    uint64_t before = word_at(elf, words, PC_HEADER);
    if (word_at(elf, words, FIRST_SLICE) - before - 1 >= FARTHEST_FIRST_PART)
        return false;
    for (size_t part = 0, at = FIRST_SLICE; part < PARTS; part++, at += SLICE_WORDS) {
        uint64_t length = word_at(elf, words, at + 1);
        if (word_at(elf, words, at) <= before || length == 0 || length != word_at(elf, words, at + 2))
            return false;
        before = word_at(elf, words, at);
    }
    return true;
}

/** Also gives where the parts begin, counted from the header. */
static bool read_header(struct pc_elf *elf, struct pc_bytes header, struct pc_go_module *out,
                        uint64_t starts[static PARTS]) {
    struct pc_cursor c = pc_cursor_over(header, elf->big_endian);
    uint32_t magic = pc_cursor_u32(&c);
    out->version = magic == 0xfffffffa ? PC_GO_1_16 : magic == 0xfffffff0 ? PC_GO_1_18 : PC_GO_1_20;
    if ((out->version == PC_GO_1_20 && magic != 0xfffffff1) || pc_cursor_u16(&c) != 0)
        return false;
    out->instruction_bytes = pc_cursor_u8(&c);
    size_t pointer_bytes = pc_cursor_u8(&c);
    out->function_count = pc_elf_word(elf, &c);
    pc_elf_word(elf, &c); // The number of files.
    if (out->version >= PC_GO_1_18)
        pc_elf_word(elf, &c); // Once the start of the code.
    for (size_t part = 0; part < PARTS; part++)
        starts[part] = pc_elf_word(elf, &c);
    return !c.failed && pointer_bytes == word_bytes(elf);
}

static struct pc_bytes up_to_last_nul(struct pc_bytes strings) {
    while (strings.size && strings.data[strings.size - 1])
        strings.size--;
    return strings;
}

static bool read_module(struct pc_arena *arena, struct pc_arena *scratch, struct pc_elf *elf,
                        struct pc_bytes words, struct pc_go_module *out) {
    uint64_t address = word_at(elf, words, PC_HEADER);
    uint64_t starts[PARTS + 1];
    *out = (struct pc_go_module){0};
    if (!read_header(elf, load(scratch, elf, address, word_at(elf, words, FIRST_SLICE) - address, false), out,
                     starts))
        return false;
    for (size_t part = 0; part < PARTS; part++)
        if (word_at(elf, words, FIRST_SLICE + part * SLICE_WORDS) - address != starts[part])
            return false;
    starts[PARTS] =
        pc_saturating_add(starts[PARTS - 1], word_at(elf, words, FIRST_SLICE + PARTS * SLICE_WORDS - 1));

    struct pc_bytes table = load(arena, elf, address, starts[PARTS], out->version == PC_GO_1_16);
    if (table.size == 0)
        return false;
    struct pc_bytes *parts[PARTS] = {&out->funcnametab, &out->cutab, &out->filetab, &out->pctab,
                                     &out->pclntable};
    for (size_t part = 0; part < PARTS; part++)
        *parts[part] = pc_bytes_after(pc_bytes_first(table, (size_t)starts[part + 1]), starts[part]);
    out->funcnametab = up_to_last_nul(out->funcnametab);
    out->filetab = up_to_last_nul(out->filetab);
    out->min_pc = word_at(elf, words, MIN_PC);
    out->max_pc = word_at(elf, words, MAX_PC);
    if (out->version >= PC_GO_1_18) {
        out->text = word_at(elf, words, TEXT);
        out->func_data = word_at(elf, words, out->version == PC_GO_1_18 ? GOFUNC_1_18 : GOFUNC_1_20);
    }
    return true;
}

bool pc_go_find_module(struct pc_arena *arena, struct pc_elf *elf, struct pc_go_module *out) {
    const struct pc_elf_section *section = pc_elf_find(elf, ".go.module"); // Since Go 1.26.
    section = section ? section : pc_elf_find(elf, ".noptrdata");
    if (!section)
        return false;
    struct pc_arena scratch = {.ctx = arena->ctx};
    struct pc_bytes data = load(&scratch, elf, section->address, section->size, true);
    bool found = false;
    for (unsigned tries = 0; !found && tries < MAX_CANDIDATES && data.size >= MODULE_WORDS * word_bytes(elf);
         data = pc_bytes_after(data, word_bytes(elf))) {
        if (looks_like_module(elf, data)) {
            found = read_module(arena, &scratch, elf, data, out);
            tries++;
        }
    }
    pc_arena_release(&scratch);
    return found;
}
