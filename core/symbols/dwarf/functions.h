// The functions of a unit, and the calls that were inlined into each.
//
// The first address in a unit has its functions listed. That jumps over types and over the bodies of
// functions wherever the compiler wrote a link to the next sibling, as gcc does. Such a jump can pass a
// function with code: gcc puts a lambda inside its class, inside the function that has it. So the first
// address that is in no known function has the unit gone through once more, entry by entry.
//
// The first address in a function has its tree of inlined calls decoded.
#pragma once

#include "core/symbols/dwarf/ranges.h"

/** A function with code, or a call that was inlined into one. */
struct pc_dwarf_scope {
    uint32_t entry;  // The offset in its unit.
    uint32_t caller; // The index of the scope that it was inlined into. The function is scope 0.
    uint32_t call_file, call_line; // In the caller.
    uint32_t name;                 // For the user of the scope to keep an id in; 0 at first.
};

struct pc_dwarf_function {
    uint32_t entry;
    bool decoded;
    struct pc_dwarf_scope *scopes; // NULL if they are damaged or too many.
    struct pc_range_map calls; // To the index of the innermost scope, which is 0 outside all inlined calls.
};

/** The functions that one pass through a unit found. */
struct pc_dwarf_function_list {
    bool done;
    bool jumped; // Over some entries.
    bool whole;  // It met no damage and had enough memory.
    PC_VEC(struct pc_dwarf_function) functions;
    struct pc_range_map code; // To 1 + the index of a function.
};

/** Its memory is that of the unit, and it changes nothing outside the unit. */
struct pc_dwarf_functions {
    struct pc_dwarf_unit *unit;
    const struct pc_range_map *unit_code;
    struct pc_dwarf_function_list quick, thorough;
};

/** `unit` was opened. `unit_code` has the ranges of all units. Reads nothing yet. */
void pc_dwarf_functions_init(struct pc_dwarf_functions *functions, struct pc_dwarf_unit *unit,
                             const struct pc_range_map *unit_code);

/** Gives the decoded function that holds an address, or NULL if the unit describes none. Returns false if
 * damage or the budget keeps that from being known. */
bool pc_dwarf_function_at(struct pc_dwarf_functions *functions, uint64_t address,
                          struct pc_dwarf_function **out);
