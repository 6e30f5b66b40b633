// The same lookups through elfutils' libdw, for dwarf_lookup.c to compare with.
//
// libdw's own dwarf_getscopes() goes through the unit again for every address, which would make it look far
// slower than it need be. So this indexes a unit's scopes when the first address falls in it, and keeps each
// name that it has found. The file is mapped, so libdw copies nothing.
#pragma once

#if PC_HAVE_LIBDW
#include "core/symbols/dwarf/range_map.h"
#include "core/symbols/dwarf/source_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

struct libdw_scope {
    Dwarf_Die die;
    uint32_t caller; // 1 + the index of the scope that it was inlined into, or 0.
    uint32_t start_line;
    const char *name;
};

struct libdw_unit {
    Dwarf_Die root, tree; // They differ for a skeleton and its split unit.
    bool indexed;
    const char *folder;
    struct pc_range_map code; // To 1 + the index of a scope.
};

struct libdw_reader {
    struct pc_arena *arena;
    int fd;
    Dwarf *dwarf;
    PC_VEC(struct libdw_unit) units;
    PC_VEC(struct libdw_scope) scopes;
    struct pc_range_map unit_code;
    pc_ranked_ranges ranges; // Of the map that is being made.
};

/** Linkers leave code that they dropped at address 0 or 1. Returns whether there is other code. */
static inline bool libdw_add_ranges(struct libdw_reader *r, Dwarf_Die *die, size_t value, size_t rank) {
    size_t before = r->ranges.count;
    Dwarf_Addr base = 0;
    struct pc_ranked_range range = {.value = (uint32_t)value, .rank = (uint32_t)rank};
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
        if (range.start > 1 && range.start < range.end)
            PC_VEC_PUSH(r->arena, &r->ranges, range);
    return r->ranges.count > before;
}

static inline bool libdw_reader_init(struct libdw_reader *r, struct pc_arena *arena, const char *path) {
    *r = (struct libdw_reader){.arena = arena, .fd = open(path, O_RDONLY)};
    r->dwarf = dwarf_begin(r->fd, DWARF_C_READ);
    struct libdw_unit unit = {.indexed = false};
    uint8_t type = 0;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(r->dwarf, cu, &cu, NULL, &type, &unit.root, &unit.tree) == 0;) {
        if (type != DW_UT_skeleton || !unit.tree.addr)
            unit.tree = unit.root;
        if (libdw_add_ranges(r, &unit.root, r->units.count + 1, 0))
            PC_VEC_PUSH(arena, &r->units, unit);
    }
    return r->dwarf && pc_range_map_init(&r->unit_code, arena, &r->ranges);
}

static inline void libdw_reader_deinit(struct libdw_reader *r) {
    dwarf_end(r->dwarf);
    close(r->fd);
}

/** An inlined call wins over its caller; of two functions at one address, the first wins. */
static inline void libdw_add_scopes(struct libdw_reader *r, Dwarf_Die *parent, uint32_t caller) {
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool is_call = tag == DW_TAG_inlined_subroutine && caller;
        struct libdw_scope scope = {.die = die, .caller = tag == DW_TAG_subprogram ? 0 : caller};
        size_t id = r->scopes.count + 1;
        bool has_code = (is_call || tag == DW_TAG_subprogram) &&
                        libdw_add_ranges(r, &die, id, is_call ? id : 0) &&
                        PC_VEC_PUSH(r->arena, &r->scopes, scope);
        libdw_add_scopes(r, &die, has_code ? (uint32_t)id : scope.caller);
    }
}

static inline uint32_t libdw_number(Dwarf_Attribute *attribute) {
    Dwarf_Word value = 0;
    dwarf_formudata(attribute, &value);
    return (uint32_t)value;
}

static inline void libdw_set_function(struct libdw_scope *scope, struct pc_source_frame *frame) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    if (!scope->name)
        scope->start_line = libdw_number(dwarf_attr_integrate(&scope->die, DW_AT_decl_line, &attribute));
    for (size_t i = 0; i < PC_COUNT(names) && !scope->name; i++)
        scope->name = dwarf_formstring(dwarf_attr_integrate(&scope->die, names[i], &attribute));
    frame->function = scope->name;
    frame->start_line = scope->start_line;
}

/** libdw has put the unit's folder in front already if the file is directly in it. */
static inline struct pc_source_frame libdw_frame(const struct libdw_unit *unit, const char *file,
                                                 uint32_t line) {
    size_t length = file && file[0] != '/' && unit->folder ? strlen(unit->folder) : 0;
    bool needs_folder = length && (strncmp(file, unit->folder, length) != 0 || file[length] != '/');
    return (struct pc_source_frame){.file = file, .folder = needs_folder ? unit->folder : NULL, .line = line};
}

static inline size_t libdw_frames(struct libdw_reader *r, uint64_t address,
                                  struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]) {
    uint32_t id = pc_range_map_find(&r->unit_code, address);
    if (!id)
        return 0;
    struct libdw_unit *unit = &r->units.at[id - 1];
    Dwarf_Attribute attribute;
    if (!unit->indexed) {
        r->ranges.count = 0;
        libdw_add_scopes(r, &unit->tree, 0);
        unit->indexed = pc_range_map_init(&unit->code, r->arena, &r->ranges);
        unit->folder = dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute));
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit->root, address);
    int line = 0;
    dwarf_lineno(row, &line);
    out[0] = libdw_frame(unit, dwarf_linesrc(row, NULL, NULL), (uint32_t)line);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->root, &files, NULL);

    size_t count = 1;
    for (id = pc_range_map_find(&unit->code, address); id; id = r->scopes.at[id - 1].caller) {
        struct libdw_scope *scope = &r->scopes.at[id - 1];
        libdw_set_function(scope, &out[count - 1]);
        if (!scope->caller)
            break;
        uint32_t file = libdw_number(dwarf_attr(&scope->die, DW_AT_call_file, &attribute));
        uint32_t call_line = libdw_number(dwarf_attr(&scope->die, DW_AT_call_line, &attribute));
        count = pc_source_frames_add(out, count,
                                     libdw_frame(unit, dwarf_filesrc(files, file, NULL, NULL), call_line));
    }
    return out[0].file || out[0].function ? count : 0;
}
#endif
