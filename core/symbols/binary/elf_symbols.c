#include "core/symbols/binary/elf_symbols.h"

enum { STT_NOTYPE = 0, STT_OBJECT = 1, STT_FUNC = 2, STT_GNU_IFUNC = 10 };
enum { STB_GLOBAL = 1, STB_WEAK = 2 };
enum { SHN_LORESERVE = 0xff00 };

/* The bits of a rank, the most important first. After them, fewer leading underscores win, and then the
 * longer name. */
enum {
    RANK_SIZED = 1 << 20,
    RANK_TYPED = 1 << 19,
    RANK_NOT_WEAK = 1 << 18,
    RANK_GLOBAL = 1 << 17,
    RANK_UNDERSCORE_SHIFT = 12,
    RANK_MAX_UNDERSCORES = 15,
    RANK_MAX_LENGTH = (1 << RANK_UNDERSCORE_SHIFT) - 1,
};

#define NOT_LOADED UINT64_MAX

static size_t entry_bytes(const struct pc_elf *elf) {
    return elf->is_64 ? 24 : 16;
}

struct pc_elf_symtab pc_elf_symtab(struct pc_elf *elf, uint32_t type) {
    struct pc_elf_symtab symtab = {.elf = elf};
    for (size_t i = 0; elf && i < elf->sections.count; i++) {
        if (elf->sections.at[i].type == type) {
            symtab.entries = pc_elf_content(elf, &elf->sections.at[i]);
            symtab.names = pc_elf_strings(elf, elf->sections.at[i].link);
            symtab.count = symtab.entries.size / entry_bytes(elf);
            break;
        }
    }
    return symtab;
}

struct pc_elf_symbol pc_elf_symbol_at(const struct pc_elf_symtab *symtab, uint64_t index) {
    struct pc_elf_symbol symbol = {.name = ""};
    if (index >= symtab->count)
        return symbol;
    const struct pc_elf *elf = symtab->elf;
    struct pc_cursor c =
        pc_cursor_over(pc_bytes_after(symtab->entries, index * entry_bytes(elf)), elf->big_endian);
    uint32_t name = pc_cursor_u32(&c);
    if (!elf->is_64) {
        symbol.value = pc_cursor_u32(&c);
        symbol.size = pc_cursor_u32(&c);
    }
    uint8_t info = pc_cursor_u8(&c);
    pc_cursor_u8(&c); // st_other
    symbol.section = pc_cursor_u16(&c);
    if (elf->is_64) {
        symbol.value = pc_cursor_u64(&c);
        symbol.size = pc_cursor_u64(&c);
    }
    symbol.type = info & 0xf;
    symbol.binding = info >> 4;
    if (name < symtab->names.size)
        symbol.name = (const char *)symtab->names.data + name;
    return symbol;
}

bool pc_elf_symbol_address(struct pc_elf *elf, const char *name, uint64_t *address_out) {
    struct pc_elf_symtab symtab = pc_elf_symtab(elf, PC_SHT_SYMTAB);
    for (size_t i = 0; i < symtab.count; i++) {
        struct pc_elf_symbol symbol = pc_elf_symbol_at(&symtab, i);
        if (symbol.section && strcmp(symbol.name, name) == 0) {
            *address_out = symbol.value;
            return true;
        }
    }
    return false;
}

/** "$a", "$d.12", "$xrv64i2p1" and the like say what kind of bytes follow; ".L5" is an assembler's own. */
static bool is_mapping_symbol(const struct pc_elf *elf, const struct pc_elf_symbol *symbol) {
    const char *name = symbol->name;
    if (elf->machine == PC_EM_RISCV)
        return symbol->type == STT_NOTYPE && (name[0] == '$' || strncmp(name, ".L", 2) == 0);
    return (elf->machine == PC_EM_ARM || elf->machine == PC_EM_AARCH64) && name[0] == '$' && name[1] &&
           strchr("adtx", name[1]) && (name[2] == '\0' || name[2] == '.');
}

static bool can_name(const struct pc_elf *elf, const struct pc_elf_symbol *symbol) {
    if (!*symbol->name || symbol->section == 0 ||
        symbol->section >= PC_MIN(elf->sections.count, SHN_LORESERVE))
        return false;
    uint64_t flags = elf->sections.at[symbol->section].flags;
    if (!(flags & PC_SHF_ALLOC) || is_mapping_symbol(elf, symbol))
        return false;
    if (symbol->type == STT_NOTYPE)
        return flags & PC_SHF_EXECINSTR;
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC || symbol->type == STT_OBJECT;
}

static uint32_t rank_of(const struct pc_elf_symbol *symbol) {
    uint32_t underscores = 0;
    while (underscores < RANK_MAX_UNDERSCORES && symbol->name[underscores] == '_')
        underscores++;
    return (symbol->size ? RANK_SIZED : 0U) | (symbol->type != STT_NOTYPE ? RANK_TYPED : 0U) |
           (symbol->binding != STB_WEAK ? RANK_NOT_WEAK : 0U) |
           (symbol->binding == STB_GLOBAL ? RANK_GLOBAL : 0U) |
           (RANK_MAX_UNDERSCORES - underscores) << RANK_UNDERSCORE_SHIFT |
           (uint32_t)strnlen(symbol->name, RANK_MAX_LENGTH);
}

// The kernel puts a module's code sections one after the other, except for those of its initialisation. It
// sizes the PLT while loading, so the address of whatever follows that is unknown.
uint64_t *pc_elf_module_layout(struct pc_arena *arena, const struct pc_elf *elf) {
    uint64_t *starts = pc_arena_array(arena, elf->sections.count, sizeof *starts);
    uint64_t next = 0;
    for (size_t i = 0; starts && i < elf->sections.count; i++) {
        const struct pc_elf_section *section = &elf->sections.at[i];
        starts[i] = NOT_LOADED;
        if (strcmp(section->name, ".plt") == 0)
            next = NOT_LOADED;
        if (next == NOT_LOADED || !(section->flags & PC_SHF_EXECINSTR) ||
            strncmp(section->name, ".init", 5) == 0)
            continue;
        uint64_t alignment = PC_MAX(section->alignment, 1);
        starts[i] = (next + alignment - 1) / alignment * alignment;
        next = pc_saturating_add(starts[i], section->size);
    }
    return starts;
}

/** A symbol without a size is given the rest of its section, which the next symbol will cut short. */
static struct pc_table_row row_of(const struct pc_elf *elf, const struct pc_elf_symbol *symbol) {
    struct pc_table_row row = {
        .address = symbol->value, .size = symbol->size, .name = symbol->name, .value = rank_of(symbol)};
    if (elf->machine == PC_EM_ARM && symbol->type != STT_OBJECT)
        row.address &= ~UINT64_C(1); // Thumb.
    const struct pc_elf_section *section = &elf->sections.at[symbol->section];
    uint64_t skip = row.address - section->address;
    if (row.size == 0 && skip < section->size)
        row.size = section->size - skip;
    return row;
}

void pc_elf_add_symbols(struct pc_arena *arena, struct pc_table *table, struct pc_elf *elf, uint32_t type) {
    struct pc_elf_symtab symtab = pc_elf_symtab(elf, type);
    if (symtab.count == 0 || !pc_table_reserve(arena, table, symtab.count))
        return;
    const uint64_t *starts = elf->type == PC_ET_REL ? pc_elf_module_layout(arena, elf) : NULL;
    for (size_t i = 0; i < symtab.count; i++) {
        struct pc_elf_symbol symbol = pc_elf_symbol_at(&symtab, i);
        if (!can_name(elf, &symbol))
            continue;
        uint64_t start = starts ? starts[symbol.section] : 0;
        struct pc_table_row row = row_of(elf, &symbol);
        row.address += start;
        if (start != NOT_LOADED && row.size)
            pc_table_add(arena, table, row);
    }
}

/** A label inside a function marks a place in it, and is no function of its own. */
static void drop_inner_labels(struct pc_table *table) {
    size_t kept = 0;
    uint64_t sized_end = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct pc_table_row row = table->rows.at[i];
        if (row.value & RANK_SIZED)
            sized_end = pc_saturating_add(row.address, row.size);
        if (row.value & (RANK_SIZED | RANK_TYPED) || row.address >= sized_end)
            table->rows.at[kept++] = row;
    }
    table->rows.count = kept;
}

void pc_elf_finish_symbols(struct pc_context *ctx, struct pc_table *table) {
    pc_table_finish(ctx, table, PC_ALIASES_FIRST);
    drop_inner_labels(table);
    for (size_t i = 0; i + 1 < table->rows.count; i++) {
        struct pc_table_row *row = &table->rows.at[i];
        if (!(row->value & RANK_SIZED))
            row->size = PC_MIN(row->size, row[1].address - row->address);
    }
    pc_table_link_nested(table);
}
