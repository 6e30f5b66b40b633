// The name of a function or an inlined call.
//
// An entry with code seldom has its name. An inlined call refers to the function's abstract form
// (DW_AT_abstract_origin), and that refers to its declaration in a class (DW_AT_specification). After
// link-time optimisation these are in other units, and after dwz perhaps in another file. The mangled name is
// preferred wherever on that way it is, as only it has the namespace and class.
#pragma once

#include "core/symbols/dwarf/unit.h"

struct pc_dwarf_name {
    const char *name; // NULL if unknown.
    uint32_t line;    // Of the declaration.
    bool is_mangled;
};

struct pc_dwarf_names {
    struct pc_arena *arena;
    PC_VEC(struct pc_dwarf_name) rows;
    struct pc_map by_origin; // From an entry's address in memory to its id, as many calls share one origin.
};

void pc_dwarf_names_init(struct pc_dwarf_names *names, struct pc_arena *arena);

/** For the entry at an offset in a unit that was loaded. Returns 1 + the index of a row, or 0 if memory is
 *  short. It may load other units. */
uint32_t pc_dwarf_name_id(struct pc_dwarf_names *names, struct pc_dwarf_unit *unit, uint32_t offset);
