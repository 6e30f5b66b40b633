#include "core/symbols/binary/plt.h"

enum { EM_S390 = 22, EM_LOONGARCH = 258 };

struct relocation {
    uint64_t target; // The GOT entry.
    uint32_t symbol, type;
};

struct relocations {
    const struct pc_elf *elf;
    struct pc_cursor cursor;
    bool has_addends;
};

static struct relocations relocations_of(struct pc_elf *elf, const char *with_addends, const char *without) {
    struct pc_elf_section *section = pc_elf_find(elf, with_addends);
    if (!section)
        section = pc_elf_find(elf, without);
    return (struct relocations){.elf = elf,
                                .cursor = pc_cursor_over(pc_elf_content(elf, section), elf->big_endian),
                                .has_addends = section && section->type == PC_SHT_RELA};
}

static bool next_relocation(struct relocations *all, struct relocation *out) {
    out->target = pc_elf_word(all->elf, &all->cursor);
    uint64_t info = pc_elf_word(all->elf, &all->cursor);
    out->symbol = (uint32_t)(all->elf->is_64 ? info >> 32 : info >> 8);
    out->type = (uint32_t)(all->elf->is_64 ? info : info & 0xff);
    if (all->has_addends)
        pc_elf_word(all->elf, &all->cursor);
    return !all->cursor.failed;
}

/* ---- x86-64: linkers order the slots as they like, but each slot says which GOT entry it jumps by. ---- */

static void add_got_entries(struct pc_arena *arena, struct pc_table *got, struct relocations all,
                            const struct pc_elf_symtab *dynsym) {
    for (struct relocation relocation; next_relocation(&all, &relocation);) {
        const char *name = pc_elf_symbol_at(dynsym, relocation.symbol).name;
        if (*name &&
            !pc_table_add(arena, got,
                          (struct pc_table_row){.address = relocation.target, .size = 1, .name = name}))
            return;
    }
}

/** Where the slot's `jmp *entry(%rip)` reads, after any prefixes for branch protection; or 0. */
static uint64_t got_entry_of(struct pc_bytes slot, uint64_t address) {
    size_t at = pc_bytes_starts(slot, "\xf3\x0f\x1e\xfa") ? 4 : 0;       // endbr64
    at += pc_bytes_starts(pc_bytes_after(slot, at), "\xf2") ? 1 : 0;     // bnd
    at += pc_bytes_starts(pc_bytes_after(slot, at), "\x41\xbb") ? 6 : 0; // mold's mov $index, %r11d
    if (slot.size < at + 6 || !pc_bytes_starts(pc_bytes_after(slot, at), "\xff\x25"))
        return 0;
    return address + at + 6 + (uint64_t)(int32_t)pc_load_le32(slot.data + at + 2);
}

static void add_jumping_slots(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf,
                              const char *name, const struct pc_table *got) {
    struct pc_elf_section *section = pc_elf_find(elf, name);
    struct pc_bytes code = pc_elf_content(elf, section);
    size_t slot_bytes = section && section->entsize == 8 ? 8 : 16;
    for (size_t at = 0; section && at + slot_bytes <= code.size; at += slot_bytes) {
        uint64_t address = section->address + at;
        const struct pc_table_row *entry =
            pc_table_find(got, got_entry_of(pc_bytes_of(code.data + at, slot_bytes), address));
        if (entry &&
            !pc_table_add(arena, table,
                          (struct pc_table_row){.address = address, .size = slot_bytes, .name = entry->name}))
            return;
    }
}

static void add_x86_64_slots(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf) {
    struct pc_arena scratch = {.ctx = arena->ctx};
    struct pc_elf_symtab dynsym = pc_elf_symtab(elf, PC_SHT_DYNSYM);
    struct pc_table got = {0};
    add_got_entries(&scratch, &got, relocations_of(elf, ".rela.plt", ".rel.plt"), &dynsym);
    if (pc_elf_has(elf, ".plt.got"))
        add_got_entries(&scratch, &got, relocations_of(elf, ".rela.dyn", ".rel.dyn"), &dynsym);
    pc_table_finish(arena->ctx, &got, PC_ALIASES_FIRST);
    add_jumping_slots(arena, table, elf, ".plt", &got);
    add_jumping_slots(arena, table, elf, ".plt.sec", &got);
    add_jumping_slots(arena, table, elf, ".plt.got", &got);
    pc_arena_release(&scratch);
}

/* ---- Elsewhere the slots follow a header, in the order of their GOT entries. ---- */

static const struct plt_layout {
    uint16_t machine;
    uint8_t header_bytes, slot_bytes;
} plt_layouts[] = {
    {.machine = PC_EM_386, .header_bytes = 16, .slot_bytes = 16},
    {.machine = PC_EM_386, .header_bytes = 0, .slot_bytes = 16}, // .plt.sec
    {.machine = PC_EM_AARCH64, .header_bytes = 32, .slot_bytes = 16},
    {.machine = PC_EM_AARCH64, .header_bytes = 32, .slot_bytes = 24}, // With branch protection.
    {.machine = PC_EM_ARM, .header_bytes = 20, .slot_bytes = 12},     // GNU ld.
    {.machine = PC_EM_ARM, .header_bytes = 32, .slot_bytes = 16},     // lld.
    {.machine = PC_EM_RISCV, .header_bytes = 32, .slot_bytes = 16},
    {.machine = EM_LOONGARCH, .header_bytes = 32, .slot_bytes = 16},
    {.machine = EM_S390, .header_bytes = 32, .slot_bytes = 32},
};

enum { R_AARCH64_TLSDESC = 1031, TLSDESC_TRAMPOLINE_BYTES = 32 };

/** Only a layout that accounts for the whole section is believed. */
static const struct plt_layout *layout_of(const struct pc_elf *elf, uint64_t section_bytes, uint64_t slots) {
    for (const struct plt_layout *layout = plt_layouts; layout < plt_layouts + PC_COUNT(plt_layouts);
         layout++)
        if (layout->machine == elf->machine &&
            section_bytes == layout->header_bytes + slots * layout->slot_bytes)
            return layout;
    return NULL;
}

static void add_ordered_slots(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf) {
    const struct pc_elf_section *plt = pc_elf_find(elf, pc_elf_has(elf, ".plt.sec") ? ".plt.sec" : ".plt");
    if (!plt)
        return;
    struct pc_elf_symtab dynsym = pc_elf_symtab(elf, PC_SHT_DYNSYM);
    struct relocations all = relocations_of(elf, ".rela.plt", ".rel.plt");
    uint64_t trailer_bytes = 0;
    for (struct relocation relocation; next_relocation(&all, &relocation);) {
        const char *name = pc_elf_symbol_at(&dynsym, relocation.symbol).name;
        if (elf->machine == PC_EM_AARCH64 && relocation.type == R_AARCH64_TLSDESC)
            trailer_bytes = TLSDESC_TRAMPOLINE_BYTES;
        else if (!pc_table_add(arena, table,
                               (struct pc_table_row){.address = relocation.target, .name = name}))
            break;
    }
    pc_table_finish(arena->ctx, table, PC_ALIASES_KEPT);
    const struct plt_layout *layout = layout_of(elf, plt->size, table->rows.count);
    if (!layout)
        layout = layout_of(elf, plt->size - trailer_bytes, table->rows.count);
    for (size_t i = 0; layout && i < table->rows.count; i++) {
        struct pc_table_row *row = &table->rows.at[i];
        row->address = plt->address + layout->header_bytes + i * layout->slot_bytes;
        row->size = *row->name ? layout->slot_bytes : 0;
    }
}

void pc_plt_read(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf) {
    if (elf->machine == PC_EM_X86_64)
        add_x86_64_slots(arena, table, elf);
    else
        add_ordered_slots(arena, table, elf);
    pc_table_finish(arena->ctx, table, PC_ALIASES_FIRST);
}
