#include "core/symbols/dwarf/libdw.h"

#if PC_HAVE_LIBDW
#include "core/symbols/binary/table.h"
#include "core/symbols/dwarf/libdw_guard.h"

#include <dwarf.h>

enum { MAX_DIE_DEPTH = 2 * PC_DWARF_MAX_FRAMES, FIRST_LIVE_ADDRESS = 2, MAX_ORIGINS = 16 };

/** A function with code, or a call that was inlined into one. */
struct scope {
    Dwarf_Die die;
    uint32_t caller; // 1 + the index of the scope that it was inlined into, or 0.
};

struct unit {
    Dwarf_Die die;
    bool indexed, has_lines;
    struct pc_table code; // The values are indexes of scopes.
};

struct pc_dwarf {
    struct pc_arena arena;
    struct pc_dwarf_file main, shared;
    struct pc_dwarf_guard guard;
    PC_VEC(struct unit) units;
    struct pc_table unit_code; // Made from the units themselves, as clang writes no .debug_aranges.
    PC_VEC(struct scope) scopes;
    size_t ranges_left; // Entries can share one long list of ranges, which must not make the work quadratic.
};

static void close_file(struct pc_dwarf_file *file) {
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    *file = (struct pc_dwarf_file){0};
}

static bool open_file(struct pc_dwarf *dwarf, struct pc_elf *elf, struct pc_dwarf_file *out) {
    out->image = pc_dwarf_image(&dwarf->arena, elf);
    if (out->image.data && elf_version(EV_CURRENT) != EV_NONE)
        out->elf = elf_memory((char *)out->image.data, out->image.size);
    if (out->elf)
        out->dwarf = dwarf_begin_elf(out->elf, DWARF_C_READ, NULL);
    if (out->dwarf && pc_dwarf_admit_file(&dwarf->guard, out))
        return true;
    close_file(out);
    return false;
}

static bool may_read(struct pc_dwarf *dwarf, const Dwarf_Die *die) {
    bool is_main = dwarf_cu_getdwarf(die->cu) == dwarf->main.dwarf;
    return pc_dwarf_admit_entries(&dwarf->guard, is_main ? &dwarf->main : &dwarf->shared, die->cu);
}

/** Returns whether the entry has any code. A linker leaves code that it dropped at address 0 or 1. */
static bool add_ranges(struct pc_dwarf *dwarf, struct pc_table *table, Dwarf_Die *die, size_t value) {
    size_t before = table->rows.count;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; dwarf->ranges_left && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        dwarf->ranges_left--;
        struct pc_table_row row = {.address = start, .size = end - start, .value = (uint32_t)value};
        if (start >= FIRST_LIVE_ADDRESS && start < end && !pc_table_add(&dwarf->arena, table, row))
            break;
    }
    return table->rows.count > before;
}

static void finish(struct pc_dwarf *dwarf, struct pc_table *table) {
    pc_table_finish(dwarf->arena.ctx, table, PC_ALIASES_KEPT);
    pc_table_link_nested(table);
}

// Asking dwarf_get_units() for the split unit as well would make it open the file that a skeleton names.
static void index_units(struct pc_dwarf *dwarf) {
    struct unit unit = {.indexed = false};
    uint8_t type = 0;
    for (Dwarf_CU *cu = NULL; pc_ok(dwarf->arena.ctx) && dwarf_get_units(dwarf->main.dwarf, cu, &cu, NULL,
                                                                         &type, &unit.die, NULL) == 0;) {
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(dwarf, &dwarf->unit_code, &unit.die, dwarf->units.count))
            PC_VEC_PUSH(&dwarf->arena, &dwarf->units, unit);
    }
    finish(dwarf, &dwarf->unit_code);
}

/** Returns what the entry's children have as their caller. */
static uint32_t add_scope(struct pc_dwarf *dwarf, struct unit *unit, Dwarf_Die *die, uint32_t caller) {
    int tag = dwarf_tag(die);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
        return caller;
    struct scope scope = {*die, tag == DW_TAG_subprogram ? 0 : caller};
    if (!add_ranges(dwarf, &unit->code, die, dwarf->scopes.count))
        return scope.caller;
    PC_VEC_PUSH(&dwarf->arena, &dwarf->scopes, scope);
    return (uint32_t)dwarf->scopes.count;
}

/** Visits every entry, parents first, so that the table nests as the scopes do. */
static void index_scopes(struct pc_dwarf *dwarf, struct unit *unit) {
    struct scope path[MAX_DIE_DEPTH] = {{.die = unit->die}};
    const void *furthest = NULL; // Damaged sibling links must not lead anywhere twice.
    size_t depth = may_read(dwarf, &unit->die) ? 1 : 0;
    while (depth && (uintptr_t)path[depth - 1].die.addr > (uintptr_t)furthest && pc_ok(dwarf->arena.ctx)) {
        struct scope *at = &path[depth - 1];
        furthest = at->die.addr;
        uint32_t caller = add_scope(dwarf, unit, &at->die, at->caller);
        if (depth < MAX_DIE_DEPTH && dwarf_child(&at->die, &path[depth].die) == 0) {
            path[depth++].caller = caller;
            continue;
        }
        while (depth > 1 && dwarf_siblingof(&path[depth - 1].die, &path[depth - 1].die) != 0)
            depth--;
        depth = depth > 1 ? depth : 0;
    }
    finish(dwarf, &unit->code);
    unit->has_lines = pc_dwarf_admit_lines(&dwarf->guard, &dwarf->main, &unit->die);
    unit->indexed = true;
}

struct pc_dwarf *pc_dwarf_create(struct pc_elf *elf, struct pc_elf *shared) {
    // A relocatable file's debug information means nothing until it is relocated.
    if (elf->type == PC_ET_REL || !pc_elf_has(elf, ".debug_info"))
        return NULL;
    struct pc_dwarf *dwarf = pc_arena_create(elf->arena->ctx, sizeof *dwarf);
    if (!dwarf)
        return NULL;
    dwarf->guard.arena = &dwarf->arena;
    if (!open_file(dwarf, elf, &dwarf->main)) {
        pc_dwarf_destroy(dwarf);
        return NULL;
    }
    dwarf->ranges_left = dwarf->main.image.size;
    if (shared && open_file(dwarf, shared, &dwarf->shared))
        dwarf_setalt(dwarf->main.dwarf, dwarf->shared.dwarf);
    index_units(dwarf);
    return dwarf;
}

void pc_dwarf_destroy(struct pc_dwarf *dwarf) {
    if (!dwarf)
        return;
    close_file(&dwarf->main);
    close_file(&dwarf->shared);
    pc_arena_destroy(dwarf);
}

/** As dwarf_attr_integrate(), which would enter units without asking the guard. */
static Dwarf_Attribute *inherited(struct pc_dwarf *dwarf, Dwarf_Die die, unsigned name,
                                  Dwarf_Attribute *out) {
    for (unsigned step = 0; step < MAX_ORIGINS; step++) {
        if (dwarf_attr(&die, name, out))
            return out;
        bool refers =
            dwarf_attr(&die, DW_AT_abstract_origin, out) || dwarf_attr(&die, DW_AT_specification, out);
        if (!refers || !dwarf_formref_die(out, &die) || !may_read(dwarf, &die))
            break;
    }
    return NULL;
}

static bool number_of(Dwarf_Attribute *attribute, uint32_t *out) {
    Dwarf_Word value = 0;
    bool found = dwarf_formudata(attribute, &value) == 0;
    *out = (uint32_t)value;
    return found;
}

static void set_function(struct pc_dwarf *dwarf, struct pc_source_frame *frame, Dwarf_Die die) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute = {0};
    for (size_t i = 0; i < PC_COUNT(names) && !frame->function; i++)
        frame->function = dwarf_formstring(inherited(dwarf, die, names[i], &attribute));
    number_of(inherited(dwarf, die, DW_AT_decl_line, &attribute), &frame->start_line);
}

static struct pc_source_frame place_of_address(struct unit *unit, uint64_t vaddr) {
    Dwarf_Line *row = unit->has_lines ? dwarf_getsrc_die(&unit->die, vaddr) : NULL;
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct pc_source_frame){0};
    return (struct pc_source_frame){.file = dwarf_linesrc(row, NULL, NULL), .line = (uint32_t)line};
}

static struct pc_source_frame place_of_call(struct unit *unit, Dwarf_Die *call) {
    struct pc_source_frame frame = {0};
    Dwarf_Attribute attribute = {0};
    Dwarf_Files *files = NULL;
    uint32_t file = 0;
    if (unit->has_lines && number_of(dwarf_attr(call, DW_AT_call_file, &attribute), &file) &&
        dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
        frame.file = dwarf_filesrc(files, file, NULL, NULL);
    number_of(dwarf_attr(call, DW_AT_call_line, &attribute), &frame.line);
    return frame;
}

// libdw has put the unit's folder in front already if the file is directly in it.
static void set_folder(struct pc_source_frame *frame, const char *folder) {
    if (!frame->file || frame->file[0] == '/' || !folder || !*folder)
        return;
    size_t length = strlen(folder);
    if (strncmp(frame->file, folder, length) != 0 || frame->file[length] != '/')
        frame->folder = folder;
}

size_t pc_dwarf_frames(struct pc_dwarf *dwarf, uint64_t vaddr,
                       struct pc_source_frame out[static PC_DWARF_MAX_FRAMES]) {
    const struct pc_table_row *row = pc_table_find(&dwarf->unit_code, vaddr);
    if (!row || !pc_ok(dwarf->arena.ctx))
        return 0;
    struct unit *unit = &dwarf->units.at[row->value];
    if (!unit->indexed)
        index_scopes(dwarf, unit);
    row = pc_ok(dwarf->arena.ctx) ? pc_table_find(&unit->code, vaddr) : NULL;

    size_t count = 1;
    out[0] = place_of_address(unit, vaddr);
    for (uint32_t id = row ? row->value + 1 : 0; id; id = dwarf->scopes.at[id - 1].caller) {
        struct scope *scope = &dwarf->scopes.at[id - 1];
        set_function(dwarf, &out[count - 1], scope->die);
        if (!scope->caller)
            break;
        count -= count == PC_DWARF_MAX_FRAMES; // The real function must be the last, so a middle frame goes.
        out[count++] = place_of_call(unit, &scope->die);
    }
    Dwarf_Attribute attribute = {0};
    const char *folder = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
    for (size_t i = 0; i < count; i++)
        set_folder(&out[i], folder);
    return out[0].file || out[0].function ? count : 0;
}
#else
struct pc_dwarf *pc_dwarf_create(struct pc_elf *elf, struct pc_elf *shared) {
    (void)elf;
    (void)shared;
    return NULL;
}

void pc_dwarf_destroy(struct pc_dwarf *dwarf) {
    (void)dwarf;
}

size_t pc_dwarf_frames(struct pc_dwarf *dwarf, uint64_t vaddr,
                       struct pc_source_frame out[static PC_DWARF_MAX_FRAMES]) {
    (void)dwarf;
    (void)vaddr;
    (void)out;
    return 0;
}
#endif
