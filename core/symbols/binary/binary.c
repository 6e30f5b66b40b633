#include "core/symbols/binary/binary.h"

#include "core/symbols/binary/plt.h"
#include "core/symbols/binary/unpack.h"
#include "core/symbols/breakpad/breakpad.h"
#include "core/symbols/go/gopclntab.h"

#include <inttypes.h>
#include <stdlib.h>

struct pc_binary_state {
    struct pc_elf *debug, *supplement, *mini;
    struct pc_table symbols, plt;
    const struct pc_elf_section *plt_section;
    struct pc_dwarf *dwarf;
    struct pc_go *go;
    struct pc_byte_range breakpad_file;
    struct pc_breakpad *breakpad;
    bool mini_loaded, symbols_loaded, plt_loaded, dwarf_loaded, go_loaded, breakpad_loaded;
    struct pc_dwarf_finder finder; // Of the lookup that is going on.
};

struct whole {
    struct pc_binary binary;
    struct pc_binary_state state;
};

/* ---- Setting up ---- */

static struct pc_byte_range lasting(struct pc_arena *arena, struct pc_byte_range range) {
    if (range.path) {
        range.path = pc_arena_text(arena, range.path, strlen(range.path));
        return range;
    }
    const void *copy = range.size && pc_symbols_can_afford(arena->ctx, range.size)
                           ? pc_arena_copy(arena, range.memory + range.offset, (size_t)range.size)
                           : NULL;
    return pc_byte_range_of(pc_bytes_of(copy, copy ? (size_t)range.size : 0));
}

struct pc_binary *pc_binary_create(struct pc_context *like, const struct pc_binary_files *files) {
    struct whole *whole = pc_fault_injected(like, PC_FAULT_ALLOC) ? NULL : calloc(1, sizeof *whole);
    if (!whole) {
        pc_fail(like, PC_E_NOMEM, "out of memory");
        return NULL;
    }
    struct pc_binary *binary = &whole->binary;
    struct pc_arena *arena = &binary->arena;
    pc_context_init(&binary->ctx, &like->limits);
    pc_os_mutex_init(&binary->lock);
    *arena = (struct pc_arena){.ctx = &binary->ctx};
    binary->state = &whole->state;
    binary->elf = pc_elf_open(arena, lasting(arena, files->elf));
    whole->state.debug = pc_elf_open(arena, lasting(arena, files->debug));
    whole->state.supplement = pc_elf_open(arena, lasting(arena, files->supplement));
    whole->state.breakpad_file = lasting(arena, files->breakpad);
    whole->state.plt_section = pc_elf_find(binary->elf, ".plt");
    return binary;
}

void pc_binary_destroy(struct pc_binary *binary) {
    if (!binary)
        return;
    if (binary->destroy_unwind_cache)
        binary->destroy_unwind_cache(binary->unwind_cache);
    pc_dwarf_destroy(binary->state->dwarf);
    pc_go_destroy(binary->state->go);
    pc_breakpad_destroy(binary->state->breakpad);
    pc_arena_release(&binary->arena);
    pc_os_mutex_deinit(&binary->lock);
    free(binary);
}

static uint64_t size_of(struct pc_elf *elf, const char *section) {
    return elf ? pc_elf_content_size(elf, pc_elf_find(elf, section)) : 0;
}

/** An entry of a symbol table becomes a row, and is there once more while the rows are sorted. */
static uint64_t cost_of_names(struct pc_elf *elf) {
    enum { PER_ENTRY = 4, PER_XZ_BYTE = 12 };
    return PER_ENTRY * (size_of(elf, ".symtab") + size_of(elf, ".dynsym")) + size_of(elf, ".strtab") +
           size_of(elf, ".dynstr") + PER_XZ_BYTE * size_of(elf, ".gnu_debugdata") +
           size_of(elf, ".gopclntab");
}

/** Beyond what the reader loads at once, it decodes the units that samples fall in. */
static uint64_t cost_of_lines(struct pc_elf *elf) {
    if (!pc_elf_has(elf, ".debug_info"))
        return 0;
    return pc_dwarf_memory_needed(elf) + 2 * size_of(elf, ".debug_line") + size_of(elf, ".debug_info") / 4;
}

struct pc_binary_cost pc_binary_cost(struct pc_elf *elf, struct pc_elf *debug, struct pc_elf *supplement) {
    return (struct pc_binary_cost){.names = cost_of_names(elf) + cost_of_names(debug),
                                   .lines = cost_of_lines(pc_elf_has(debug, ".debug_info") ? debug : elf) +
                                            cost_of_lines(supplement)};
}

/* ---- Names ---- */

static struct pc_go *go_of(struct pc_binary *binary) {
    if (!binary->state->go_loaded)
        binary->state->go = pc_go_create(binary->elf);
    binary->state->go_loaded = true;
    return binary->state->go;
}

static struct pc_breakpad *breakpad_of(struct pc_binary *binary) {
    struct pc_binary_state *state = binary->state;
    if (!state->breakpad_loaded && state->breakpad_file.size)
        state->breakpad = pc_breakpad_create(&binary->ctx, state->breakpad_file);
    state->breakpad_loaded = true;
    return state->breakpad;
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

/** From the tables of functions that are no symbol tables. Both hold names as a person reads them. */
static struct pc_symbol_match match_function(struct pc_binary *binary, uint64_t vaddr) {
    struct pc_symbol_match match = {.form = PC_NAME_LITERAL};
    uint64_t start = 0;
    bool found = binary->elf
                     ? go_of(binary) && pc_go_function(go_of(binary), vaddr, &match.name, &start, &match.size)
                     : breakpad_of(binary) &&
                           pc_breakpad_function(breakpad_of(binary), vaddr, &match.name, &start, &match.size);
    match.offset = vaddr - start;
    return found && *match.name ? match : (struct pc_symbol_match){0};
}

struct pc_symbol_match pc_binary_symbol(struct pc_binary *binary, uint64_t vaddr, bool whole_plt) {
    if (!binary->elf)
        return match_function(binary, vaddr);
    const struct pc_elf_section *plt = binary->state->plt_section;
    if (whole_plt && plt && vaddr - plt->address < plt->size)
        return (struct pc_symbol_match){.name = "@plt", .offset = vaddr - plt->address, .size = plt->size};
    struct pc_symbol_match match = pc_table_match(symbols_of(binary), vaddr);
    if (!match.name)
        match = match_function(binary, vaddr);
    if (!match.name) {
        match = pc_table_match(plt_of(binary), vaddr);
        match.form = PC_NAME_PLT_TARGET;
    }
    return match;
}

bool pc_binary_breakpad_range(struct pc_binary *binary, uint64_t *start_out, uint64_t *end_out) {
    return breakpad_of(binary) && pc_breakpad_code_range(breakpad_of(binary), start_out, end_out);
}

/* ---- Lines ---- */

static struct pc_elf *file_with_dwarf(const struct pc_binary *binary) {
    return pc_elf_has(binary->state->debug, ".debug_info") ? binary->state->debug : binary->elf;
}

static void find_split_dwarf(void *user, const struct pc_dwarf_request *request) {
    const struct pc_binary_state *state = user;
    if (state->finder.find)
        state->finder.find(state->finder.user, request);
}

static struct pc_dwarf *dwarf_of(struct pc_binary *binary) {
    struct pc_binary_state *state = binary->state;
    if (state->dwarf_loaded)
        return state->dwarf;
    state->dwarf_loaded = true;
    struct pc_dwarf_files files = {.elf = file_with_dwarf(binary),
                                   .supplement = state->supplement,
                                   .finder = {.find = find_split_dwarf, .user = state}};
    if (files.elf->type == PC_ET_REL)
        files.section_addresses = pc_elf_module_layout(&binary->arena, files.elf);
    return state->dwarf = pc_ok(&binary->ctx) ? pc_dwarf_create(&files) : NULL;
}

bool pc_binary_has_split_dwarf(struct pc_binary *binary) {
    return binary->elf && dwarf_of(binary) && pc_dwarf_has_split_units(dwarf_of(binary));
}

size_t pc_binary_frames(struct pc_binary *binary, const struct pc_dwarf_finder *finder, uint64_t vaddr,
                        struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]) {
    if (!binary->elf)
        return breakpad_of(binary) ? pc_breakpad_frames(breakpad_of(binary), vaddr, out) : 0;
    binary->state->finder = finder ? *finder : (struct pc_dwarf_finder){0};
    size_t count = dwarf_of(binary) ? pc_dwarf_frames(dwarf_of(binary), vaddr, out) : 0;
    return count || !go_of(binary) ? count : pc_go_frames(go_of(binary), vaddr, out);
}

bool pc_binary_damage(const struct pc_binary *binary, struct pc_buffer *out) {
    const struct pc_binary_state *state = binary->state;
    const uint64_t line = state->breakpad ? pc_breakpad_damaged_line(state->breakpad) : 0;
    if (line) {
        pc_buffer_printf(out, "%s is malformed at line %" PRIu64, state->breakpad_file.path, line);
        return true;
    }
    const char *section = NULL;
    uint64_t offset = 0;
    if (!state->dwarf || !pc_dwarf_damage(state->dwarf, &section, &offset))
        return false;
    const char *path = file_with_dwarf(binary)->range.path;
    pc_buffer_printf(out, "%s is malformed at offset %" PRIu64 " of %s", path ? path : "An embedded binary",
                     offset, section);
    return true;
}
