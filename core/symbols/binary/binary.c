#include "core/symbols/binary/binary.h"

#include "core/symbols/binary/plt.h"
#include "core/symbols/binary/unpack.h"

struct pc_binary_state {
    struct pc_elf *debug, *shared, *mini;
    struct pc_table symbols, plt;
    const struct pc_elf_section *plt_section;
    struct pc_dwarf *dwarf;
    bool mini_loaded, symbols_loaded, plt_loaded, dwarf_loaded;
};

struct whole {
    struct pc_binary binary;
    struct pc_binary_state state;
};

struct pc_binary *pc_binary_create(struct pc_elf *elf, struct pc_elf *debug, struct pc_elf *shared) {
    struct whole *whole = pc_arena_create(elf->arena->ctx, sizeof *whole);
    if (!whole)
        return NULL;
    whole->state =
        (struct pc_binary_state){.debug = debug, .shared = shared, .plt_section = pc_elf_find(elf, ".plt")};
    whole->binary.elf = elf;
    whole->binary.state = &whole->state;
    return &whole->binary;
}

void pc_binary_destroy(struct pc_binary *binary) {
    if (!binary)
        return;
    if (binary->destroy_unwind_cache)
        binary->destroy_unwind_cache(binary->unwind_cache);
    pc_dwarf_destroy(binary->state->dwarf);
    pc_arena_destroy(binary);
}

struct pc_elf *pc_binary_debug_file(struct pc_binary *binary) {
    return binary->state->debug;
}

struct pc_elf *pc_binary_mini_debug(struct pc_binary *binary) {
    struct pc_binary_state *state = binary->state;
    if (!state->mini_loaded) {
        struct pc_bytes packed = pc_elf_content(binary->elf, pc_elf_find(binary->elf, ".gnu_debugdata"));
        if (packed.size)
            state->mini = pc_elf_open(&binary->arena, pc_byte_range_of(pc_unpack_xz(&binary->arena, packed)));
        state->mini_loaded = true;
    }
    return state->mini;
}

static const struct pc_table *symbols_of(struct pc_binary *binary) {
    struct pc_table *table = &binary->state->symbols;
    if (binary->state->symbols_loaded)
        return table;
    binary->state->symbols_loaded = true;
    pc_elf_add_symbols(&binary->arena, table, binary->state->debug, PC_SHT_SYMTAB);
    if (table->rows.count == 0) {
        pc_elf_add_symbols(&binary->arena, table, binary->elf, PC_SHT_SYMTAB);
        pc_elf_add_symbols(&binary->arena, table, pc_binary_mini_debug(binary), PC_SHT_SYMTAB);
    }
    pc_elf_add_symbols(&binary->arena, table, binary->elf, PC_SHT_DYNSYM);
    pc_elf_finish_symbols(binary->arena.ctx, table);
    pc_table_index(&binary->arena, table);
    return table;
}

static const struct pc_table *plt_of(struct pc_binary *binary) {
    if (!binary->state->plt_loaded)
        pc_plt_read(&binary->arena, &binary->state->plt, binary->elf);
    binary->state->plt_loaded = true;
    return &binary->state->plt;
}

bool pc_binary_symbol_range(struct pc_binary *binary, uint64_t vaddr, uint64_t *start_out,
                            uint64_t *end_out) {
    const struct pc_table_row *row = pc_table_find(symbols_of(binary), vaddr);
    if (!row)
        return false;
    *start_out = row->address;
    *end_out = pc_saturating_add(row->address, row->size);
    return true;
}

struct pc_symbol_match pc_binary_symbol(struct pc_binary *binary, uint64_t vaddr, bool whole_plt) {
    const struct pc_elf_section *plt = binary->state->plt_section;
    if (whole_plt && plt && vaddr - plt->address < plt->size)
        return (struct pc_symbol_match){.name = "@plt", .offset = vaddr - plt->address, .size = plt->size};
    struct pc_symbol_match match = pc_table_match(symbols_of(binary), vaddr);
    if (!match.name) {
        match = pc_table_match(plt_of(binary), vaddr);
        match.form = PC_NAME_PLT_TARGET;
    }
    return match;
}

struct pc_dwarf *pc_binary_dwarf(struct pc_binary *binary) {
    struct pc_binary_state *state = binary->state;
    if (!state->dwarf_loaded)
        state->dwarf = pc_dwarf_create(pc_elf_has(state->debug, ".debug_info") ? state->debug : binary->elf,
                                       state->shared);
    state->dwarf_loaded = true;
    return state->dwarf;
}
